/** From a gesture that names cards to a move that names two piles. A count of 0 leaves the cards to the position. */

import { cardsThatFit, mostThatMove, runThatFits, takesACount } from "../engine/table.js";

/** @import { Table } from "../engine/table.js" */

/**
 * How many cards would go if the top `count` were sent to a pile; 0 if none may.
 * @param {Table} table @param {string} source @param {string} target @param {number} count
 */
export function cardsSent(table, source, target, count) {
  const takesOne = target === "f" || table.variant.cells.includes(target);
  return takesOne && count > 1 ? 0 : cardsThatFit(table, source, target, takesACount(table, target) ? count : 0);
}

/**
 * The move that sends them, which names its count only where it must.
 * @param {Table} table @param {string} source @param {string} target @param {number} count
 */
export function moveFor(table, source, target, count) {
  const sent = cardsSent(table, source, target, count);
  return `${source}>${target}${sent === cardsThatFit(table, source, target) ? "" : `:${sent}`}`;
}

/**
 * The first of these columns that would take the cards, if only so many could move at once.
 * @param {Table} table @param {string} source @param {number} count @param {string[]} columns
 */
export const outOfReach = (table, source, count, columns) =>
  columns.find((column) => {
    const run = runThatFits(table, source, column);
    const wanted = takesACount(table, column) ? run && count : (!count || count === run) && run;
    return Number(wanted) > mostThatMove(table, column);
  });

/**
 * Where a tap on the top `count` cards sends them: a foundation, else a card, else a cell, else an empty pile. Of equals
 * it is the next to the right, so that more taps visit each. If those cards fit nowhere, another part of their run may;
 * but where there is no undo, only a part that holds the card that was tapped.
 * @param {Table} table @param {string} source @param {number} count
 */
export function bestTarget(table, source, count) {
  const { columns, cells, allowsUndo } = table.variant;
  const isEmpty = (/** @type {string} */ target) => table.piles[target]?.length === 0;
  const movesWholePile = (/** @type {string} */ target) =>
    source[0] === "t" && cardsSent(table, source, target, count) === table.piles[source].length;
  const isExact = (/** @type {string} */ target) => cardsSent(table, source, target, count) === (count || 1);
  const cost = (/** @type {string} */ target) =>
    (isExact(target) ? 0 : 1000) +
    (isEmpty(target) ? (count ? 100 : 2000) : 0) +
    (columns.includes(target)
      ? (columns.indexOf(target) - columns.indexOf(source) + columns.length - 1) % columns.length
      : -1);
  const best = ["f", ...cells, ...columns]
    .filter((target) => cardsSent(table, source, target, count) >= (allowsUndo ? 1 : count || 1))
    .filter((target) => !(columns.includes(target) && isEmpty(target) && movesWholePile(target)))
    .sort((one, other) => cost(one) - cost(other))
    .at(0);
  // Cards that are only too many to move stay whole, so that the player can be told.
  return best && count && !isExact(best) && outOfReach(table, source, count, columns) ? undefined : best;
}
