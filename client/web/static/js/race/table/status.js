/** What the table tells a racer about the race, besides the figures. */

import { doneAt } from "../../net/protocol.js";
import { exactTimeText, t } from "../../site/text.js";
import { h } from "../../site/ui/dom.js";
import { shortened } from "../names.js";
import { finishOf } from "./finish.js";

/** @import { Child } from "../../site/ui/dom.js" */
/** @import { Chase } from "./finish.js" */
/** @import { OwnSeat } from "./seat.js" */

const WARN_OF_IDLENESS_MS = 30_000;
const LONG_CHECK_MS = 3000;

/** @typedef {{ name: string, look: "urgent" | "photo" | "", content: Child }} Notice */

/** Others race on. `ending.js` says so, with the way to the next race. @type {Notice} */
export const DONE = { name: "done", look: "", content: null };

/** @param {OwnSeat} own In a running race. @returns {Notice | null} */
export function statusFor(own) {
  if (own.link === "closed") return null;
  const finish = finishOf(own.race.seats, own.clock.ms, own.seat);
  if (finish?.stage === "chase") return own.seat === finish.leader ? leading(finish) : chasing(finish);
  if (finish?.stage === "usual") return null;
  if (finish) {
    const isPhoto = finish.stage === "photo";
    const isSlow = finish.stage === "slow" && own.clock.ms - doneAt(own.seat) > LONG_CHECK_MS;
    const checking = t(isSlow ? "finish.waiting" : "finish.checking");
    if (isPhoto && own.seat.status === "cleared") return photo("checking", h("span", {}, checking));
    const content = [isPhoto && `${t("finish.photo")} `, checking];
    return { name: "checking", look: own.isPlaying ? "urgent" : "", content };
  }
  if (!own.isPlaying) {
    return own.race.seats.length > 1 && own.seat.status !== "playing" ? DONE : null;
  }
  // If the lost connection is our fault, the deadline is being put off, and the next state will say how far.
  const idleInMs = own.link === "connected" ? (own.idleAtMs ?? Infinity) - own.clock.ms : Infinity;
  if (idleInMs >= WARN_OF_IDLENESS_MS) return null;
  return { name: "idle", look: "urgent", content: t("table.idle", { n: Math.max(Math.ceil(idleInMs / 1000), 1) }) };
}

/** @param {string} name @param {Child} words @returns {Notice} */
const photo = (name, words) => ({
  name,
  look: "photo",
  content: [h("strong", {}, t("finish.photo")), " ", ...[words].flat(2)],
});

/** @param {Chase} chase */
const leading = ({ leader, chaser, seconds }) =>
  photo("leading", [
    h(
      "span",
      {},
      t("finish.leading", { time: exactTimeText(leader.done_ms ?? 0), name: shortened(chaser.player.name) }),
    ),
    " ",
    h("b", {}, t("finish.about", { n: seconds })),
  ]);

/** @param {Chase} chase @returns {Notice} */
const chasing = ({ leader, seconds }) => ({
  name: "chasing",
  look: "urgent",
  content: `${t("finish.photo")} ${t("finish.chasing", { time: exactTimeText(leader.done_ms ?? 0), n: seconds })}`,
});
