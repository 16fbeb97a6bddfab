/** What the player's tournaments have told them. Whatever needs explaining is shown on any page, until it is closed. */

import { boot } from "../boot.js";
import { stageText } from "../match_label.js";
import { t } from "../text.js";
import { h } from "../ui/dom.js";
import { markRead, showUnread } from "./unread.js";

/** @import { Briefing } from "../../net/wire.d.ts" */

/** Oldest first. @type {Briefing[]} */
const heard = [];
let onBriefing = () => {};

/** @param {Briefing} briefing */
export function takeBriefing(briefing) {
  const { id, tournament, race, reason } = briefing;
  if (heard.some((each) => each.id === id)) return;
  // Whoever has played on, or has later news, needs no earlier explanation.
  for (const earlier of race || reason ? heard : []) {
    if (earlier.tournament === tournament && earlier.reason) markRead(String(earlier.id));
  }
  heard.push(briefing);
  const isOnThisPage = (race && race === boot.race?.id) || (reason === "removed" && tournament === boot.tournament?.id);
  if (reason && isOnThisPage) markRead(String(id));
  else if (reason) showUnread(String(id), explanation(briefing));
  onBriefing();
}

/** @param {Briefing} briefing */
function explanation(briefing) {
  const { tournament, name, reason, next, rival } = briefing;
  const hasConsequence = reason === "reseeded" || (["out", "sitting_out", "losers_bracket"].includes(next) && rival);
  return h(
    "p",
    {},
    h("a", { href: `/tournament/${tournament}` }, name),
    `: ${reasonText(briefing)} ${hasConsequence ? nextText(briefing) : ""}`,
  );
}

/** @param {() => void} listener */
export function whenBriefed(listener) {
  onBriefing = listener;
}

/** The briefing about this race, and the latest from its tournament. @param {string} raceId */
export function briefingsAfter(raceId) {
  const own = heard.findLast(({ race }) => race === raceId);
  return own && { own, latest: heard.findLast(({ tournament }) => tournament === own.tournament) ?? own };
}

/** @param {Briefing} briefing */
export const reasonText = ({ reason, rival }) => reason && t(`event.why_${reason}`, { name: rival ?? "" });

/** @param {Briefing} briefing */
export function nextText(briefing) {
  const { next, place, reason } = briefing;
  if (next === "over" && place) return t(place === 1 ? "event.then_champion" : "event.then_placed", { n: place });
  if (next === "out" && place) return t("event.then_missed_cut", { n: place });
  if (next === "over" && reason === "cancelled") return "";
  const key = next === "match" && !briefing.stage ? "pairing" : next;
  return t(`event.then_${key}`, { stage: stageText(briefing)?.toLowerCase() ?? "" });
}
