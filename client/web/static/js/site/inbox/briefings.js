/** What the player's tournaments have told them. Whatever needs explaining is shown on any page, until it is closed. */

import { boot } from "../boot.js";
import { stageText } from "../match_label.js";
import { dateText, t } from "../text.js";
import { h } from "../ui/dom.js";
import { markRead, showUnread } from "./unread.js";

/** @import { Briefing } from "../../net/wire.d.ts" */

/** Oldest first. @type {Briefing[]} */
const heard = [];
/** These are about the whole event, and so replace no explanation of the player's own match. */
const GENERAL = ["paused", "place_changed", "reopened"];
const CORRECTIONS = ["awarded", "awarded_to_rival", "replayed"];
let onBriefing = () => {};

/** @param {Briefing} briefing */
export function takeBriefing(briefing) {
  const { id, tournament, race, reason } = briefing;
  if (heard.some((each) => each.id === id)) return;
  // Whoever has played on, or has later news, needs no earlier explanation.
  const isOwn = race || (reason && !GENERAL.includes(reason));
  for (const earlier of heard) {
    if (earlier.tournament !== tournament || !earlier.reason) continue;
    if (isOwn || GENERAL.includes(earlier.reason)) markRead(String(earlier.id));
  }
  heard.push(briefing);
  const isOnThisPage = (race && race === boot.race?.id) || (reason === "removed" && tournament === boot.tournament?.id);
  if (reason && isOnThisPage) markRead(String(id));
  else if (reason) showUnread(String(id), explanation(briefing));
  onBriefing();
}

/** @param {Briefing} briefing */
function explanation(briefing) {
  const { tournament, name, reason, next, rival, starts_at } = briefing;
  const start = reason === "check_in" && starts_at ? t("event.then_start_at", { when: dateText(starts_at) }) : "";
  const hasConsequence =
    ["reseeded", "place_changed", "rescheduled", "edited"].includes(reason ?? "") ||
    (["out", "sitting_out", "losers_bracket"].includes(next) && rival);
  const isResult = ["won", "lost", "tied"].includes(reason ?? "");
  return h(
    "p",
    {},
    h("a", { href: `/tournament/${tournament}` }, name),
    `: ${reasonText(briefing)} ${hasConsequence ? nextText(briefing) : start}`,
    isResult && h("a", { href: `/race/${briefing.race}` }, t("table.to_result")),
  );
}

/** An entry that has come back makes the news of its going untrue. @param {(string | null)[]} stages */
export function forgetMove(stages) {
  for (const { id, tournament, reason } of heard)
    if (reason === "moved" && stages.includes(tournament)) markRead(String(id));
}

/** @param {() => void} listener */
export function whenBriefed(listener) {
  onBriefing = listener;
}

/** The briefing about this race or its match's correction, and the latest from its tournament. @param {string} raceId */
export function briefingsAfter(raceId) {
  const own = heard.findLast(({ race }) => race === raceId);
  if (!own) return null;
  const since = heard.slice(heard.indexOf(own)).filter(({ tournament }) => tournament === own.tournament);
  const correction = since.findLast(({ reason, rival }) => CORRECTIONS.includes(reason ?? "") && rival === own.rival);
  return { own: correction ?? own, latest: since[since.length - 1] };
}

/** @param {Briefing} briefing */
export const reasonText = ({ reason, rival }) => reason && t(`event.why_${reason}`, { name: rival ?? "" });

/** @param {Briefing} briefing */
function startText({ starts_at, must_check_in }) {
  const start = starts_at ? t("event.then_start_at", { when: dateText(starts_at) }) : t("event.then_start");
  return must_check_in ? `${start} ${t(starts_at ? "event.check_in_before" : "event.check_in_now")}` : start;
}

/** @param {Briefing} briefing */
export function nextText(briefing) {
  const { next, place, reason } = briefing;
  if (next === "over" && place) return t(place === 1 ? "event.then_champion" : "event.then_placed", { n: place });
  if (next === "awaiting_end" && place)
    return t(place === 1 ? "event.then_champion" : "event.then_place", { n: place });
  if (next === "awaiting_end" && briefing.paused) return t("event.then_all_played");
  if (next === "start") return startText(briefing);
  if (next === "out" && place) return t("event.then_missed_cut", { n: place });
  if (next === "over" && reason === "cancelled") return "";
  const key = next === "match" && !briefing.stage ? "pairing" : next;
  return t(`event.then_${key}`, { stage: stageText(briefing)?.toLowerCase() ?? "" });
}
