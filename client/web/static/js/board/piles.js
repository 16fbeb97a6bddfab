/** The names and descriptions of piles, in the player's language. */

import { canDraw, hiddenIn, isBlocked } from "../engine/table.js";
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
