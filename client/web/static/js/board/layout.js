/** Where the piles and their cards go in the room that there is. Plans are measured in card widths. */

import { hiddenIn, isBlocked } from "../engine/table.js";

/** @import { Table } from "../engine/table.js" */
/** @import { Variant } from "../engine/variants.js" */

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {Point & { floor?: number, fan?: "x" | "y" }} Slot A pile with a floor spreads down, as far as that. */
/** @typedef {{ width: number, minHeight: number, slots(height: number): Record<string, Slot> }} Plan */
/** @typedef {{ cardWidth: number, cardHeight: number, slots: Record<string, Slot> }} Layout */

const TALL = 1.4;
const ACROSS = 1.08;
const DOWN = TALL + 0.08;
const WIDEST_PX = 132;
const ROOMY_PX = 64;
const SPINE_STEPS = 10;
const COCCYX_JUT = 0.62;

/** @param {string} letter @param {number} count @param {(index: number) => Slot} slot */
const each = (letter, count, slot) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${letter}${index + 1}`, slot(index)]));

/** @param {number} columns */
const span = (columns) => (columns - 1) * ACROSS + 1;

/** The coccyx lies across the ends of both spines. @param {number} x @param {number} y @param {number} height */
function backboneAt(x, y, height) {
  const floor = Math.min(height - COCCYX_JUT, y + TALL + SPINE_STEPS * 0.44);
  return { b1: { x, y, floor }, b2: { x: x + 1.02, y, floor }, c: { x: x + 0.51, y: floor + COCCYX_JUT - TALL } };
}

/** @type {Plan[]} */
const KLONDIKE_PLANS = [
  {
    width: span(7),
    minHeight: 6.5,
    slots: (floor) => ({
      s: { x: 0, y: 0 },
      w: { x: ACROSS, y: 0, fan: "x" },
      ...each("f", 4, (index) => ({ x: (3 + index) * ACROSS, y: 0 })),
      ...each("t", 7, (index) => ({ x: index * ACROSS, y: DOWN + 0.14, floor })),
    }),
  },
  {
    width: span(9) + 0.3,
    minHeight: 3 * DOWN + TALL,
    slots: (floor) => ({
      s: { x: 0, y: 0 },
      w: { x: 0, y: DOWN, fan: "y" },
      ...each("f", 4, (index) => ({ x: 8 * ACROSS + 0.3, y: index * DOWN })),
      ...each("t", 7, (index) => ({ x: (index + 1) * ACROSS + 0.15, y: 0, floor })),
    }),
  },
];

/** @type {Plan[]} */
const BACKBONE_PLANS = [
  {
    width: span(10) + 0.3,
    minHeight: 6.6,
    slots: (floor) => ({
      s: { x: 0, y: 0 },
      w: { x: ACROSS, y: 0 },
      ...each("f", 8, (index) => ({ x: (2 + index) * ACROSS + 0.3, y: 0 })),
      ...each("t", 8, (index) => ({ x: index * ACROSS + (index < 4 ? 0 : 2 * ACROSS + 0.3), y: DOWN + 0.1, floor })),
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
        ...each("f", 8, (index) => ({ x: (2 + (index % 4)) * ACROSS + 0.2, y: index < 4 ? 0 : DOWN })),
        ...each("t", 8, (index) => {
          const y = top + (index % 4 < 2 ? 0 : half + 0.05);
          return { x: (index % 2) * ACROSS + (index < 4 ? 0 : 4 * ACROSS + 0.2), y, floor: y + half - 0.05 };
        }),
        ...backboneAt(2 * ACROSS + 0.13, top, height),
      };
    },
  },
];

/** The usual plan, unless its cards would be small and the other's are larger. @param {Variant} variant @param {number} width @param {number} height @returns {Layout} */
export function layOut(variant, width, height) {
  const fit = (/** @type {Plan} */ plan) => Math.min(width / plan.width, height / plan.minHeight, WIDEST_PX);
  const [usual, other] = variant.isKlondike ? KLONDIKE_PLANS : BACKBONE_PLANS;
  const plan = fit(usual) >= Math.min(fit(other), ROOMY_PX) ? usual : other;
  const unit = Math.max(Math.floor(fit(plan)), 1);
  const left = (width - plan.width * unit) / 2;
  const slots = Object.entries(plan.slots(height / unit)).map(([pile, { x, y, floor, fan }]) => [
    pile,
    { x: Math.round(left + x * unit), y: Math.round(y * unit), floor: floor && floor * unit, fan },
  ]);
  return { cardWidth: unit, cardHeight: Math.floor(unit * TALL), slots: Object.fromEntries(slots) };
}

/**
 * The top left corner of each card in a pile. A long pile closes up to stay above its floor.
 * @param {Layout} layout @param {Table} table @param {string} pile @param {boolean} showsHidden @returns {Point[]}
 */
export function spread({ slots, cardWidth, cardHeight }, table, pile, showsHidden) {
  const { x, y, floor, fan } = slots[pile];
  const cards = table.piles[pile];
  if (fan && table.variant.cardsADraw > 1) {
    const first = Math.max(cards.length - table.variant.cardsADraw, 0);
    const offset = (/** @type {number} */ index) => Math.round(Math.max(index - first, 0) * cardWidth * 0.48);
    return cards.map((_, index) => (fan === "x" ? { x: x + offset(index), y } : { x, y: y + offset(index) }));
  }
  if (!floor) return cards.map(() => ({ x, y }));
  const isFreed = pile[0] === "b" && !isBlocked(table, pile);
  const room = floor - y - cardHeight + (isFreed ? COCCYX_JUT * cardWidth : 0);
  const hidden = showsHidden ? 0 : hiddenIn(table, pile);
  const steps = pile[0] === "b" ? SPINE_STEPS : Math.max(cards.length - hidden - 1, 0);
  // Small cards are for fingers, which need more of each to aim at.
  const widest = cardWidth * (pile[0] === "b" ? 0.44 : cardWidth < 70 ? 0.52 : 0.38);
  const backStep = Math.max(cardWidth * 0.05, Math.min(cardWidth * 0.16, (room - steps * widest) / (hidden || 1)));
  const faceStep = Math.min(widest, (room - hidden * backStep) / (steps || 1));
  return cards.map((_, index) => ({
    x,
    y: Math.floor(y + Math.min(index, hidden) * backStep + Math.max(index - hidden, 0) * faceStep),
  }));
}
