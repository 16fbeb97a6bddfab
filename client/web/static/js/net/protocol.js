/** Questions about a race's document. The documents' types are in wire.d.ts. */

import { kindOf } from "./kinds.js";

/** @import { Progress, Race, Seat } from "./wire.d.ts" */

/** @typedef {Seat & Record<"place" | "time_ms" | "moves" | "score" | "hints" | "undos", number>} PlacedSeat */

/** The seats from first to last. Their figures are filled in only once the race is over. @param {Race} race */
export const byPlace = (race) =>
  /** @type {PlacedSeat[]} */ ([...race.seats]).sort((one, other) => one.place - other.place);

/** Whether the seat is this player's. Their ghost is, where players race apart. @param {Race} race @param {Seat} seat @param {string} [playerId] */
export const isSeatOf = (race, { player, ghost }, playerId) =>
  player.id === playerId && (!ghost || Boolean(kindOf(race).apart));

/** When a seat's play ended, on the race's clock. @param {Seat} seat */
export const doneAt = (seat) => (seat.done_ms ?? Infinity) + seat.credit_ms;

/** @param {Race} race @param {Progress} progress */
export function takeProgress(race, { seat, foundation, peak, status, percent, credit_ms, done_ms }) {
  Object.assign(race.seats[seat], { foundation, peak, status, percent, credit_ms, done_ms: done_ms ?? null });
}

/** @param {Race} race */
export const isBeforeStart = (race) => race.status === "waiting" || race.status === "countdown";

/** @param {Race} race */
export const isFinal = (race) => race.status === "over" || race.status === "aborted";
