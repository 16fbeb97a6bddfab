/** The wait between a clear and the result, in which a seat with more lag credit can still beat that time. */

import { doneAt } from "../../net/protocol.js";

/** @import { Seat } from "../../net/wire.d.ts" */

/** A shorter wait would be over before its explanation could be read. */
const SHORTEST_PHOTO_FINISH_MS = 700;
/** The server takes up to this long over any finish, to be sure that no move is on its way. */
const USUAL_CHECK_MS = 1500;

/**
 * @typedef {{ stage: "chase", leader: Seat, chaser: Seat, seconds: number }} Chase
 * @typedef {Chase | { stage: "photo" | "usual" | "slow" }} Finish The last three wait only for the server's word.
 */

/**
 * How a running race's finish stands; null if it isn't at one.
 * @param {Seat[]} seats @param {number} raceMs @param {Seat} [own] Other seats' chases don't concern this one.
 * @returns {Finish | null}
 */
export function finishOf(seats, raceMs, own) {
  const cleared = seats.filter(({ status }) => status === "cleared");
  const playing = seats.filter(({ status }) => status === "playing");
  const [chase] = pairsOf(cleared, playing)
    .filter(({ leader, chaser, endsAt }) => endsAt > raceMs && (!own || own === leader || own === chaser))
    // A chaser has the best time to beat first, and a leader waits for the last chaser.
    .sort((one, other) => (own === one.chaser ? one.endsAt - other.endsAt : other.endsAt - one.endsAt));
  if (chase) return { stage: "chase", ...chase, seconds: Math.ceil((chase.endsAt - raceMs) / 1000) };
  const playsOn = playing.length > 1 || (playing.length > 0 && seats.some(({ status }) => status === "stopped"));
  if (!cleared.length || playsOn) return null;
  const lastClearAt = Math.max(...cleared.map(doneAt));
  const wasChased = pairsOf(cleared, [...playing, ...cleared]).some(
    ({ endsAt }) => endsAt + USUAL_CHECK_MS > lastClearAt,
  );
  return { stage: wasChased ? "photo" : raceMs - lastClearAt < USUAL_CHECK_MS ? "usual" : "slow" };
}

/**
 * Each chase that is long enough to show, with the race's time at which the chaser's clock reaches the leader's.
 * @param {Seat[]} leaders @param {Seat[]} chasers
 */
const pairsOf = (leaders, chasers) =>
  leaders.flatMap((leader) =>
    chasers
      .filter((chaser) => chaser.credit_ms - leader.credit_ms >= SHORTEST_PHOTO_FINISH_MS)
      .map((chaser) => ({ leader, chaser, endsAt: (leader.done_ms ?? 0) + chaser.credit_ms })),
  );
