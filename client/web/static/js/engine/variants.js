/** The variants, as the server describes them, each joined to its family's module. */

import { backbone } from "./games/backbone.js";
import { freecell } from "./games/freecell.js";
import { klondike } from "./games/klondike.js";

/** @import { Plan } from "./plans.js" */
/** @import { Table } from "./table.js" */

/**
 * The rules and the layout that a family's variants share.
 * @typedef {object} Family
 * @property {(table: Table, pile: string) => boolean} isBlocked Whether no card may leave the pile for now.
 * @property {(table: Table, pile: string) => boolean} isSafe Whether the pile's top card, which a foundation takes,
 *   can go there with no loss to any way of winning.
 * @property {(table: Table) => number} progress From 0 to 99, while the win is not yet certain.
 * @property {[usual: Plan, ...others: Plan[]]} plans
 * @property {(table: Table, target: string) => number} [mostThatMove] The longest run that may go to a column.
 * @property {(table: Table) => boolean} [isWinCertain] In place of the rule that goes by `emptyBeforeAuto`.
 * @property {(number: number) => string[]} [numberedOrder] The faces of a numbered deal, as they are dealt.
 */

/**
 * @typedef {object} Variant
 * @property {string} name
 * @property {Family} family
 * @property {number} cards
 * @property {string[]} columns
 * @property {string[]} reserve The family's own piles.
 * @property {string[]} cells Those of them that take any one card from a column.
 * @property {Record<string, string>} keys The family's own piles, by the code of the key that chooses each.
 * @property {{ prefix: string, last: number } | null} numberedDeals Their seeds are the prefix and a number from 1.
 * @property {string[]} foundations
 * @property {Record<string, number[]>} dealt For each pile, from the bottom, its cards' places in the shuffle.
 * @property {Record<string, number>} faceDown At the deal, by column.
 * @property {Record<string, string[]>} takes For each face, those that may be built on it.
 * @property {string[]} gapTakes The faces that may go to an empty column.
 * @property {boolean} isOpen Whether every card is in view from the deal.
 * @property {boolean} movesRuns
 * @property {number} cardsADraw 0 for a table with no stock and no waste.
 * @property {number | null} maxRecycles
 * @property {boolean} allowsUndo
 * @property {number} firstMoveWithinS In a rated race.
 * @property {string[]} emptyBeforeAuto
 * @property {Record<"start" | "foundation" | "wasteToTableau" | "flip" | "leavingReserve" | "recycle", number>} points
 */

/** @type {Record<string, Family>} */
const FAMILIES = { klondike, backbone, freecell };

/** The server makes a script of these, which the page loads first. */
const DESCRIBED = /** @type {(Omit<Variant, "family"> & { family: string })[]} */ (Reflect.get(window, "variantRules"));

/** @type {Record<string, Variant>} */
export const VARIANTS = Object.fromEntries(
  DESCRIBED.map((variant) => [variant.name, { ...variant, family: FAMILIES[variant.family] }]),
);

/** The piles that cards are played from. @param {Variant} variant */
export const sourcesOf = (variant) => [...variant.columns, ...variant.reserve, ...(variant.cardsADraw ? ["w"] : [])];

/** @param {Variant} variant */
export const pilesOf = (variant) => [
  ...(variant.cardsADraw ? ["s", "w"] : []),
  ...variant.foundations,
  ...variant.reserve,
  ...variant.columns,
];
