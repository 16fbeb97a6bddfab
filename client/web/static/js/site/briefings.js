/** What the player's tournaments have told them. Whatever needs explaining is shown on any page, until it is closed. */

import { stageText } from "./billing.js";
import { boot } from "./boot.js";
import { byId, fill, h, icon } from "./dom.js";
import { thisBrowser } from "./storage.js";
import { t } from "./text.js";

/** @import { Briefing } from "../net/wire.d.ts" */

/** Oldest first. @type {Briefing[]} */
const heard = [];
/** The explanation that each tournament has on show. @type {Map<string, Briefing>} */
const shown = new Map();
let onBriefing = () => {};

/** @param {Briefing} briefing */
const readKey = ({ tournament }) => `briefed:${tournament}`;

/** @param {Briefing} briefing */
export function takeBriefing(briefing) {
  if (heard.some(({ id }) => id === briefing.id)) return;
  heard.push(briefing);
  const isOnThisPage =
    (boot.race && briefing.race === boot.race.id) ||
    (briefing.reason === "removed" && briefing.tournament === boot.tournament?.id);
  // Whoever has played on since then knows already.
  if (isOnThisPage || (briefing.race && !briefing.reason)) markRead(briefing);
  else if (briefing.reason && briefing.id > Number(thisBrowser.get(readKey(briefing)))) {
    shown.set(briefing.tournament, briefing);
  }
  draw();
  onBriefing();
}

/** @param {Briefing} briefing */
function markRead(briefing) {
  shown.delete(briefing.tournament);
  if (briefing.id > Number(thisBrowser.get(readKey(briefing)))) thisBrowser.set(readKey(briefing), String(briefing.id));
}

function draw() {
  const notice = (/** @type {Briefing} */ briefing) => {
    const close = () => {
      markRead(briefing);
      draw();
    };
    const hasConsequence =
      briefing.reason === "reseeded" ||
      (["out", "sitting_out", "losers_bracket"].includes(briefing.next) && briefing.rival);
    return h(
      "div",
      { class: "notice row", "data-key": briefing.id },
      h(
        "p",
        {},
        h("a", { href: `/tournament/${briefing.tournament}` }, briefing.name),
        `: ${reasonText(briefing)} ${hasConsequence ? nextText(briefing) : ""}`,
      ),
      h("button", { class: "plain", "aria-label": t("site.close"), onclick: close }, icon("cross")),
    );
  };
  fill(byId("briefings"), [...shown.values()].map(notice));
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
