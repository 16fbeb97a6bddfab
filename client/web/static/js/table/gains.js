/** What a hinted move is good for, judged by what the player can see. */

import { cardsThatFit, isBlocked, readPlay } from "../engine/table.js";
import { t } from "../site/text.js";

/** @param {import("../engine/table.js").Table} table @param {string} move A draw or a play. */
export function gainOf(table, move) {
  const { variant, piles, faceDown } = table;
  if (move === "draw") return t(piles.s.length ? "gain.draw" : "gain.recycle");
  const [source, target, count] = readPlay(move);
  const left = piles[source].slice(0, -cardsThatFit(table, source, target, count));
  const after = { ...table, piles: { ...piles, [source]: left } };
  if (left.length && left.length === faceDown[source]) return t("gain.turns_up");
  if (variant.reserve.some((pile) => isBlocked(table, pile) && !isBlocked(after, pile))) return t("gain.unblocks");
  if (target === "f") return t("gain.home");
  if (source === "w") return t("gain.from_waste");
  if (variant.cells.includes(source)) return t("gain.frees_cell");
  if (variant.reserve.includes(source)) return t("gain.from_reserve");
  if (left.length === 0) return t("gain.empties");
  return t(cardsThatFit(after, source, "f") ? "gain.uncovers" : "gain.prepares");
}
