import { cardName } from "../board/card.js";
import { pileName } from "../board/piles.js";
import { cardsThatFit, faceAt, foundationFor, movableIn, onFoundations } from "../engine/table.js";
import { sourcesOf } from "../engine/variants.js";
import { announce } from "../site/notices.js";
import { sound } from "../site/sound.js";
import { t } from "../site/text.js";
import { bestTarget } from "./choices.js";

/** @import { Board } from "../board/board.js" */
/** @import { Position } from "../engine/game.js" */
/** @import { Card, Table } from "../engine/table.js" */

/**
 * What is played on: a seat in a race, or a game in this browser alone.
 * @typedef {{ position: Position | null, moves: number, isPlaying: boolean, move(move: string): boolean }} Playable
 */

/**
 * Turns the player's wishes into moves. A wish that hangs on a face still on its way is kept until that comes, and
 * later ones keep their turn behind it: so no input is lost.
 */
export class Hand {
  /** Each returns false while it has to wait. @type {((table: Table) => boolean)[]} */
  #wishes = [];
  #isWorking = false;
  /** @type {Card[]} */
  #unannounced = [];

  /** @param {Board} board @param {Playable} game */
  constructor(board, game) {
    this.board = board;
    this.game = game;
  }

  /** @param {string} move One of the moves that are a word. */
  say(move) {
    this.#wish((table) => {
      this.#make(table, move, []);
      return true;
    });
  }

  /**
   * Play from a pile to the first of these targets that takes something, or with none given, to the best place.
   * @param {string} source @param {number} count How many cards were touched. @param {string[]} [targets]
   */
  play(source, count, targets) {
    this.#wish((table) => {
      const isFaceless = (/** @type {string} */ pile) => table.piles[pile]?.length > 0 && !faceAt(table, pile);
      const target = targets
        ? targets.find((each) => cardsThatFit(table, source, each))
        : bestTarget(table, source, count);
      const isSettled = target && (targets || table.piles[target]?.length !== 0);
      if (!isSettled && [source, ...(targets ?? table.variant.columns)].some(isFaceless)) return false;
      const moved = target
        ? cardsThatFit(table, source, target)
        : Math.max(1, Math.min(count, movableIn(table, source)));
      this.#make(table, `${source}>${target}`, table.piles[source].slice(-moved));
      return true;
    });
  }

  /** Call after any change to the game. */
  catchUp() {
    const { position } = this.game;
    if (!position || this.#isWorking) return;
    this.#isWorking = true;
    if (!this.game.isPlaying) this.#wishes = [];
    while (this.#wishes[0]?.((this.game.position ?? position).table)) this.#wishes.shift();
    this.#isWorking = false;
    const { table } = this.game.position ?? position;
    if (table !== this.board.table) this.board.mark("hinted");
    this.board.show(table);
    const faces = this.#unannounced.flatMap((card) => table.faces[card] ?? []);
    if (faces.length > 0 && faces.length === this.#unannounced.length) {
      announce(t("table.turned_up", { cards: faces.map(cardName).join(", ") }));
      this.#unannounced = [];
    }
  }

  /** @param {string} move */
  showHint(move) {
    const { table } = this.board;
    if (!table) return;
    const [source, target] = move.split(">");
    if (sourcesOf(table.variant).includes(source)) {
      const onto = foundationFor(table, target === "f" ? faceAt(table, source) : null) ?? target;
      this.board.mark("hinted", table.piles[source].slice(-cardsThatFit(table, source, target)), [onto]);
    } else if (move === "draw") {
      this.board.mark("hinted", [], ["s"]);
    }
    announce(t("table.hint_is", { move: describeMove(table, move) }));
  }

  /** @param {(table: Table) => boolean} wish */
  #wish(wish) {
    this.#wishes.push(wish);
    this.catchUp();
  }

  /** @param {Table} table @param {string} move @param {Card[]} cards */
  #make(table, move, cards) {
    if (!this.game.move(move) || !this.game.position) {
      this.board.shake(cards);
      sound("refused");
      announce(t("table.cannot_move"));
      return;
    }
    const after = this.game.position;
    sound(move === "draw" ? "draw" : onFoundations(after.table) > onFoundations(table) ? "foundation" : "move");
    if (move !== "draw" || after.turned.length === 0) announce(describeMove(table, move));
    if (after.turned.length) this.#unannounced = after.turned;
  }
}

/** @param {Table} table @param {string} move */
function describeMove(table, move) {
  const [source, target] = move.split(">");
  if (!target) return t(move === "draw" && table.piles.s.length === 0 ? "table.recycle" : `table.${move}`);
  const face = faceAt(table, source, cardsThatFit(table, source, target));
  return t("table.card_to", { card: face ? cardName(face) : pileName(source), pile: pileName(target) });
}
