/** The shapes of docs/tournaments.md. */

/** @import { Player } from "../net/protocol.js" */

/**
 * @typedef {object} Summary
 * @property {string} id
 * @property {string} name
 * @property {"single" | "double" | "round_robin" | "swiss" | "arena"} format
 * @property {string} variant
 * @property {"open" | "running" | "over"} status
 * @property {string} organiser
 * @property {boolean} paused
 * @property {boolean} cancelled
 * @property {number} best_of
 * @property {number} time_limit_s
 * @property {number} no_show_s
 * @property {number | null} rounds
 * @property {number | null} duration_s
 * @property {number} max_entrants
 * @property {number} entrant_count
 * @property {boolean} rated
 * @property {boolean} check_in
 * @property {string} seeding
 * @property {string} spectate
 * @property {number} delay_s
 * @property {string | null} starts_at
 * @property {string | null} started_at
 */
/**
 * @typedef {object} Match
 * @property {string} id
 * @property {"main" | "losers" | "final" | "third"} section
 * @property {number} round
 * @property {(string | null)[]} players
 * @property {"pending" | "running" | "over"} status
 * @property {string | null} winner
 * @property {string | null} outcome
 * @property {number[]} wins
 * @property {string[]} races
 * @property {string | null} live_race
 * @property {string | null} winner_to
 */
/** @typedef {{ player: string, checked_in: boolean, withdrawn: boolean, paused: boolean }} Entrant */
/**
 * @typedef {{ player: string, place: number, points: number, tie_break: number, wins: number, ties: number,
 *             losses: number, on_streak: boolean, is_out: boolean }} Standing
 * @typedef {{ at: string, act: string, player?: string, match?: string, count?: number }} LogEntry
 * @typedef {Summary & { version: number, planned_rounds: number | null, check_in_from: string | null,
 *                       players: Record<string, Player>, entrants: Entrant[], standings: Standing[], matches: Match[],
 *                       log: LogEntry[] }} Tournament
 */
/**
 * What the parts of a tournament's page are drawn from.
 * @typedef {object} Scene
 * @property {Tournament} event
 * @property {boolean} isOrganiser
 * @property {(path: string, body?: object, method?: string) => Promise<void>} send Under the tournament's address.
 * @property {Record<string, number>} rounds The round that the reader has chosen in each section.
 * @property {() => void} redraw
 */

/** @param {Summary} event */
export const isKnockOut = (event) => event.format === "single" || event.format === "double";
