/** The rules and the layout of the Backbone family. */

import { isOutgrown } from "../cards.js";
import { ACROSS, DOWN, numberedSlots, span, TALL } from "../plans.js";

/** @import { Family } from "../variants.js" */

const COCCYX_JUT = 0.62;
const SPINE = { steps: 10, step: 0.44, freed: COCCYX_JUT };
/** An upright screen has the height to show a whole index in large print. */
const TALL_STEP = 0.56;

/** The coccyx lies across the ends of both spines. @param {number} x @param {number} y @param {number} height */
function backboneAt(x, y, height, step = SPINE.step) {
  const fixed = { ...SPINE, step };
  const floor = Math.min(height - COCCYX_JUT, y + TALL + SPINE.steps * step);
  return {
    b1: { x, y, floor, fixed },
    b2: { x: x + 1.02, y, floor, fixed },
    c: { x: x + 0.51, y: floor + COCCYX_JUT - TALL, liesOnTop: true },
  };
}

/** @type {Family["plans"]} */
const PLANS = [
  {
    width: span(10) + 0.3,
    minHeight: 6.6,
    slots: (floor) => ({
      s: { x: 0, y: 0 },
      w: { x: ACROSS, y: 0 },
      ...numberedSlots("f", 8, (index) => ({ x: (2 + index) * ACROSS + 0.3, y: 0 })),
      ...numberedSlots("t", 8, (index) => ({
        x: index * ACROSS + (index < 4 ? 0 : 2 * ACROSS + 0.3),
        y: DOWN + 0.1,
        floor,
      })),
      ...backboneAt(4 * ACROSS + 0.18, DOWN + 0.1, floor),
    }),
  },
  {
    width: span(6) + 0.2,
    minHeight: 10.6,
    slots(height) {
      const top = 2 * DOWN + 0.12;
      const half = (height - top) / 2;
      return {
        s: { x: 0, y: DOWN / 2 },
        w: { x: ACROSS, y: DOWN / 2 },
        ...numberedSlots("f", 8, (index) => ({ x: (2 + (index % 4)) * ACROSS + 0.2, y: index < 4 ? 0 : DOWN })),
        ...numberedSlots("t", 8, (index) => {
          const y = top + (index % 4 < 2 ? 0 : half + 0.05);
          return { x: (index % 2) * ACROSS + (index < 4 ? 0 : 4 * ACROSS + 0.2), y, floor: y + half - 0.05 };
        }),
        ...backboneAt(2 * ACROSS + 0.13, top, height, TALL_STEP),
      };
    },
  },
  // This fills a tablet: the foundations run down both sides, and the stock lies above the spines.
  {
    width: span(8) + 0.2,
    minHeight: 8,
    slots(height) {
      const half = height / 2;
      return {
        s: { x: 3 * ACROSS + 0.1, y: 0 },
        w: { x: 4 * ACROSS + 0.1, y: 0 },
        ...numberedSlots("f", 8, (index) => ({ x: index < 4 ? 0 : 7 * ACROSS + 0.2, y: (index % 4) * DOWN })),
        ...numberedSlots("t", 8, (index) => {
          const y = index % 4 < 2 ? 0 : half + 0.05;
          return { x: ((index % 2) + (index < 4 ? 1 : 5)) * ACROSS + 0.1, y, floor: y + half - 0.05 };
        }),
        ...backboneAt(3 * ACROSS + 0.13, DOWN + 0.1, height, TALL_STEP),
      };
    },
  },
];

/** @type {Family} */
export const backbone = {
  isBlocked: (table, pile) => pile[0] === "b" && table.piles.c.length > 0,
  // Both lower cards of the suit must be home, even for a two: otherwise it may take the place that its twin needs.
  isSafe: isOutgrown,
  // This is the share of the stock, the spines and the coccyx that has been played.
  progress({ variant, piles }) {
    const atTheDeal = variant.cards - variant.columns.length;
    const left = ["s", "w", ...variant.reserve].reduce((sum, pile) => sum + piles[pile].length, 0);
    return Math.floor((99 * (atTheDeal - left)) / atTheDeal);
  },
  plans: PLANS,
};
