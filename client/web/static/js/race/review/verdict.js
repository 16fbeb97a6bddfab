/** Why a race was won or lost. */

import { WASTES } from "./spending.js";
import { reachedAt } from "./splits.js";

/** @import { Spending, Tally, Waste } from "./spending.js" */

/**
 * @typedef {object} Verdict
 * @property {"won" | "lost" | "solo" | "level"} outcome
 * @property {string} cause
 * @property {Tally} loser In a race alone or with no winner, both are the seat's own.
 * @property {Tally} winner
 * @property {number} at The number of the seat that the cause lies with.
 */

/** Less time than this explains nothing. */
const NOTICEABLE_MS = 1000;
/** Alone, a waste is named once it is this share of the game. */
const NOTICEABLE_SHARE = 0.05;

/** The best placed of the other seats, or -1. @param {Spending[]} seats @param {number} number */
export function rivalOf(seats, number) {
  const placeOf = (/** @type {number} */ each) => seats[each].recording.seat.place ?? 0;
  const others = [...seats.keys()].filter((each) => each !== number);
  return others.sort((one, other) => placeOf(one) - placeOf(other))[0] ?? -1;
}

/**
 * @param {Spending[]} seats @param {number} number The seat that is spoken of.
 * @param {(number: number) => boolean} hasLosingMove Whether the coach has proved that a seat made one.
 * @returns {Verdict}
 */
export function verdictOf(seats, number, hasLosingMove) {
  const rival = rivalOf(seats, number);
  const { place, status } = seats[number].recording.seat;
  const whole = seats[number].tally();
  const alone = { loser: whole, winner: whole, at: number };
  if (place === null) return { outcome: "level", cause: "aborted", ...alone };
  if (rival < 0) return { outcome: "solo", cause: soloCause(status, whole, hasLosingMove(number)), ...alone };
  const rivalPlace = seats[rival].recording.seat.place ?? 0;
  if (place === rivalPlace) return { outcome: "level", cause: status === "resigned" ? "resigned" : "tie", ...alone };
  const [winner, loser] = place < rivalPlace ? [number, rival] : [rival, number];
  const why = whyBeaten(seats[winner], seats[loser], hasLosingMove(loser));
  return { outcome: winner === number ? "won" : "lost", at: loser, ...why };
}

/** @param {string} status @param {Tally} tally @param {boolean} hasLosingMove */
function soloCause(status, tally, hasLosingMove) {
  if (!tally.moves) return "no_moves";
  if (hasLosingMove) return "losing_move";
  const noticeableMs = Math.max(NOTICEABLE_MS, NOTICEABLE_SHARE * tally.ms);
  const worst = greatest((waste) => (waste === "study" ? 0 : tally[waste]));
  if (worst !== "study" && tally[worst] >= noticeableMs) return worst;
  if (status !== "cleared") return "stuck";
  return tally.study >= noticeableMs ? "study" : "clean";
}

/** @param {(waste: Waste) => number} size */
const greatest = (size) => WASTES.reduce((one, other) => (size(other) > size(one) ? other : one));

/** @param {Spending} first @param {Spending} second @param {boolean} hasLosingMove */
function whyBeaten(first, second, hasLosingMove) {
  const [won, lost] = [first.recording.seat, second.recording.seat];
  const isOnTime = won.peak === lost.peak && lost.status !== "resigned";
  // What a seat did after it reached the cards that placed it decided nothing.
  const winner = first.tally(won.time_ms);
  const loser = isOnTime ? second.tally(lost.time_ms) : second.tally();
  const because = (/** @type {string} */ cause) => ({ cause, winner, loser });
  if (lost.status === "resigned") return because(hasLosingMove ? "resigned_lost" : "resigned");
  if (!lost.moves.length) return because("no_moves");
  // Where nobody cleared, the winner may well have lost the deal too.
  if (hasLosingMove && won.status === "cleared") return because("losing_move");
  if (!isOnTime && lost.status === "stopped") return because("stuck");

  // The two are compared over the ground that both covered.
  const furthest = Math.max(...second.recording.steps.map(([, percent]) => percent));
  const levelMs = isOnTime ? won.time_ms : reachedAt(first.recording, furthest);
  if (levelMs === null) return because("cards");
  const behindMs = loser.ms - levelMs;
  const excess = (/** @type {Waste} */ waste) => loser[waste] - winner[waste];
  const worst = greatest(excess);
  const unexplainedMs = WASTES.reduce((ms, waste) => ms - excess(waste), behindMs);
  if (excess(worst) >= Math.max(NOTICEABLE_MS, Math.min(behindMs, unexplainedMs))) return because(worst);
  if (!isOnTime && won.status !== "cleared") return because("cards");
  if (behindMs < NOTICEABLE_MS) return because(isOnTime ? "close" : "last_stretch");
  const moreMoves = loser.moves / Math.max(first.recording.movesBy(levelMs), 1);
  // The time is the moves times what each took, so the greater of the two ratios is the cause.
  const slower = loser.ms / Math.max(levelMs, 1) / moreMoves;
  return because(slower >= moreMoves && loser.rate < winner.rate ? "pace" : "route");
}
