import { isRed, KING, rankOf } from "./cards.js";

/**
 * What differs between the variants.
 * @typedef {object} Variant
 * @property {string} name
 * @property {number} cards
 * @property {string[]} columns
 * @property {string[]} reserve
 * @property {string[]} foundations
 * @property {(order: string[]) => Record<string, string[]>} layOut
 * @property {(face: string, below: string) => boolean} buildsOn
 * @property {(face: string) => boolean} fillsAGap
 * @property {boolean} isKlondike Runs move together, and columns are dealt face down.
 * @property {number} cardsADraw
 * @property {number} maxRecycles
 * @property {boolean} allowsUndo
 * @property {string[]} emptyBeforeAuto
 * @property {typeof NO_POINTS} points
 */

const NO_POINTS = { start: 0, foundation: 0, wasteToTableau: 0, flip: 0, leavingReserve: 0, recycle: 0 };

/** @param {string} letter @param {number} count */
const numbered = (letter, count) => Array.from({ length: count }, (_, index) => `${letter}${index + 1}`);

/** @type {Variant} */
const KLONDIKE = {
  name: "klondike-1",
  cards: 52,
  columns: numbered("t", 7),
  reserve: [],
  foundations: numbered("f", 4),
  layOut(order) {
    const turns = this.columns.flatMap((_, row) => this.columns.slice(row));
    const columns = this.columns.map((column) => [column, order.filter((_, turn) => turns[turn] === column)]);
    return { ...Object.fromEntries(columns), s: order.slice(turns.length).reverse() };
  },
  buildsOn: (face, below) => rankOf(face) + 1 === rankOf(below) && isRed(face) !== isRed(below),
  fillsAGap: (face) => rankOf(face) === KING,
  isKlondike: true,
  cardsADraw: 1,
  maxRecycles: Infinity,
  allowsUndo: true,
  emptyBeforeAuto: [],
  points: { ...NO_POINTS, foundation: 10, wasteToTableau: 5, flip: 5, recycle: 100 },
};

/** @type {Record<string, Variant>} */
export const VARIANTS = {
  "klondike-1": KLONDIKE,
  "klondike-3": {
    ...KLONDIKE,
    name: "klondike-3",
    cardsADraw: 3,
    emptyBeforeAuto: ["s", "w"],
    points: { ...KLONDIKE.points, recycle: 20 },
  },
  vegas: {
    ...KLONDIKE,
    name: "vegas",
    maxRecycles: 0,
    allowsUndo: false,
    emptyBeforeAuto: ["s", "w"],
    points: { ...NO_POINTS, start: -52, foundation: 5 },
  },
  backbone: {
    name: "backbone",
    cards: 104,
    columns: numbered("t", 8),
    reserve: ["b1", "b2", "c"],
    foundations: numbered("f", 8),
    layOut(order) {
      const spine = (/** @type {number} */ side) => order.slice(8, 30).filter((_, turn) => turn % 2 === side);
      const columns = Object.fromEntries(this.columns.map((column, turn) => [column, [order[turn]]]));
      return { ...columns, b1: spine(0), b2: spine(1), c: [order[30]], s: order.slice(31).reverse() };
    },
    buildsOn: (face, below) => rankOf(face) + 1 === rankOf(below) && face[1] === below[1],
    fillsAGap: () => true,
    isKlondike: false,
    cardsADraw: 1,
    maxRecycles: 1,
    allowsUndo: true,
    emptyBeforeAuto: ["s", "w", "c", "b1", "b2"],
    points: { ...NO_POINTS, foundation: 10, leavingReserve: 5 },
  },
};

/** The piles that cards are played from. @param {Variant} variant */
export const sourcesOf = (variant) => [...variant.columns, ...variant.reserve, "w"];

/** @param {Variant} variant */
export const pilesOf = (variant) => ["s", "w", ...variant.foundations, ...variant.reserve, ...variant.columns];
