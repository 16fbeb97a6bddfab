/** @import { View } from "../net/wire.d.ts" */
/** @import { Card, Table } from "./table.js" */
/** @import { Variant } from "./variants.js" */

/**
 * The table that a view shows, with no history. Its cards are those of an earlier table where they can be, so that
 * only the ones that moved are seen to.
 * @param {Variant} variant @param {View} view @param {Table | undefined} earlier @returns {Table}
 */
export function adopt(variant, view, earlier) {
  const spots = Object.entries(view.piles).flatMap(([pile, faces]) =>
    faces.map((face, index) => ({ pile, index, face })),
  );
  const free = new Set(spots.keys());
  const known = earlier?.faces ?? [];
  /** @type {((spot: (typeof spots)[number]) => Card | undefined)[]} */
  const guesses = [
    ({ pile, index }) => earlier?.piles[pile][index],
    ({ face }) => [...free].find((card) => face && known[card] === face),
    () => free.values().next().value,
  ];
  /** @type {Table["piles"]} */
  const piles = Object.fromEntries(Object.keys(view.piles).map((pile) => [pile, []]));
  /** @type {Table["faces"]} */
  const faces = [];
  for (const guess of guesses) {
    for (const spot of spots) {
      const card = spot.index in piles[spot.pile] ? undefined : guess(spot);
      if (card === undefined || !free.delete(card)) continue;
      piles[spot.pile][spot.index] = card;
      faces[card] = spot.face;
    }
  }
  const hidden = variant.columns.map((column) => [column, view.piles[column].filter((face) => !face).length]);
  return { variant, faces, piles, faceDown: Object.fromEntries(hidden), score: view.score, recycles: view.recycles };
}
