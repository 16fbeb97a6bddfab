/**
 * Calling a player to their tournament race or to a challenge, whatever page they are on.
 * Optional: Navigator.userActivation, UserActivation, Navigator.vibrate.
 */

import { kindOf } from "../../net/kinds.js";
import { isFinal } from "../../net/protocol.js";
import { boot } from "../boot.js";
import { connectedAs, follow } from "../connection.js";
import { notify } from "../device/notifications.js";
import { sound } from "../device/sound.js";
import { load } from "../loading.js";
import { billingView } from "../match_label.js";
import { whenReplaced } from "../navigation/in_place.js";
import { goToRace } from "../navigation/to_race.js";
import { t } from "../text.js";
import { timeLeft } from "../time.js";
import { byId, fill, h } from "../ui/dom.js";

/** @import { Challenge, Race } from "../../net/wire.d.ts" */

/** The races that the player is called to, with what is known of each. @type {Map<string, { race: Race | null, stop: () => void }>} */
const calls = new Map();

whenReplaced(() => endCall(boot.race.id));

/** @param {Challenge} challenge */
export async function showChallenge(challenge) {
  /** @type {typeof import("./challenges.js")} */
  const bar = await load(import.meta.resolve("./challenges.js"));
  if (connectedAs) bar.takeChallenge(challenge, connectedAs, call);
}

/**
 * A call never goes by a clock, since a fault may put its deadline off. A tournament's goes when its race ends, and a
 * challenge's when its race starts.
 * @param {string} raceId @param {Race | null} known
 */
export function call(raceId, known = null) {
  if (calls.has(raceId)) return;
  let isNew = true;
  const take = (/** @type {Race} */ race) => {
    if (race.tournament ? isFinal(race) : race.status !== "waiting") return endCall(raceId);
    calls.set(raceId, { race, stop });
    draw();
    if (isNew) notify(calledText(race), race.tournament_name ?? "", `/race/${raceId}`);
    isNew = false;
  };
  const stop = follow(`race:${raceId}`, take, () => endCall(raceId));
  calls.set(raceId, { race: known, stop });
  // A dialog would cover the call. One with something typed in it is left to its reader.
  for (const dialog of document.querySelectorAll("dialog")) {
    if (!dialog.querySelector("textarea, input:not([type=radio], [type=checkbox])")) dialog.close();
  }
  draw();
  sound("call");
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(200);
}

/** @param {string} raceId */
export function endCall(raceId) {
  calls.get(raceId)?.stop();
  if (calls.delete(raceId)) draw();
}

/** @param {Race | null} race */
const calledText = (race) => t((race && kindOf(race).called) || "event.called");

function draw() {
  const rows = [...calls].map(([raceId, { race }]) =>
    h(
      "div",
      { "data-key": raceId },
      h("p", { class: "event-name" }, race?.tournament_name ?? calledText(race)),
      h("span", {}, race?.ready_by && [t("event.ready_within"), " ", timeLeft(race.ready_by)]),
      h("p", { class: "billed" }, race?.tournament && billingView(race, connectedAs ?? undefined)),
      h("button", { onclick: () => goToRace(raceId, "ready") }, t(race?.started_at ? "event.return" : "event.play")),
    ),
  );
  fill(byId("call"), rows);
  document.body.classList.toggle("called", calls.size > 0);
  document.title = (calls.size ? "● " : "") + document.title.replace(/^● /, "");
}

/** @param {Race} race */
export const backToEvent = ({ tournament }) =>
  tournament && h("a", { class: "button primary large", href: `/tournament/${tournament}` }, t("event.back"));
