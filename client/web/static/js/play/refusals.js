/** Why a move can't be made, in the player's words. */

import { cardName } from "../board/card.js";
import { RANKS, rankOf, SUITS } from "../engine/cards.js";
import { faceAt, hiddenIn, isBlocked, mostThatMove, movableIn } from "../engine/table.js";
import { language, t } from "../site/text.js";
import { cardsSent, outOfReach } from "./choices.js";

/** @import { Table } from "../engine/table.js" */

/** @param {string[]} faces */
const anyOf = (faces) => new Intl.ListFormat(language, { type: "disjunction" }).format(faces.map(cardName));

/** For a move that is a word. @param {Table} table @param {string} move */
export function whyNotNow({ piles, variant }, move) {
  if (move === "draw") return t(piles.w?.length ? "refusal.no_passes" : "refusal.no_stock");
  if (move === "auto") return t("refusal.not_certain");
  if (move === "redo") return t("table.cannot_move");
  return t(variant.allowsUndo ? "refusal.at_the_deal" : "refusal.no_undo");
}

/** Why so many of a pile's top cards can't be picked up; null if they can. @param {Table} table @param {string} pile */
export function whyNotLifted(table, pile, count = 1) {
  const { length } = table.piles[pile];
  if (count <= movableIn(table, pile)) return null;
  if (length === 0) return t("refusal.empty");
  if (pile[0] === "f") return t("refusal.home");
  if (isBlocked(table, pile)) return t("table.spines_blocked");
  if (length - count < hiddenIn(table, pile)) return t("refusal.face_down");
  return t(pile[0] === "t" && table.variant.movesRuns ? "refusal.no_run" : "refusal.covered");
}

/**
 * Why none of these targets takes the cards, or with none given, why a tap finds them no place.
 * @param {Table} table @param {string} source @param {number} count Or 0, if the player chose only the pile.
 * @param {string[]} [targets] The likeliest first.
 */
export function whyNotPlayed(table, source, count, targets) {
  const { columns, cells } = table.variant;
  const unlifted = whyNotLifted(table, source);
  if (unlifted) return unlifted;
  const crowded = outOfReach(table, source, count, targets ?? columns);
  if (crowded) return t("table.run_too_long", { n: mostThatMove(table, crowded) });
  if (!targets) return whyNowhere(table, source, count);
  const [target] = targets;
  if (columns.includes(target)) return whyNotOnColumn(table, target);
  if (target[0] !== "f" && !cells.includes(target)) return t("refusal.closed");
  if (count > 1) return t("refusal.one_card");
  if (target[0] === "f") return whyNotHome(table, faceAt(table, source) ?? "");
  if (cells.includes(source)) return t("refusal.in_a_cell");
  return t(cells.every((cell) => table.piles[cell].length) ? "refusal.cells_taken" : "refusal.cell_taken");
}

/** @param {Table} table @param {string} column */
function whyNotOnColumn(table, column) {
  const top = faceAt(table, column);
  if (!top) return t(table.piles[column].length ? "table.wait_for_card" : "refusal.king_only");
  const wanted = table.variant.takes[top] ?? [];
  if (wanted.length === 0) return t("refusal.on_an_ace");
  return t(wanted[0][1] === top[1] ? "refusal.suit" : "refusal.colours", { cards: anyOf(wanted) });
}

/** With two decks, the foundation that is nearer to the card is meant. @param {Table} table @param {string} face */
function whyNotHome({ variant, piles }, face) {
  const heights = variant.foundations.flatMap((pile, index) =>
    SUITS[index % 4] === face[1] && piles[pile].length < rankOf(face) ? piles[pile].length : [],
  );
  const height = Math.max(0, ...heights);
  return height ? t("refusal.home_next", { card: cardName(RANKS[height] + face[1]) }) : t("refusal.ace_first");
}

/** @param {Table} table @param {string} source @param {number} count */
function whyNowhere(table, source, count) {
  const { columns, takes } = table.variant;
  const isWhole = (/** @type {string} */ column) =>
    !table.piles[column].length && cardsSent(table, source, column, count) === table.piles[source].length;
  if (columns.some(isWhole)) return t("refusal.whole_column");
  const face = faceAt(table, source, Math.min(count || Infinity, movableIn(table, source))) ?? "";
  const hosts = Object.keys(takes).filter((host) => takes[host].includes(face));
  return t(hosts.length ? "refusal.no_place" : "refusal.no_gap", { card: cardName(face), cards: anyOf(hosts) }).replace(
    /^./,
    (first) => first.toUpperCase(),
  );
}
