/** Where a table comes from: a public seed, or the server's view of the deal. */

import { DECK } from "./cards.js";
import { sha256 } from "./sha256.js";
import { pilesOf } from "./variants.js";

/** @import { View } from "../net/protocol.js" */
/** @import { Faces, Table } from "./table.js" */
/** @import { Variant } from "./variants.js" */

/** @param {string} variant @param {string} seed */
export const commitmentOf = (variant, seed) => sha256(`commit:${variant}:${seed}`);

/** The table with every card known. @param {Variant} variant @param {string} seed In its clean spelling. */
export function deal(variant, seed) {
  const order = Array.from({ length: variant.cards }, (_, number) => [
    sha256(`deal:${seed}:${number}`),
    DECK[number % 52],
  ])
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([, face]) => face);
  return dealtFrom(variant, variant.layOut(order), []);
}

/**
 * A card is numbered by its place in the deal, so it is the same card after a reconnect.
 * @param {Variant} variant
 * @param {View["piles"]} dealt
 * @param {Faces} faces What is known already. It is added to.
 * @returns {Table}
 */
export function dealtFrom(variant, dealt, faces) {
  let next = 0;
  const number = (/** @type {string | null} */ face) => {
    faces[next] = face ?? faces[next] ?? null;
    return next++;
  };
  return {
    variant,
    faces,
    piles: Object.fromEntries(pilesOf(variant).map((pile) => [pile, (dealt[pile] ?? []).map(number)])),
    faceDown: Object.fromEntries(variant.columns.map((column, index) => [column, variant.isKlondike ? index : 0])),
    score: variant.points.start,
    recycles: 0,
  };
}
