/** Addresses that lead from a review. */

/** @import { Recording } from "../../engine/recording.js" */

/**
 * Practice from the position after so many moves. The fragment holds it all, so the server is told nothing of a file.
 * @param {Recording} recording @param {number} count
 */
export function retryAddress({ replay, seat }, count) {
  const moves = seat.moves.slice(0, count).map(([, move]) => move);
  return `/retry/${replay.variant}#${new URLSearchParams({ seed: replay.seed, moves: moves.join(" ") })}`;
}

/** The replay, paused with so many of a seat's moves made. @param {Recording} recording @param {number} count */
export function momentAddress({ replay, seat }, count) {
  const query = { seat: String(replay.seats.indexOf(seat)), move: String(count) };
  return `/replay/${encodeURIComponent(replay.race)}?${new URLSearchParams(query)}`;
}
