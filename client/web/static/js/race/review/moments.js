/** Moments of a game that are worth a second look. */

import { canAuto, canDraw, onFoundations, percentOf, play } from "../../engine/table.js";
import { sourcesOf } from "../../engine/variants.js";

/** @import { Table } from "../../engine/table.js" */
/** @import { Spending } from "./spending.js" */

/**
 * The move that was there to be made after so many moves, judged by what the seat could see; null if none helps.
 * A move that gains comes first, and the seat's own before another, unless it was taken back.
 * @param {Spending} spending @param {number} count
 */
export function moveToMake({ recording, uses }, count) {
  const { table } = recording.positions[count];
  if (canAuto(table)) return "auto";
  const own = uses[count] === "play" ? recording.seat.moves[count][1] : null;
  if (own && gainOf(table, own) > 0) return own;
  // A cell takes any card, so that a move there uncovers one is no reason to make it.
  const [best] = sourcesOf(table.variant)
    .flatMap((source) => ["f", ...table.variant.columns].map((target) => `${source}>${target}`))
    .filter((move) => gainOf(table, move) > 0)
    .sort((one, other) => gainOf(table, other) - gainOf(table, one));
  return best ?? own ?? (uses[count] !== "idle" && canDraw(table) ? "draw" : null);
}

/** An illegal move gains nothing. @param {Table} table @param {string} move */
function gainOf(table, move) {
  const after = play(table, move)?.table ?? table;
  return percentOf(after) - percentOf(table) + onFoundations(after) - onFoundations(table);
}

/** The cards that a move takes from its pile, bottom first. @param {Table} table @param {string} move */
export function cardsMoved(table, move) {
  const [source] = move.split(">");
  return table.piles[source]?.slice(play(table, move)?.table.piles[source].length) ?? [];
}

/**
 * The last position that two lines shared, so that the same moves in another order are no parting. Gives the index of
 * each seat's next move from there, or null if one line went no further. Lines that have won are bound to meet.
 * @param {Spending} own @param {Spending} rival
 */
export function partingOf(own, rival) {
  const [ours, theirs] = [own, rival].map(({ recording, line }) =>
    [0, ...line.map((index) => index + 1)]
      .map((count) => recording.positions[count].table)
      .filter((table) => percentOf(table) < 100)
      .map(({ piles, faces }) => JSON.stringify(Object.values(piles).map((cards) => cards.map((card) => faces[card])))),
  );
  const known = new Set(ours);
  const shared = theirs.findLastIndex((position) => known.has(position));
  const [index, rivalIndex] = [own.line[ours.lastIndexOf(theirs[shared])], rival.line[shared]];
  if (index === undefined || rivalIndex === undefined) return null;
  const isSame = own.recording.seat.moves[index][1] === rival.recording.seat.moves[rivalIndex][1];
  return isSame ? null : { index, rivalIndex };
}
