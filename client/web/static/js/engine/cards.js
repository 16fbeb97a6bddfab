/** A face is a rank and a suit, such as "TS". */

export const RANKS = "A23456789TJQK";
export const SUITS = "CDHS";
export const KING = 12;
export const DECK = [...SUITS].flatMap((suit) => [...RANKS].map((rank) => rank + suit));

/** From 0 for an ace. @param {string} face */
export const rankOf = (face) => RANKS.indexOf(face[0]);

/** @param {string} face */
export const isRed = (face) => face[1] === "D" || face[1] === "H";
