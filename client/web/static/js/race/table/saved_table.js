/** A seat's table in this browser's storage, so that a reload loses no move and needs no server to show it. */

import { thisBrowser } from "../../site/device/storage.js";
import { serverNow } from "../../site/time.js";

/** @import { Faces } from "../../engine/table.js" */
/** @import { Race, View } from "../../net/wire.d.ts" */

/**
 * @typedef {object} SavedTable
 * @property {string} player
 * @property {View} deal
 * @property {Faces} faces
 * @property {string[]} stored The moves that lead from the deal to the table that the server has acknowledged.
 * @property {number} n The server's count of moves at that table.
 * @property {string[]} unstored
 * @property {"stop" | "resign" | null} wish
 */

const PREFIX = "table:";
const LIFE_MS = 24 * 3600 * 1000;

/** The commitment tells this deal from one that a restored database may give the same race. @param {Race} race */
const keyOf = (race) => `${PREFIX}${race.id}:${race.commitment}`;

/** @param {string} key @returns {(SavedTable & { at: number }) | null} */
function read(key) {
  try {
    return JSON.parse(thisBrowser.get(key) ?? "");
  } catch {
    return null;
  }
}

/** @param {Race} race @param {SavedTable | null} kept */
export const saveTable = (race, kept) =>
  thisBrowser.set(keyOf(race), kept && JSON.stringify({ ...kept, at: serverNow() }));

/** It also drops the tables of races that were left long ago. @param {Race} race */
export function savedTableOf(race) {
  for (const key of thisBrowser.keys()) {
    if (key.startsWith(PREFIX) && (read(key)?.at ?? 0) < serverNow() - LIFE_MS) thisBrowser.set(key, null);
  }
  return read(keyOf(race));
}
