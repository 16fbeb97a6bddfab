/** Moves that the player has asked the page to make: safe cards to the foundations, and auto-finish. */

import { canAuto, cardsThatFit } from "../engine/table.js";
import { sourcesOf } from "../engine/variants.js";

/** @import { Position } from "../engine/game.js" */
/** @import { Table } from "../engine/table.js" */
/** @import { Hand } from "./hand.js" */

/** After the last move, and after the last new face. The server's `fair_play` counts on at least 150 ms. */
const BEAT_MS = 160;

/** The piles whose top card can go to a foundation, and can't be needed any more. @param {Table} table */
export const safePiles = (table) =>
  sourcesOf(table.variant).filter((pile) => cardsThatFit(table, pile, "f") && table.variant.family.isSafe(table, pile));

/** @param {Position} position */
function depthOf(position) {
  let depth = 0;
  for (let earlier = position.previous; earlier; earlier = earlier.previous) depth++;
  return depth;
}

export class Autoplay {
  #timer = 0;
  /** The moves and the known faces when the beat began. */
  #beatOf = "";
  /** Moves that are no part of the line. Only an undo or a restart adds to them. */
  #wastedMoves = 0;
  /** Nothing is played while the count of moves is this. */
  #restsAt = -1;
  #hand;

  /** @param {Hand} hand */
  constructor(hand) {
    this.#hand = hand;
  }

  /** Call after any change to the game, the settings or what the player holds. */
  consider() {
    const { position, moves } = this.#hand.game;
    if (!position) return;
    const wastedMoves = moves - depthOf(position);
    if (wastedMoves !== this.#wastedMoves) this.#restsAt = moves;
    this.#wastedMoves = wastedMoves;
    const beatOf = `${moves} ${position.table.faces.filter(Boolean).length}`;
    if (this.#timer && beatOf === this.#beatOf) return;
    this.#beatOf = beatOf;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#play(), BEAT_MS);
  }

  #play() {
    this.#timer = 0;
    const hand = this.#hand;
    const { position, moves, mayAutoplay = true, isPlaying } = hand.game;
    if (!position || !isPlaying || !mayAutoplay || moves === this.#restsAt || hand.isWaiting) return;
    const { safe, finish } = document.documentElement.dataset;
    if (finish === "on" && canAuto(position.table)) return hand.say("auto");
    const pile = safe === "on" && safePiles(position.table).find((each) => !hand.holds(each));
    if (pile) hand.sendHome(pile);
  }
}
