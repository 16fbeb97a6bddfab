/** The review's findings, in the page's language. */

import { cardName } from "../../board/card.js";
import { pileName } from "../../board/piles.js";
import { clockText, language, spanText, t } from "../../site/text.js";
import { cardsMoved, moveToMake } from "./moments.js";
import { WASTES } from "./spending.js";
import { STAGES } from "./splits.js";
import { rivalOf, verdictOf } from "./verdict.js";

/** @import { Table } from "../../engine/table.js" */
/** @import { Spending } from "./spending.js" */

/** Moves a second. @param {number} rate */
export const rateText = (rate) => rate.toLocaleString(language, { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** @param {number} stage */
export const stageText = (stage) =>
  STAGES[stage] < 100 ? `${STAGES[stage]}%` : t(stage < STAGES.length ? "review.certain" : "review.cleared");

/** @param {Table} table @param {string} move */
export function moveText(table, move) {
  const [, target] = move.split(/[>:]/);
  if (!target) return t(move === "auto" ? "review.auto" : table.piles.s.length ? "review.draw" : "review.recycle");
  const face = table.faces[cardsMoved(table, move)[0]] ?? "";
  return t("review.move", { card: cardName(face), pile: pileName(target).toLowerCase().replace(" ", "\u00a0") });
}

/**
 * What was there to be made in the pause after so many moves.
 * @param {Spending} spending @param {number} count @param {number | null | undefined} losingMove From 1.
 */
export function chanceText(spending, count, losingMove) {
  if (losingMove === count + 1) return t("review.losing_next");
  const move = moveToMake(spending, count);
  const { table } = spending.recording.positions[count];
  return move ? t("review.chance", { move: moveText(table, move) }) : t("review.no_chance");
}

/**
 * The sentence that says why a seat won or lost.
 * @param {Spending[]} seats @param {number} number @param {(number: number) => number | null} losingMoveOf
 */
export function sentence(seats, number, losingMoveOf) {
  const { outcome, cause, winner, loser, at } = verdictOf(seats, number, (each) => losingMoveOf(each) !== null);
  const { seat, endMs } = seats[at].recording;
  const ahead = seats[outcome === "lost" ? rivalOf(seats, number) : number].recording.seat;
  const waste = WASTES.find((each) => each === cause) ?? "play";
  return t(`review.${outcome}_${cause}`, {
    span: spanText(loser[waste]),
    winner_span: spanText(winner[waste]),
    rate: rateText(loser.rate),
    winner_rate: rateText(winner.rate),
    cards: seat.peak,
    winner_cards: ahead.peak,
    time: clockText(endMs),
    n: losingMoveOf(at) ?? 0,
  });
}
