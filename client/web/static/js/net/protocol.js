/** The shapes of docs/protocol.md that the pages use. */

/** @typedef {{ id: string, name: string, bot: boolean, level?: string, account?: boolean }} Player */
/** @typedef {"waiting" | "ready" | "playing" | "cleared" | "stopped" | "resigned" | "unfinished"} SeatStatus */
/**
 * @typedef {object} Seat The figures from `place` on are for a race that is over.
 * @property {Player} player
 * @property {SeatStatus} status
 * @property {number} foundation
 * @property {number} peak
 * @property {boolean} away
 * @property {boolean} ghost
 * @property {number} place
 * @property {number} time_ms
 * @property {number} moves
 * @property {number} score
 * @property {number} hints
 * @property {number} undos
 * @property {number | null} rating
 * @property {number | null} rating_change
 */
/**
 * @typedef {object} Race
 * @property {string} id
 * @property {string} variant
 * @property {string} origin
 * @property {string | null} tournament
 * @property {string[]} absent
 * @property {"waiting" | "countdown" | "running" | "over" | "aborted"} status
 * @property {boolean} rated
 * @property {boolean} custom_seed
 * @property {true | null} winnable
 * @property {string | null} grade
 * @property {number} time_limit_s
 * @property {number} countdown_s
 * @property {number} capacity
 * @property {string} spectate
 * @property {number} delay_s
 * @property {string | null} host
 * @property {string | null} commitment
 * @property {string | null} seed
 * @property {string | null} started_at
 * @property {Seat[]} seats
 */
/** @typedef {{ piles: Record<string, (string | null)[]>, score: number, recycles: number }} View */
/** @typedef {{ deal: View, moves: [move: string, up: string[]][] }} Line */
/**
 * @typedef {object} ReplaySeat
 * @property {string} player
 * @property {string} name
 * @property {SeatStatus} status
 * @property {number | null} done_ms
 * @property {boolean} [ghost]
 * @property {number} place
 * @property {number} peak
 * @property {number} time_ms
 * @property {number} score
 * @property {number} hints
 * @property {number} undos
 * @property {[ms: number, move: string][]} moves
 */
/**
 * @typedef {{ race: string, variant: string, seed: string, commitment: string, time_limit_s: number,
 *             aborted?: boolean, seats: ReplaySeat[] }} Replay
 */

/**
 * @typedef {{ t: "state", race: Race, seat: number, n: number, view: View | null, clock_ms: number, line?: Line,
 *             idle_at_ms?: number }} State
 * @typedef {{ t: "ok", n: number, ms: number, up: string[] }} Ok
 * @typedef {{ t: "error", code: string, message: string, request?: string, race?: string }} Refusal
 * @typedef {{ t: "progress", seat: number, foundation: number, peak: number, status: SeatStatus }} Progress
 * @typedef {{ t: "end", race: Race }} End
 * @typedef {{ t: "rematch", race: string, by: string }} Rematch
 * @typedef {State | Ok | Refusal | Progress | End | Rematch | { t: "start", race: Race, view: View }
 *           | { t: "hint", m: string | null } | { t: "done", status: SeatStatus }} ToRacer
 * @typedef {Refusal | { t: "matched", race: string, tournament?: string, ready_within_ms?: number } | { t: "seeking" }} ToSeeker
 * @typedef {{ t: "state" | "room" | "start", race: Race, views?: View[] | null, clock_ms?: number, watching?: number }
 *           | { t: "move", seat: number, m: string, up: string[], view?: View } | { t: "watching", count: number }
 *           | Progress | End | Refusal} ToWatcher
 */

/** @param {Race} race */
export const isBeforeStart = (race) => race.status === "waiting" || race.status === "countdown";

/** @param {Race} race */
export const isFinal = (race) => race.status === "over" || race.status === "aborted";
