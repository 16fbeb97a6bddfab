/** What a family's plans of the table are made of. Plans are measured in card widths. */

/** @typedef {{ x: number, y: number }} Point */
/**
 * Where a pile lies, and how its cards spread.
 * @typedef {object} Slot
 * @property {number} x
 * @property {number} y
 * @property {number} [floor] The pile spreads downwards, as far as this.
 * @property {number} [touchStep] The most that shows of each covered card, where the cards are small.
 * @property {"x" | "y"} [fan] The cards of the last draw spread along this axis.
 * @property {{ steps: number, step: number, freed: number }} [fixed] The pile keeps room for so many steps of at most
 *   this size, however many cards it has. Once it is no longer blocked, it may pass its floor by `freed`.
 * @property {boolean} [liesOnTop] The pile lies across others.
 */
/** @typedef {{ width: number, minHeight: number, slots(height: number): Record<string, Slot> }} Plan */

export const TALL = 1.4;
export const ACROSS = 1.08;
export const DOWN = TALL + 0.08;

/** Slots for piles such as t1 to t7. @param {string} letter @param {number} count @param {(index: number) => Slot} slot */
export const numberedSlots = (letter, count, slot) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${letter}${index + 1}`, slot(index)]));

/** The width of so many piles side by side. @param {number} columns */
export const span = (columns) => (columns - 1) * ACROSS + 1;
