/** What this browser keeps of solo games: one for each variant, and the results that the server doesn't have yet. */

import { VARIANTS } from "../engine/variants.js";
import { thisBrowser } from "../site/device/storage.js";
import { me } from "../site/player.js";

/** @import { SoloResult } from "../net/wire.d.ts" */

/**
 * Later releases must go on reading this.
 * @typedef {object} SavedGame
 * @property {string} id
 * @property {string} seed
 * @property {string} kind `fair`, a grade, `any`, `seed`, `daily`, or `position` if it began in the middle.
 * @property {string[]} line The moves that lead from the deal to the table.
 * @property {string[]} undone Redo takes the last of these.
 * @property {number} moves Undos and restarts count too.
 * @property {number} ms
 * @property {number} hints
 * @property {number} undos
 * @property {string | null} [account] Whose the last move was.
 */

/** @typedef {{ account: string | null, result: SoloResult }} Unsent A guest's goes to whoever plays here next. */

/** @param {string} name */
export const keyOf = (name) => `solo:${name}`;

/** @param {string} name @returns {any} */
export function recall(name) {
  try {
    return JSON.parse(thisBrowser.get(keyOf(name)) ?? "");
  } catch {
    return null;
  }
}

/** @param {string} name @param {unknown} value */
export const keep = (name, value) => thisBrowser.set(keyOf(name), value === null ? null : JSON.stringify(value));

export const gamesUnderWay = () => Object.keys(VARIANTS).filter((variant) => recall(variant)?.moves > 0);

/** @returns {Unsent[]} */
export const allUnsent = () => recall("unsent") ?? [];

/** Those of the page's player, oldest first. */
export const unsentResults = () =>
  allUnsent().flatMap(({ account, result }) => (account === null || account === me?.id ? [result] : []));
