/** Playing by mouse, finger or pen. */

import { isBlocked, movableIn } from "../engine/table.js";
import { toast } from "../site/notices.js";
import { t } from "../site/text.js";

/** @import { Board, Box } from "../board/board.js" */
/** @import { Point } from "../board/layout.js" */
/** @import { Card } from "../engine/table.js" */
/** @import { Hand } from "./hand.js" */

/** @typedef {{ pile: string, cards: Card[], from: Point, isDragged: boolean }} Grip */

const DRAG_AFTER_PX = 6;
/** In card widths: how far from a pile a drop still counts, and how far a tap may slip. */
const REACH = 0.4;

/** @param {Hand} hand */
export function playByPointer(hand) {
  const { board } = hand;
  const { element } = board;
  /** By pointer: a second thumb may tap before the first has lifted. @type {Map<number, Grip>} */
  const grips = new Map();
  let hasJustMoved = false;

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
    if (pile === "s") return event.button === 0 && hand.say("draw");
    if (isBlocked(table, pile)) return toast(t("table.spines_blocked"));
    if (count === 0) return;
    if (event.button === 2) return hand.play(pile, 1, ["f"]);
    grips.set(event.pointerId, { pile, cards: table.piles[pile].slice(-count), from, isDragged: false });
    element.setPointerCapture(event.pointerId);
  };

  element.onpointermove = (event) => {
    const grip = grips.get(event.pointerId);
    if (!grip) return;
    const offset = offsetOf(event, grip);
    grip.isDragged ||=
      Math.hypot(offset.x, offset.y) > DRAG_AFTER_PX && ![...grips.values()].some((each) => each.isDragged);
    if (grip.isDragged) board.hold(grip.cards, offset);
  };

  element.onpointerup = (event) => {
    const grip = grips.get(event.pointerId);
    if (!grip) return;
    const { pile, cards } = grip;
    const [offset, movesBefore] = [offsetOf(event, grip), hand.game.moves];
    const isTap =
      Math.hypot(offset.x, offset.y) <=
      (event.pointerType === "mouse" ? DRAG_AFTER_PX : board.layout.cardWidth * REACH);
    // The table may have changed under the grip, as by an undo from the keyboard.
    if (board.table?.piles[pile].at(-cards.length) === cards[0]) {
      const targets = isTap ? undefined : targetsNear(board, grip, offset);
      if (targets?.length !== 0) hand.play(pile, cards.length, targets);
    }
    hasJustMoved = isTap && event.pointerType === "mouse" && hand.game.moves > movesBefore;
    letGo(event);
  };

  /** @param {PointerEvent} event */
  function letGo(event) {
    if (grips.get(event.pointerId)?.isDragged) board.release();
    grips.delete(event.pointerId);
  }

  element.onpointercancel = letGo;
  element.oncontextmenu = (event) => event.preventDefault();
  element.onmousedown = (event) => {
    // The first click of a double-click has played the card, and the second must not play the one under it.
    if (event.detail % 2 === 0 && hasJustMoved) grips.clear();
    event.preventDefault();
  };
}

/**
 * The places that dropped cards may be meant for, nearest first. Any foundation stands for all of them.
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
  if (distance({ ...corner, width: cardWidth, height: cardHeight }) === 0) return [];
  return [...board.variant.columns, ...(cards.length === 1 ? board.variant.foundations : [])]
    .filter((name) => name !== pile && distanceTo(name) <= cardWidth * (0.5 + REACH))
    .sort((one, other) => distanceTo(one) - distanceTo(other))
    .map((name) => (name[0] === "f" ? "f" : name));
}
