/** Whom a room is waiting for, in words: a host who has stepped out, a rematch's players, or the server. */

import { boot } from "../../site/boot.js";
import { me } from "../../site/player.js";
import { t } from "../../site/text.js";
import { timeLeft } from "../../site/time.js";
import { attempt } from "../../site/ui/dialogs.js";
import { h } from "../../site/ui/dom.js";
import { nameOf, shortened } from "../names.js";
import { seekRival } from "./queue.js";

/** @import { Player, Race } from "../../net/wire.d.ts" */
/** @import { OwnSeat } from "../table/seat.js" */

/** A player who is on their way from the result to the room is, for a moment, away from both. */
const GONE_AFTER_MS = 4000;
const SILENT_AFTER_MS = 30_000;

/** When this page first saw each invitation in its present status. @type {Map<string, { status: string, at: number }>} */
const seen = new Map();

/** @param {Race} race @returns {{ player: Player, answer: "asked" | "silent" | "gone" | "declined" }[]} */
function invitationsOf({ invited }) {
  const others = Object.entries(invited).filter(([id]) => id !== me?.id && boot.invited?.[id]);
  return others.map(([id, status]) => {
    if (seen.get(id)?.status !== status) seen.set(id, { status, at: performance.now() });
    const ms = performance.now() - (seen.get(id)?.at ?? 0);
    const player = boot.invited[id];
    if (status === "declined") return { player, answer: status };
    if (status === "away") return { player, answer: ms > GONE_AFTER_MS ? "gone" : "asked" };
    return { player, answer: ms > SILENT_AFTER_MS ? "silent" : "asked" };
  });
}

/** A row for each player who may yet come. @param {Race} race */
export const invitedRows = (race) =>
  invitationsOf(race)
    .filter(({ answer }) => answer === "asked" || answer === "silent")
    .map(({ player }) =>
      h("li", { class: "free", "data-key": player.id }, nameOf(player), h("span", { class: "state" }, t("room.asked"))),
    );

/** @param {Race} race */
export const lacksOnlyItsDeal = ({ awaits_deal, seats, capacity }) =>
  awaits_deal && seats.filter(({ status }) => status === "ready").length === capacity;

/** @param {Race} race @param {OwnSeat | null} own */
export function awaitedNotices(race, own) {
  const notice = (/** @type {import("../../site/ui/dom.js").Child[]} */ ...words) =>
    h("p", { class: "notice" }, ...words);
  const maker = race.seats.find(({ player }) => player.id === race.host && player.id !== me?.id);
  const invitations = race.seats.length < race.capacity ? invitationsOf(race) : [];
  const isLetDown = invitations.length > 0 && invitations.every(({ answer }) => answer !== "asked");
  const isAlone = race.seats.every(({ player }) => player.id === me?.id || player.level);
  const standsIn = race.stand_in === me?.id;
  return [
    lacksOnlyItsDeal(race) && notice(t("deal.awaited")),
    // A tournament's own bar has this clock.
    race.ready_by && !race.tournament && notice(t("room.off_in"), " ", timeLeft(race.ready_by)),
    maker &&
      race.host_kept_until &&
      notice(
        t("room.host_away", { name: shortened(maker.player.name) }),
        own?.seat && [` ${t("room.host_kept")} `, timeLeft(race.host_kept_until)],
      ),
    // In a rematch, the maker's invitation says where they are.
    standsIn && !race.invited[race.host ?? ""] && notice(t("room.you_host")),
    ...invitations
      .filter(({ answer }) => answer !== "asked")
      .map(({ player, answer }) => notice(t(`room.rematch_${answer}`, { name: shortened(player.name) }))),
    isLetDown &&
      isAlone &&
      own?.seat &&
      h("button", { class: "large", onclick: attempt(() => seekRival(race.variant)) }, t("result.new_rival")),
  ];
}
