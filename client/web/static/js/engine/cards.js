/** A face is a rank and a suit, such as "TS". */

/** @import { Table } from "./table.js" */

export const RANKS = "A23456789TJQK";
export const SUITS = "CDHS";
export const DECK = [...SUITS].flatMap((suit) => [...RANKS].map((rank) => rank + suit));

/** A face's rank, counted from 0 for an ace. @param {string} face */
export const rankOf = (face) => RANKS.indexOf(face[0]);

/**
 * Whether every card that could be built on a pile's top card is on the foundations already, from every deck.
 * @param {Table} table @param {string} pile
 */
export const isOutgrown = ({ variant, piles, faces }, pile) =>
  (variant.takes[faces[piles[pile].at(-1) ?? -1] ?? ""] ?? []).every((lower) =>
    variant.foundations.every((home, index) => SUITS[index % 4] !== lower[1] || piles[home].length > rankOf(lower)),
  );

/** How many cards on top of a pile are face up and built on one another. @param {Table} table @param {string} pile */
export function runIn({ variant, piles, faces, faceDown }, pile) {
  const run = piles[pile].slice(faceDown[pile]).map((card) => faces[card] ?? "");
  const start = run.findLastIndex((face, index) => !variant.takes[run[index - 1]]?.includes(face));
  return run.length - Math.max(start, 0);
}
