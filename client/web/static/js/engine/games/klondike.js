/** The rules and the layout of the Klondike family. */

import { isOutgrown } from "../cards.js";
import { ACROSS, DOWN, numberedSlots, span, TALL } from "../plans.js";

/** @import { Family } from "../variants.js" */

/** @type {Family["plans"]} */
const PLANS = [
  {
    width: span(7),
    minHeight: 6.5,
    slots: (floor) => ({
      s: { x: 0, y: 0 },
      w: { x: ACROSS, y: 0, fan: "x" },
      ...numberedSlots("f", 4, (index) => ({ x: (3 + index) * ACROSS, y: 0 })),
      ...numberedSlots("t", 7, (index) => ({ x: index * ACROSS, y: DOWN + 0.14, floor })),
    }),
  },
  {
    width: span(9) + 0.3,
    minHeight: 3 * DOWN + TALL,
    slots: (floor) => ({
      s: { x: 0, y: 0 },
      w: { x: 0, y: DOWN, fan: "y" },
      ...numberedSlots("f", 4, (index) => ({ x: 8 * ACROSS + 0.3, y: index * DOWN })),
      ...numberedSlots("t", 7, (index) => ({ x: (index + 1) * ACROSS + 0.15, y: 0, floor })),
    }),
  },
];

/** @type {Family} */
export const klondike = {
  isBlocked: () => false,
  isSafe(table, pile) {
    // Taking a card out of a stock that is drawn in threes changes which cards later passes show.
    if (pile === "w" && table.variant.cardsADraw > 1) return false;
    // Only an ace goes on a two, and an ace can always go home instead.
    return table.faces[table.piles[pile].at(-1) ?? -1]?.[0] === "2" || isOutgrown(table, pile);
  },
  // Turning up a card counts twice as much as playing one from the stock.
  progress({ variant, piles, faceDown }) {
    const columns = variant.columns.length;
    const atTheDeal = variant.cards - columns + (columns * (columns - 1)) / 2;
    const hidden = Object.values(faceDown).reduce((sum, count) => sum + count, 0);
    const left = 2 * hidden + piles.s.length + piles.w.length;
    return Math.floor((99 * (atTheDeal - left)) / atTheDeal);
  },
  plans: PLANS,
};
