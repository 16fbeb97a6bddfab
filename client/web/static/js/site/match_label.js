/** A tournament's race in words: its stage, the series' score and the rival. */

import { t } from "./text.js";
import { h } from "./ui/dom.js";

/** @import { Race } from "../net/wire.d.ts" */

/** Each key is written out, or the home page would load every phrase about tournaments. @type {Record<string, string>} */
const STAGES = {
  round: "event.round",
  winners: "event.winners_round",
  losers: "event.losers_round",
  quarter_finals: "event.quarter_finals",
  semi_finals: "event.semi_finals",
  third_place: "event.third_place",
  final: "event.final",
  grand_final: "event.grand_final",
  second_final: "event.second_final",
};

/** @param {{ stage?: string | null, round?: number | null }} where */
export const stageText = ({ stage, round }) => stage && t(STAGES[stage], { n: round ?? 0 });

/** Such as "Grand final, 0–1" and "against Ann". The reader's wins come first. @param {Race} race @param {string | undefined} reader */
export function billingView({ billing, seats }, reader, unseated = "") {
  const own = seats.findIndex(({ player }) => player.id === reader);
  const isDuel = seats.length === 2;
  const isDecided = seats.filter(({ place }) => place === 1).length === 1;
  const wins = seats.map(({ place }, number) => (billing?.wins[number] ?? 0) + Number(isDecided && place === 1));
  const score = isDuel && billing && billing.best_of > 1 && (own === 1 ? wins.reverse() : wins).join("–");
  const deal = !isDuel && billing?.deal && billing.best_of > 1 && t("league.deal_n", { n: billing.deal });
  const stage = [billing && (stageText(billing) ?? t("event.without_rounds")), score || deal]
    .filter(Boolean)
    .join(", ");
  const name = isDuel && own >= 0 ? seats[1 - own].player.name : unseated;
  const rival = name && t("event.against", { name });
  return [h("span", { class: "stage" }, stage), " ", rival && h("span", { class: "rival" }, rival)];
}
