/** Playing by keyboard, or through a screen reader: choose a pile, then where its cards go. */

import { describePile, pileName } from "../board/piles.js";
import { movableIn } from "../engine/table.js";
import { t } from "../site/text.js";
import { announce } from "../site/ui/dialogs.js";
import { keyOf } from "../site/ui/keys.js";
import { whyNotLifted } from "./refusals.js";

/** @import { Board } from "../board/board.js" */
/** @import { Hand } from "./hand.js" */

/** @type {Record<string, string>} */
const SHARED_KEYS = { KeyD: "s", KeyW: "w" };
/** @type {Record<string, [x: number, y: number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** These change how many of a run's cards are chosen. @type {Record<string, number>} */
const RECOUNTS = { Minus: -1, NumpadSubtract: -1, Equal: 1, NumpadAdd: 1 };
const UNDOING = ["KeyU", "KeyZ"];

/**
 * @param {Hand} hand @param {Record<string, () => unknown>} shortcuts By the key's code.
 * @param {Record<string, () => unknown>} readings Likewise, but these leave the chosen cards in hand.
 */
export function playByKeyboard(hand, shortcuts, readings) {
  const { board } = hand;
  const { cells, family, keys } = board.variant;
  const pileKeys = { ...SHARED_KEYS, ...keys };
  let cursor = Object.keys(board.slots)[0];
  /** @type {string | null} */
  let chosen = null;
  /** How many of its cards, once the player has said. */
  let count = 0;
  /** Whether the next pile's key only reads it. */
  let isAsking = false;

  /** @param {string | null} pile */
  function pickUp(pile) {
    chosen = pile;
    hand.hold("keys", pile);
    count = 0;
    const { table } = board;
    board.mark("chosen", pile && table ? table.piles[pile].slice(-movableIn(table, pile)) : []);
    if (pile) announce(t("table.picked_up", { pile: pileName(pile) }));
  }

  /** @param {string} pile @param {number} change */
  function recount(pile, change) {
    if (!board.table) return;
    const run = movableIn(board.table, pile);
    count = Math.min(Math.max((count || run) + change, 1), run);
    board.mark("chosen", board.table.piles[pile].slice(-count));
    announce(t("table.cards_chosen", { n: count }));
  }

  /** @param {string} pile */
  function focus(pile) {
    board.slots[cursor].tabIndex = -1;
    cursor = pile;
    board.slots[pile].tabIndex = 0;
    board.slots[pile].focus();
  }

  /** @param {string} pile */
  function choose(pile) {
    const [source, cards] = [chosen, count];
    pickUp(null);
    if (!hand.game.isPlaying || !board.table) return;
    if (pile === "s") hand.say("draw");
    else if (source === pile) hand.play(pile, cards);
    else if (source && pile[0] === "t") hand.play(source, cards, [pile]);
    else if (source && pile[0] === "f") hand.play(source, 1, ["f"]);
    else if (source && cells.includes(pile) && !board.table.piles[pile].length) hand.play(source, 1, [pile]);
    else if (hand.hasMissed(pile)) return;
    else if (movableIn(board.table, pile)) pickUp(pile);
    else if (source) hand.play(source, cards, [pile]);
    else hand.refuse(whyNotLifted(board.table, pile));
  }

  /** @param {string[]} piles */
  function read(piles) {
    const { table } = board;
    if (table) announce(piles.map((pile) => describePile(table, pile)).join(". "));
  }

  board.element.addEventListener("pointerdown", () => {
    pickUp(null);
    board.slots[cursor].blur();
  });
  for (const [pile, slot] of Object.entries(board.slots)) {
    slot.dataset.key =
      pile[0] === "t"
        ? pile[1]
        : (Object.keys(pileKeys)
            .find((code) => pileKeys[code] === pile)
            ?.at(-1) ?? "");
    // A click with no pointer behind it is Enter, Space or a screen reader.
    slot.onclick = (event) => event.detail === 0 && choose(pile);
  }

  addEventListener("keydown", (event) => {
    if (document.querySelector("dialog[open]") || !board.element.offsetParent || event.altKey) return;
    const isCommand = event.ctrlKey || event.metaKey;
    const typed = keyOf(event);
    if (isCommand && typed !== "KeyZ" && !(event.ctrlKey && typed === "KeyY")) return;
    const code = isCommand && event.shiftKey ? "KeyY" : typed;
    const pile = pileKeys[code] ?? `t${/^(?:Digit|Numpad)(\d)$/.exec(code)?.[1]}`;
    const targets = code === "KeyF" ? ["f"] : code === "KeyE" ? cells : [];
    const isPress =
      pile in board.slots || targets.length > 0 || code in shortcuts || code in readings || code === "Enter";
    const wasAsking = isAsking;
    // Shift may be on its way to a digit, and Ctrl hushes a screen reader.
    if (!["Shift", "Control"].includes(event.key)) isAsking = code === "KeyQ";
    const mayRepeat = code === "KeyY" || (UNDOING.includes(code) && hand.game.position?.previous);
    if (event.repeat && isPress && !mayRepeat) {
      // A key held a moment too long would run through the stock, or play the pile that it chose.
    } else if (code === "KeyQ") {
      announce(t("spoken.which_pile"));
    } else if (wasAsking && (pile in board.slots || targets.length > 0)) {
      read(pile in board.slots ? [pile] : code === "KeyF" ? board.variant.foundations : cells);
    } else if (code in readings) {
      readings[code]();
    } else if (pile in board.slots) {
      focus(pile);
      choose(pile);
    } else if (code in ARROWS) {
      focus(neighbour(board, cursor, ARROWS[code]));
    } else if (code in RECOUNTS && chosen && family.mostThatMove) {
      recount(chosen, RECOUNTS[code]);
    } else if (targets.length > 0) {
      const source = chosen ?? (cursor === "s" ? "w" : cursor);
      pickUp(null);
      if (!hand.hasMissed(source)) hand.play(source, 1, targets);
    } else if (code === "Escape" || code in shortcuts) {
      pickUp(null);
      shortcuts[code]?.();
    } else {
      return;
    }
    event.preventDefault();
  });
}

/** The nearest pile in a direction, with those in line preferred. @param {Board} board @param {string} pile @param {number[]} direction */
function neighbour(board, pile, [east, south]) {
  const { slots } = board.layout;
  const ahead = (/** @type {string} */ other) =>
    (slots[other].x - slots[pile].x) * east + (slots[other].y - slots[pile].y) * south;
  const aside = (/** @type {string} */ other) =>
    Math.abs((slots[other].x - slots[pile].x) * south + (slots[other].y - slots[pile].y) * east);
  const cost = (/** @type {string} */ other) => ahead(other) + 4 * aside(other);
  const candidates = Object.keys(slots).filter((other) => ahead(other) > 1);
  return candidates.sort((one, other) => cost(one) - cost(other))[0] ?? pile;
}
