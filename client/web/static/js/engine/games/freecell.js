/** The rules and the layout of the FreeCell family. */

import { isOutgrown, RANKS, rankOf, runIn, SUITS } from "../cards.js";
import { ACROSS, DOWN, numberedSlots, span, TALL } from "../plans.js";

/** @import { Family } from "../variants.js" */

const MOST_BURIED = 44;
/** A finger splits a run by the card that it takes, and an upright phone has height to spare. */
const TOUCH_STEP = 0.7;

/** @type {Family["plans"]} */
const PLANS = [
  {
    width: span(8),
    minHeight: 7.4,
    slots: (floor) => ({
      ...numberedSlots("e", 4, (index) => ({ x: index * (ACROSS - 0.04), y: 0 })),
      ...numberedSlots("f", 4, (index) => ({ x: 7 * ACROSS - (3 - index) * (ACROSS - 0.04), y: 0 })),
      ...numberedSlots("t", 8, (index) => ({ x: index * ACROSS, y: DOWN + 0.14, floor, touchStep: TOUCH_STEP })),
    }),
  },
  {
    width: span(10) + 0.3,
    minHeight: 3 * DOWN + TALL,
    slots: (floor) => ({
      ...numberedSlots("e", 4, (index) => ({ x: 0, y: index * DOWN })),
      ...numberedSlots("f", 4, (index) => ({ x: 9 * ACROSS + 0.3, y: index * DOWN })),
      ...numberedSlots("t", 8, (index) => ({ x: (index + 1) * ACROSS + 0.15, y: 0, floor })),
    }),
  },
];

/** @type {Family} */
export const freecell = {
  isBlocked: () => false,
  // Only an ace goes on a two, and an ace can always go home instead.
  isSafe: (table, pile) => table.faces[table.piles[pile].at(-1) ?? -1]?.[0] === "2" || isOutgrown(table, pile),
  mostThatMove({ variant, piles }, target) {
    const empty = (/** @type {string[]} */ names) => names.filter((pile) => pile !== target && !piles[pile].length);
    return (1 + empty(variant.cells).length) << empty(variant.columns).length;
  },
  // The win is certain if playing to the foundations alone would clear the table.
  isWinCertain({ variant, piles, faces }) {
    const heights = variant.foundations.map((pile) => piles[pile].length);
    const left = [...variant.columns, ...variant.cells].map((pile) => piles[pile].map((card) => faces[card] ?? ""));
    const goesHome = (/** @type {string | undefined} */ face) =>
      face && heights[SUITS.indexOf(face[1])] === rankOf(face);
    for (;;) {
      const face = left.find((pile) => goesHome(pile.at(-1)))?.pop();
      if (!face) return left.every((pile) => pile.length === 0);
      heights[SUITS.indexOf(face[1])]++;
    }
  },
  // This is the share of the buried cards that has been uncovered. A run that was dealt counts only once play begins.
  progress(table) {
    const { variant, piles } = table;
    if (variant.columns.every((column) => piles[column].length === variant.dealt[column].length)) return 0;
    const buried = variant.columns.reduce((sum, column) => sum + piles[column].length - runIn(table, column), 0);
    return Math.floor((99 * (MOST_BURIED - buried)) / MOST_BURIED);
  },
  // These are the deals that Windows numbers.
  numberedOrder(number) {
    const left = [...RANKS].flatMap((rank) => [...SUITS].map((suit) => rank + suit));
    let state = number;
    return [...left].map(() => {
      state = (214013 * state + 2531011) % 2 ** 31;
      const index = (state >> 16) % left.length;
      const face = left[index];
      left[index] = left[left.length - 1];
      left.pop();
      return face;
    });
  },
  plans: PLANS,
};
