/** Whether play can get any further. It goes only by the cards that the player has seen, so it gives nothing away. */

import { canAuto, canDraw, faceAt, isCleared, play } from "./table.js";
import { sourcesOf } from "./variants.js";

/** @import { Table } from "./table.js" */

/** This bounds the time. A table with more ways to shift its cards about isn't called stuck. */
const MOST_ARRANGEMENTS = 200;
/** Where every card is in view, looking ahead is the game itself, so a longer search would be advice. */
const MOST_IN_AN_OPEN_GAME = 8;

/**
 * True only if no series of moves brings a card home, turns one up, or takes one from the waste or the reserve.
 * @param {Table} table
 */
export function isStuck(table) {
  const { variant, piles } = table;
  const hasUnseenStock = piles.s?.length > 0 && table.recycles === 0;
  if (hasUnseenStock || isCleared(table) || canAuto(table)) return false;
  const shiftable = [...variant.columns, ...variant.cells];
  const sources = sourcesOf(variant).filter((pile) => pile !== "w");
  if (sources.some((pile) => piles[pile].length > 0 && !faceAt(table, pile))) return false;
  const wastes = wastesAhead(table);
  if (wastes.some((waste) => !table.faces[waste[waste.length - 1]])) return false;

  const reached = new Map([[arrangementOf(table), table]]);
  for (const position of reached.values()) {
    if (reached.size > (variant.isOpen ? MOST_IN_AN_OPEN_GAME : MOST_ARRANGEMENTS)) return false;
    for (const target of ["f", ...shiftable]) {
      if (wastes.some((w) => play({ ...position, piles: { ...position.piles, w } }, `w>${target}`))) return false;
      for (const source of sources) {
        for (const move of playsBetween(position, source, target)) {
          const played = play(position, move);
          if (!played) continue;
          if (target === "f" || played.turned.length > 0 || !shiftable.includes(source)) return false;
          const arrangement = arrangementOf(played.table);
          if (!reached.has(arrangement)) reached.set(arrangement, played.table);
        }
      }
    }
  }
  return true;
}

/** Each waste that drawing can bring. After this pass and a whole one, the same come round again. @param {Table} table */
function wastesAhead(table) {
  const wastes = [];
  /** @type {Table | undefined} */
  let drawn = table;
  while (drawn && drawn.recycles <= table.recycles + 1) {
    if (drawn.piles.w?.length > 0) wastes.push(drawn.piles.w);
    drawn = canDraw(drawn) ? play(drawn, "draw")?.table : undefined;
  }
  return wastes;
}

/** Any part of a run may go to an empty column. @param {Table} table @param {string} source @param {string} target */
function playsBetween({ piles }, source, target) {
  const counts = piles[target]?.length === 0 ? piles[source].map((_, index) => `:${index + 1}`) : [];
  return ["", ...counts].map((count) => `${source}>${target}${count}`);
}

/** The order of the columns, or of the cells, makes no difference. @param {Table} table */
const arrangementOf = ({ variant, piles }) =>
  [variant.columns, variant.cells]
    .map((names) =>
      names
        .map((pile) => piles[pile].join())
        .sort()
        .join(" "),
    )
    .join("/");
