/** Where the piles and their cards go, in pixels, in the room that there is. */

import { DOWN, TALL } from "../engine/plans.js";
import { hiddenIn, isBlocked } from "../engine/table.js";

/** @import { Plan, Point, Slot } from "../engine/plans.js" */
/** @import { Table } from "../engine/table.js" */
/** @import { Variant } from "../engine/variants.js" */

/** @typedef {{ cardWidth: number, cardHeight: number, slots: Record<string, Slot>, isLargePrint?: boolean }} Layout */
/** How the player holds the table. @typedef {{ stock?: string, reach?: string }} Seating */

const WIDEST_PX = 220;
const ROOMY_PX = 64;
/** Once cards are roomy, the usual plan is left only for cards so many times as wide. */
const WORTH_A_CHANGE = 1.15;
/** In card widths: from one card of a fan to the next, and between the lowest piles and the buttons below them. */
const FAN_STEP = 0.48;
const CLEARANCE = 0.25;
/** In card widths: how much of a covered card must show for its index in large print. */
export const LARGE_PRINT_STEP = 0.56;

/**
 * The usual plan, unless another's cards are larger by enough to matter.
 * @param {Variant} variant @param {number} width @param {number} height @param {Seating} seating @returns {Layout}
 */
export function layOut(variant, width, height, { stock, reach } = {}) {
  const fit = (/** @type {Plan} */ plan) => Math.min(width / plan.width, height / plan.minHeight, WIDEST_PX);
  const [usual] = variant.family.plans;
  const [best] = [...variant.family.plans].sort((one, other) => fit(other) - fit(one));
  const plan = fit(usual) >= ROOMY_PX && fit(best) < fit(usual) * WORTH_A_CHANGE ? usual : best;
  const unit = Math.max(Math.floor(fit(plan)), 1);
  const left = (width - plan.width * unit) / 2;
  const planned = reach === "low" && height > width ? lowered(plan, height / unit) : plan.slots(height / unit);
  if (stock === "right") mirror(planned, plan.width, variant);
  const slots = Object.entries(planned).map(([pile, { x, y, floor, ...rest }]) => [
    pile,
    { x: Math.round(left + x * unit), y: Math.round(y * unit), floor: floor && floor * unit, ...rest },
  ]);
  return { cardWidth: unit, cardHeight: Math.floor(unit * TALL), slots: Object.fromEntries(slots) };
}

/**
 * A plan with the piles that head it brought to its foot. The foundations stay, if there is height to spare.
 * @param {Plan} plan @param {number} height
 */
function lowered(plan, height) {
  const isRoomy = height - plan.minHeight >= 2 * DOWN;
  const foot = height - CLEARANCE - TALL;
  const slots = plan.slots(isRoomy ? foot - CLEARANCE : height - CLEARANCE);
  const top = slots.t1.y;
  if (top < TALL) return plan.slots(height);
  const lastRow = Math.max(...Object.values(slots).map(({ y }) => (y < top ? y : 0)));
  for (const [pile, slot] of Object.entries(slots)) {
    if (slot.y < top) {
      if (pile[0] !== "f") slot.y = foot;
      else if (!isRoomy) slot.y += foot - lastRow;
    } else if (!isRoomy) {
      slot.y -= top;
      if (slot.floor) slot.floor -= top;
    }
  }
  return slots;
}

/**
 * Swap left and right. Piles of one kind change sides together, so that they keep their order.
 * @param {Record<string, Slot>} slots @param {number} width @param {Variant} variant
 */
function mirror(slots, width, { cardsADraw }) {
  for (const letter of new Set(Object.keys(slots).map((pile) => pile[0]))) {
    const kind = Object.keys(slots).flatMap((pile) => (pile[0] === letter ? slots[pile] : []));
    const left = Math.min(...kind.map(({ x }) => x));
    const right = Math.max(...kind.map(({ x, fan }) => x + 1 + (fan === "x" ? (cardsADraw - 1) * FAN_STEP : 0)));
    for (const slot of kind) slot.x += width - right - left;
  }
}

/**
 * The top left corner of each card in a pile. A long pile closes up to stay above its floor.
 * @param {Layout} layout @param {Table} table @param {string} pile @param {boolean} showsHidden @returns {Point[]}
 */
export function spread({ slots, cardWidth, cardHeight, isLargePrint }, table, pile, showsHidden) {
  const { x, y, floor, fan, fixed, touchStep = 0.52 } = slots[pile];
  const cards = table.piles[pile];
  if (fan && table.variant.cardsADraw > 1) {
    const first = Math.max(cards.length - table.variant.cardsADraw, 0);
    const offset = (/** @type {number} */ index) => Math.round(Math.max(index - first, 0) * cardWidth * FAN_STEP);
    return cards.map((_, index) => (fan === "x" ? { x: x + offset(index), y } : { x, y: y + offset(index) }));
  }
  if (!floor) return cards.map(() => ({ x, y }));
  const freed = fixed && !isBlocked(table, pile) ? fixed.freed : 0;
  const room = floor - y - cardHeight + freed * cardWidth;
  const hidden = showsHidden ? 0 : hiddenIn(table, pile);
  const steps = fixed?.steps ?? Math.max(cards.length - hidden - 1, 0);
  // Small cards mean a touch screen, where more of each card must show for a finger to hit it.
  const usual = fixed?.step ?? (cardWidth < 70 ? touchStep : 0.38);
  const widest = cardWidth * (isLargePrint && !fixed ? Math.max(usual, LARGE_PRINT_STEP) : usual);
  const backStep = Math.max(cardWidth * 0.05, Math.min(cardWidth * 0.16, (room - steps * widest) / (hidden || 1)));
  const faceStep = Math.min(widest, (room - hidden * backStep) / (steps || 1));
  return cards.map((_, index) => ({
    x,
    y: Math.floor(y + Math.min(index, hidden) * backStep + Math.max(index - hidden, 0) * faceStep),
  }));
}
