/** Playing by mouse, finger or pen. */

import { faceAt, foundationFor, hiddenIn, movableIn } from "../engine/table.js";
import { cardsSent } from "./choices.js";
import { whyNotLifted, whyNotPlayed } from "./refusals.js";

/** @import { Board, Box } from "../board/board.js" */
/** @import { Point } from "../engine/plans.js" */
/** @import { Card } from "../engine/table.js" */
/** @import { Hand } from "./hand.js" */

/** @typedef {{ pile: string, cards: Card[], from: Point, at: number, farthest: number, isDragged: boolean }} Grip */

const DRAG_AFTER_PX = 6;
/** In card widths: how far from a pile a drop still counts, and how far a tap may slip. */
const REACH = 0.4;
/** A time too short for a drag, or for a look at the card that a tap has uncovered. */
const INSTANT_MS = 250;

/** @param {Hand} hand */
export function playByPointer(hand) {
  const { board } = hand;
  const { element } = board;
  /** By pointer: a second thumb may tap before the first has lifted. @type {Map<number, Grip>} */
  const grips = new Map();
  /** The last gesture, if it was a tap that made a move. @type {{ pile: string, at: number, by: string } | null} */
  let lastTap = null;

  /** @param {MouseEvent} event @returns {Point} */
  function pointOf(event) {
    const { left, top } = element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  /** @param {MouseEvent} event @param {Grip} grip @returns {Point} */
  function offsetOf(event, grip) {
    const { x, y } = pointOf(event);
    return { x: x - grip.from.x, y: y - grip.from.y };
  }

  element.onpointerdown = (event) => {
    const from = pointOf(event);
    const [found, table] = [board.find(from), board.table];
    if (!found || !table || !hand.game.isPlaying || event.button === 1) return;
    const { pile, index } = found;
    const count = Math.min(table.piles[pile].length - index, movableIn(table, pile));
    if (pile !== lastTap?.pile) lastTap = null;
    if (pile === "s") return event.button === 0 && hand.say("draw");
    const pressed = table.piles[pile].slice(index);
    // A double tap's second half may land where its card lay.
    if (pressed.length === 0 || hand.hasMissed(pile)) return;
    const refuse = () => hand.refuse(whyNotLifted(table, pile, pressed.length), pressed.slice(0, 1));
    if (count === 0 || index < hiddenIn(table, pile)) return refuse();
    const cards = table.piles[pile].slice(-count);
    // A press may miss by one card. A press further up is on one that can't move.
    if (pile !== "w" && index < table.piles[pile].length - count - 1) return refuse();
    if (event.button === 2)
      return count > 1 && !table.variant.allowsUndo
        ? hand.refuse(whyNotPlayed(table, pile, count, ["f"]), cards)
        : hand.play(pile, 1, ["f"]);
    hand.hold(event.pointerId, pile);
    grips.set(event.pointerId, { pile, cards, from, at: event.timeStamp, farthest: 0, isDragged: false });
    element.setPointerCapture(event.pointerId);
  };

  element.onpointermove = (event) => {
    const grip = grips.get(event.pointerId);
    if (!grip) return;
    const offset = offsetOf(event, grip);
    grip.farthest = Math.max(grip.farthest, Math.hypot(offset.x, offset.y));
    grip.isDragged ||= grip.farthest > DRAG_AFTER_PX && ![...grips.values()].some((each) => each.isDragged);
    if (!grip.isDragged) return;
    board.hold(grip.cards, offset);
    board.mark("aimed-at", [], landingOf(board, grip, offset));
  };

  element.onpointerup = (event) => {
    const grip = grips.get(event.pointerId);
    if (!grip) return letGo(event);
    const { pile, cards } = grip;
    const [offset, movesBefore] = [offsetOf(event, grip), hand.game.moves];
    const isMouse = event.pointerType === "mouse";
    const maySlip = !isMouse || event.timeStamp - grip.at < INSTANT_MS;
    const isTap =
      Math.max(grip.farthest, Math.hypot(offset.x, offset.y)) <=
      (maySlip ? board.layout.cardWidth * REACH : DRAG_AFTER_PX);
    // Some players double-tap from habit, and others tap fast to send cards home. To suit both, a quick second tap
    // plays only to a foundation.
    const isSecondTap = !isMouse && lastTap !== null && grip.at - lastTap.at < INSTANT_MS;
    // The table may have changed under the grip, as by an undo from the keyboard.
    if (board.table?.piles[pile].at(-cards.length) === cards[0]) {
      const targets = !isTap ? targetsNear(board, grip, offset) : isSecondTap ? ["f"] : undefined;
      if (targets?.length !== 0) hand.play(pile, isTap && isSecondTap ? 1 : cards.length, targets);
      else refuseDrop(grip, pointOf(event));
    }
    lastTap = isTap && hand.game.moves > movesBefore ? { pile, at: event.timeStamp, by: event.pointerType } : null;
    letGo(event);
  };

  /** Cards that are let go over the bare felt, or over their own pile, were only put back. @param {Grip} grip @param {Point} point */
  function refuseDrop({ pile, cards }, point) {
    const onto = board.find(point)?.pile;
    if (
      board.table &&
      onto &&
      onto !== pile &&
      !cardsSent(board.table, pile, onto[0] === "f" ? "f" : onto, cards.length)
    )
      hand.refuse(whyNotPlayed(board.table, pile, cards.length, [onto]), cards);
  }

  /** @param {PointerEvent} event */
  function letGo(event) {
    if (grips.get(event.pointerId)?.isDragged) {
      board.release();
      board.mark("aimed-at");
    }
    grips.delete(event.pointerId);
    hand.hold(event.pointerId, null);
  }

  element.onpointercancel = letGo;
  element.oncontextmenu = (event) => event.preventDefault();
  element.onmousedown = (event) => {
    // The first click of a double-click has played the card, and the second must not play the one under it.
    if (event.detail % 2 === 0 && lastTap?.by === "mouse") grips.clear();
    event.preventDefault();
  };
}

/** The pile, if any, that would take the cards if they were dropped now. @param {Board} board @param {Grip} grip @param {Point} offset */
function landingOf(board, grip, offset) {
  const { table } = board;
  if (table?.piles[grip.pile].at(-grip.cards.length) !== grip.cards[0]) return [];
  const target = targetsNear(board, grip, offset).find((each) => cardsSent(table, grip.pile, each, grip.cards.length));
  const pile = target === "f" ? foundationFor(table, faceAt(table, grip.pile)) : target;
  return pile ? [pile] : [];
}

/**
 * The places that dropped cards may be meant for, nearest first. Any foundation stands for all of them, and so
 * does any cell.
 * @param {Board} board @param {Grip} grip @param {Point} offset
 */
function targetsNear(board, { pile, cards }, offset) {
  const { cardWidth, cardHeight, slots } = board.layout;
  const corner = board.placesIn(pile).at(-cards.length) ?? slots[pile];
  const centre = { x: corner.x + offset.x + cardWidth / 2, y: corner.y + offset.y + cardHeight / 2 };
  const distance = (/** @type {Box} */ box) =>
    Math.hypot(
      Math.max(box.x - centre.x, centre.x - box.x - box.width, 0),
      Math.max(box.y - centre.y, centre.y - box.y - box.height, 0),
    );
  const distanceTo = (/** @type {string} */ name) => {
    const { floor, y } = slots[name];
    return distance({ ...board.boxOf(name), ...(floor && { height: floor - y }) });
  };
  if (distanceTo(pile) === 0) return [];
  const { columns, foundations, cells } = board.variant;
  return [...columns, ...(cards.length === 1 ? [...foundations, ...cells] : [])]
    .filter((name) => name !== pile && distanceTo(name) <= cardWidth * (0.5 + REACH))
    .sort((one, other) => distanceTo(one) - distanceTo(other))
    .flatMap((name) => (name[0] === "f" ? "f" : cells.includes(name) ? [name, ...cells] : name));
}
