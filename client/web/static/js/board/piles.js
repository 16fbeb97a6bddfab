/** The names and descriptions of piles, in the player's language. */

import { canDraw, cardsThatFit, faceAt, hiddenIn, isBlocked, readPlay } from "../engine/table.js";
import { pilesOf } from "../engine/variants.js";
import { t } from "../site/text.js";
import { cardName } from "./card.js";

/** @import { Table } from "../engine/table.js" */

/** @param {string} pile */
export const pileName = (pile) =>
  /^[tfe]\d/.test(pile) ? t(`pile.${pile[0]}_numbered`, { n: pile[1] }) : t(`pile.${pile}`);

/** What a screen reader says for a pile. @param {Table} table @param {string} pile */
export function describePile(table, pile) {
  const cards = table.piles[pile];
  const hidden = hiddenIn(table, pile);
  const shown = pile === "w" ? table.variant.cardsADraw : pile[0] === "f" ? 1 : cards.length;
  const faces = cards.slice(Math.max(hidden, cards.length - shown)).map((card) => table.faces[card]);
  const parts = [
    isBlocked(table, pile) && t("pile.blocked"),
    hidden > 0 && t("pile.face_down", { n: hidden }),
    ...faces.map((face) => face && cardName(face)),
    cards.length === 0 && t(pile === "s" && canDraw(table) ? "pile.recycle" : "pile.empty"),
  ];
  return `${pileName(pile)}: ${parts.filter(Boolean).join(", ")}`;
}

/** The columns come first, since play starts there. Empty foundations are left out. @param {Table} table */
export function describeTable(table) {
  const { columns, foundations } = table.variant;
  const others = pilesOf(table.variant).filter((pile) => !columns.includes(pile) && !foundations.includes(pile));
  const begun = foundations.filter((pile) => table.piles[pile].length);
  return [...columns, ...others, ...begun].map((pile) => `${describePile(table, pile)}.`).join(" ");
}

/** @param {Table} table The one that it is made on. @param {string} move */
export function describeMove(table, move) {
  const [source, target, count] = readPlay(move);
  if (!target) return t(move === "draw" && table.piles.s.length === 0 ? "table.recycle" : `table.${move}`);
  const face = faceAt(table, source, cardsThatFit(table, source, target, count));
  return t("table.card_to", { card: face ? cardName(face) : pileName(source), pile: pileName(target) });
}
