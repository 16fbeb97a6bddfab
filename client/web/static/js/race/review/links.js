/** Addresses that lead from a review. */

import { soloAddress } from "../../site/navigation/to_race.js";

/** @import { Recording } from "../../engine/recording.js" */

/** The solo game from the position after so many moves. @param {Recording} recording @param {number} count */
export function retryAddress({ replay, seat }, count) {
  const moves = seat.moves.slice(0, count).map(([, move]) => move);
  return soloAddress(replay.variant, replay.seed, moves);
}

/** The replay, paused with so many of a seat's moves made. @param {Recording} recording @param {number} count */
export function momentAddress({ replay, seat }, count) {
  const query = { seat: String(replay.seats.indexOf(seat)), move: String(count) };
  return `/replay/${encodeURIComponent(replay.race)}?${new URLSearchParams(query)}`;
}
