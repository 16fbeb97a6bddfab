/** One position, and the rules that lead to the next. A move that depends on an unknown face is not legal yet. */

import { DECK, rankOf, runIn, SUITS } from "./cards.js";
import { pilesOf, sourcesOf } from "./variants.js";

/** @import { Variant } from "./variants.js" */

/** @typedef {number} Card */
/** @typedef {(string | null)[]} Faces By card. A game's tables share one, which fills as cards turn up. */
/**
 * @typedef {object} Table
 * @property {Variant} variant
 * @property {Faces} faces
 * @property {Record<string, Card[]>} piles Bottom to top.
 * @property {Record<string, number>} faceDown By column.
 * @property {number} score
 * @property {number} recycles
 */
/** @typedef {{ table: Table, turned: Card[] }} Played */

/** @param {Table} table */
export const onFoundations = (table) =>
  table.variant.foundations.reduce((sum, pile) => sum + table.piles[pile].length, 0);

/** @param {Table} table */
export const isCleared = (table) => onFoundations(table) === table.variant.cards;

/** @param {Table} table @param {string} pile */
export const isBlocked = (table, pile) => table.variant.family.isBlocked(table, pile);

/** How many cards at the bottom of a pile are face down. @param {Table} table @param {string} pile */
export const hiddenIn = (table, pile) => (pile === "s" ? table.piles.s.length : (table.faceDown[pile] ?? 0));

/** @param {Table} table */
export const canDraw = ({ piles, recycles, variant }) =>
  variant.cardsADraw > 0 &&
  (piles.s.length > 0 || (piles.w.length > 0 && recycles < (variant.maxRecycles ?? Infinity)));

/** @param {Table} table */
const isWinCertain = (table) =>
  table.variant.family.isWinCertain?.(table) ??
  (Object.values(table.faceDown).every((count) => count === 0) &&
    table.variant.emptyBeforeAuto.every((pile) => table.piles[pile].length === 0));

/** @param {Table} table */
export const canAuto = (table) => !isCleared(table) && isWinCertain(table);

/** How near the table looks to a certain win: 100 exactly when it is cleared or `auto` is legal. @param {Table} table */
export const percentOf = (table) => (isWinCertain(table) ? 100 : table.variant.family.progress(table));

/** How many of a pile's top cards may be picked up. @param {Table} table @param {string} pile */
export function movableIn(table, pile) {
  if (pile === "s" || pile[0] === "f" || isBlocked(table, pile)) return 0;
  const faceUp = table.piles[pile].length - hiddenIn(table, pile);
  return pile[0] === "t" && table.variant.movesRuns ? runIn(table, pile) : Math.min(faceUp, 1);
}

/** The face of the card so far from a pile's top. @param {Table} table @param {string} pile */
export const faceAt = (table, pile, depth = 1) => table.faces[table.piles[pile].at(-depth) ?? -1] ?? null;

/** @param {Table} table @param {string | null} face */
export function foundationFor(table, face) {
  return table.variant.foundations.find(
    (pile, index) => face && SUITS[index % 4] === face[1] && table.piles[pile].length === rankOf(face),
  );
}

/** The longest run that may go to a column, whatever its cards. @param {Table} table @param {string} column */
export const mostThatMove = (table, column) => table.variant.family.mostThatMove?.(table, column) ?? Infinity;

/**
 * How many of a pile's cards would go on a column, if a run of any length could move.
 * @param {Table} table @param {string} source @param {string} column
 */
export function runThatFits(table, source, column) {
  const { variant } = table;
  if (source === column || !variant.columns.includes(column)) return 0;
  const wanted = table.piles[column].length ? (variant.takes[faceAt(table, column) ?? ""] ?? []) : variant.gapTakes;
  for (let count = movableIn(table, source); count > 0; count--) {
    const face = faceAt(table, source, count);
    if (face && wanted.includes(face)) return count;
  }
  return 0;
}

/** Whether the player chooses how many cards go to this pile. @param {Table} table @param {string} pile */
export const takesACount = ({ variant, piles }, pile) =>
  "mostThatMove" in variant.family && variant.columns.includes(pile) && piles[pile].length === 0;

