/** A table with its history. Positions are immutable, so keeping one is all it takes to go back to it. */

import { deal, dealtFrom } from "./deal.js";
import { isCleared, play } from "./table.js";
import { VARIANTS } from "./variants.js";

/** @import { Line, View } from "../net/wire.d.ts" */
/** @import { Card, Faces, Table } from "./table.js" */

/**
 * @typedef {object} Position
 * @property {Table} table
 * @property {Position | null} previous Where undo leads.
 * @property {Card[]} turned What the move that led here turned face up.
 */

/** @param {Table} table @returns {Position} */
const opening = (table) => ({ table, previous: null, turned: [] });

/** @param {string} variant @param {string} seed */
export const newGame = (variant, seed) => opening(deal(VARIANTS[variant], seed));

/** @param {Position} position */
export const canGoBack = ({ table, previous }) => table.variant.allowsUndo && previous !== null && !isCleared(table);

/** The position after a move, or null if it is illegal. @param {Position} position @param {string} move */
export function advance(position, move) {
  if (move === "undo" || move === "restart") {
    if (!canGoBack(position)) return null;
    let earlier = position.previous ?? position;
    while (move === "restart" && earlier.previous) earlier = earlier.previous;
    return { ...earlier, turned: [] };
  }
  const played = play(position.table, move);
  return played && { ...played, previous: position };
}

/** Note the faces that the server says a move turned up. @param {Position} position @param {string[]} up */
export function learn(position, up) {
  position.turned.forEach((card, index) => {
    position.table.faces[card] = up[index];
  });
}

/** Make a move that the server has accepted. @param {Position} position @param {string} move @param {string[]} up */
export function follow(position, move, up = []) {
  const next = advance(position, move);
  if (!next) throw new Error(`the server accepted ${move}, which is illegal here`);
  if (up.length) learn(next, up);
  return next;
}

/**
 * The position that the server describes, with the history that undo needs.
 * @param {string} variant @param {View} view @param {Line | null | undefined} line None if the view is the deal.
 * @param {Faces} faces
 */
export function resume(variant, view, line, faces = []) {
  const start = opening(dealtFrom(VARIANTS[variant], (line?.deal ?? view).piles, faces));
  return (line?.moves ?? []).reduce((position, [move, up]) => follow(position, move, up), start);
}
