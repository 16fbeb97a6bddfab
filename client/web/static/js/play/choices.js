/** From a gesture that names a card to a move that names two piles. */

import { cardsThatFit, hiddenIn, movableIn } from "../engine/table.js";

/** @import { Table } from "../engine/table.js" */

/** Every place that takes something from this pile. @param {Table} table @param {string} source */
export const targetsFor = (table, source) =>
  ["f", ...table.variant.columns].filter((target) => cardsThatFit(table, source, target) > 0);

/**
 * Where a tap on the top `count` cards sends them: a foundation, else a card, else an empty pile. Of equals it is
 * the next to the right, so that more taps visit each. If those cards go nowhere, another part of their run may.
 * @param {Table} table @param {string} source @param {number} count
 */
export function bestTarget(table, source, count) {
  const { columns } = table.variant;
  const isEmpty = (/** @type {string} */ target) => table.piles[target]?.length === 0;
  const isWholePile =
    source[0] === "t" && !hiddenIn(table, source) && movableIn(table, source) === table.piles[source].length;
  const cost = (/** @type {string} */ target) =>
    (cardsThatFit(table, source, target) === count ? 0 : 1000) +
    (isEmpty(target) ? 100 : 0) +
    (target === "f" ? -1 : (columns.indexOf(target) - columns.indexOf(source) + columns.length - 1) % columns.length);
  return targetsFor(table, source)
    .filter((target) => !(isWholePile && isEmpty(target)))
    .filter((target) => target !== "f" || count === 1)
    .sort((one, other) => cost(one) - cost(other))
    .at(0);
}
