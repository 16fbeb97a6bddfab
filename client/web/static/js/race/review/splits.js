/** Fixed stages of a game. They go by the progress bar, which every variant has. */

/** @import { Recording } from "../../engine/recording.js" */

/** In percent, of which 100 is a certain win. Clearing the table is one more stage, after these. */
export const STAGES = [25, 50, 75, 100];

/** When a seat first came this near to a win; null if it never did. @param {Recording} recording @param {number} percent */
export const reachedAt = ({ steps }, percent) => steps.find(([, reached]) => reached >= percent)?.[0] ?? null;

/** When a seat reached each stage, or null. @param {Recording} recording */
export const splitsOf = (recording) => [
  ...STAGES.map((percent) => reachedAt(recording, percent)),
  recording.seat.status === "cleared" ? recording.endMs : null,
];

/**
 * The stretch that decided a race, by the stage at its end: where the loser lost most time, or which they never got
 * through, and then `lostMs` is null. There is none if a resignation or the count of cards decided it.
 * @param {Recording} winner @param {Recording} loser @returns {{ stage: number, lostMs: number | null } | null}
 */
export function decidingStretch(winner, loser) {
  const { status, peak, place } = loser.seat;
  const hasCleared = winner.seat.status === "cleared";
  if (place === winner.seat.place || (status === "resigned" && !hasCleared)) return null;
  const [won, lost] = [winner, loser].map((each) => splitsOf(each).filter((ms) => ms !== null));
  const isShort = lost.length < won.length;
  const unfinished = { stage: lost.length, lostMs: null };
  if (isShort && (status !== "unfinished" || !hasCleared)) return unfinished;
  if (!hasCleared && peak !== winner.seat.peak) return null;
  // A seat that the winner's clear cut off has spent at least this long on its last stretch.
  const times = isShort ? [...lost, loser.endMs] : lost.slice(0, won.length);
  const losses = times.map((ms, stage) => ms - (times[stage - 1] ?? 0) - (won[stage] - (won[stage - 1] ?? 0)));
  const lostMs = Math.max(0, ...losses);
  const stage = losses.indexOf(lostMs);
  if (isShort && (!lostMs || stage === lost.length)) return unfinished;
  return lostMs ? { stage, lostMs } : null;
}