/**
 * How many cards a play would move; 0 if it is illegal.
 * @param {Table} table @param {string} source @param {string} target A column, a cell or "f".
 * @param {number} count If the move names one.
 */
export function cardsThatFit(table, source, target, count = 0) {
  const { variant, piles } = table;
  if (!sourcesOf(variant).includes(source) || !movableIn(table, source)) return 0;
  if (count && !takesACount(table, target)) return 0;
  if (target === "f") return foundationFor(table, faceAt(table, source)) ? 1 : 0;
  if (variant.cells.includes(target)) return variant.columns.includes(source) && !piles[target].length ? 1 : 0;
  const run = runThatFits(table, source, target);
  const most = Math.min(run, mostThatMove(table, target));
  const moved = count || (takesACount(table, target) ? most : run);
  return moved <= most ? moved : 0;
}

/**
 * A play's piles, and its count or 0. Any other text has no target.
 * @param {string} move @returns {[source: string, target: string, count: number]}
 */
export function readPlay(move) {
  const [, source = move, target = "", count = 0] = /^(\w+)>(\w+)(?::([1-9]\d*))?$/.exec(move) ?? [];
  return [source, target, Number(count)];
}

/** @param {Table} table @param {string} move Not undo or restart. @returns {Played | null} */
export function play(table, move) {
  if (move === "draw") return canDraw(table) ? draw(table) : null;
  if (move === "auto") return canAuto(table) ? { table: finish(table), turned: [] } : null;
  const [source, target, named] = readPlay(move);
  const count = cardsThatFit(table, source, target, named);
  return count ? transfer(table, source, target, count) : null;
}

/** @param {Table} table @returns {Played} */
function draw(table) {
  const { piles, variant } = table;
  if (piles.s.length === 0) {
    const score = Math.max(0, table.score - variant.points.recycle);
    const recycled = { ...piles, s: [...piles.w].reverse(), w: [] };
    return { table: { ...table, piles: recycled, score, recycles: table.recycles + 1 }, turned: [] };
  }
  const turned = piles.s.slice(-variant.cardsADraw).reverse();
  const drawn = { ...piles, s: piles.s.slice(0, -turned.length), w: [...piles.w, ...turned] };
  return { table: { ...table, piles: drawn }, turned };
}

/** @param {Table} table @param {string} source @param {string} target @param {number} count @returns {Played} */
function transfer(table, source, target, count) {
  const { piles, variant } = table;
  const { points } = variant;
  const onto = (target === "f" && foundationFor(table, faceAt(table, source))) || target;
  const left = piles[source].slice(0, -count);
  const turned = left.length === table.faceDown[source] ? left.slice(-1) : [];
  const score =
    table.score +
    (target === "f" ? points.foundation : source === "w" ? points.wasteToTableau : 0) +
    (variant.reserve.includes(source) ? points.leavingReserve : 0) +
    turned.length * points.flip;
  const faceDown = turned.length ? { ...table.faceDown, [source]: left.length - 1 } : table.faceDown;
  const moved = { ...piles, [source]: left, [onto]: [...piles[onto], ...piles[source].slice(-count)] };
  return { table: { ...table, piles: moved, faceDown, score }, turned };
}

/** @param {Table} table @returns {Table} */
function finish(table) {
  const { variant } = table;
  // Cards that were never seen are the missing ones, in an order that no longer matters.
  const missing = DECK.filter((face) => !table.faces.includes(face));
  const faces = table.faces.map((face) => face ?? missing.pop() ?? "AC");
  const loose = pilesOf(variant).filter((pile) => !variant.foundations.includes(pile));
  const cards = loose
    .flatMap((pile) => table.piles[pile])
    .sort((one, other) => rankOf(faces[one]) - rankOf(faces[other]));
  const piles = { ...table.piles, ...Object.fromEntries(loose.map((pile) => [pile, []])) };
  const finished = { ...table, faces, piles, score: table.score + cards.length * variant.points.foundation };
  for (const card of cards) {
    const pile = foundationFor(finished, faces[card]) ?? "f1";
    piles[pile] = [...piles[pile], card];
  }
  return finished;
}
