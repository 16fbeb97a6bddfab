/** Where a table comes from: a public seed, or the server's view of the deal. */

import { DECK } from "./cards.js";
import { sha256 } from "./sha256.js";
import { pilesOf } from "./variants.js";

/** @import { View } from "../net/wire.d.ts" */
/** @import { Faces, Table } from "./table.js" */
/** @import { Variant } from "./variants.js" */

/** @param {string} variant @param {string} seed */
export const commitmentOf = (variant, seed) => sha256(`commit:${variant}:${seed}`);

/** The number of the deal that a clean seed names, if it names one. @param {Variant} variant @param {string} seed */
export function dealNumber({ numberedDeals: deals }, seed) {
  const digits = deals && seed.startsWith(deals.prefix) ? seed.slice(deals.prefix.length) : "";
  return deals && /^[1-9]\d*$/.test(digits) && Number(digits) <= deals.last ? Number(digits) : null;
}

/**
 * The deal's number that someone has typed, such as "Game #617" or "11 982"; null if the text is an ordinary seed.
 * It may be one that no deal has, as Windows' joke deal -1.
 * @param {string} typed @param {string} prefix That of the variant's numbered seeds.
 */
export function typedNumber(typed, prefix) {
  // This form has plain digits and signs for full-width ones.
  const plain = typed.replace("№", "#").normalize("NFKC").toLowerCase().replace(/\s/g, "");
  const [, label, minus, digits] =
    /^(\p{L}*#|no\.?|deal|game|[a-z]+:)?([-−])?(\d+|\d{1,3}(?:[,.]\d{3})+)$/u.exec(plain) ?? [];
  const isNumber = digits && (!label?.endsWith(":") || (label === prefix && !/^0\d/.test(digits)));
  return isNumber ? Number(digits.replace(/\D/g, "")) * (minus ? -1 : 1) : null;
}

/** @param {Variant} variant @param {string} seed */
const shuffle = (variant, seed) =>
  Array.from({ length: variant.cards }, (_, number) => [sha256(`deal:${seed}:${number}`), DECK[number % 52]])
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([, face]) => face);

/** The table with every card known. @param {Variant} variant @param {string} seed In its clean spelling. */
export function deal(variant, seed) {
  const number = dealNumber(variant, seed);
  const order = (number && variant.family.numberedOrder?.(number)) || shuffle(variant, seed);
  const piles = Object.entries(variant.dealt).map(([pile, places]) => [pile, places.map((place) => order[place])]);
  return dealtFrom(variant, Object.fromEntries(piles), []);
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
    faceDown: variant.faceDown,
    score: variant.points.start,
    recycles: 0,
  };
}
