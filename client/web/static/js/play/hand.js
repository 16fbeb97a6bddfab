import { cardName } from "../board/card.js";
import { describeMove } from "../board/piles.js";
import { cardsThatFit, faceAt, foundationFor, movableIn, onFoundations, play, readPlay } from "../engine/table.js";
import { sourcesOf } from "../engine/variants.js";
import { sound } from "../site/device/sound.js";
import { t } from "../site/text.js";
import { announce, toast } from "../site/ui/dialogs.js";
import { byId } from "../site/ui/dom.js";
import { bestTarget, cardsSent, moveFor } from "./choices.js";
import { whyNotNow, whyNotPlayed } from "./refusals.js";

/** @import { Board } from "../board/board.js" */
/** @import { Position } from "../engine/game.js" */
/** @import { Card, Table } from "../engine/table.js" */
/** @import { Autoplay } from "./autoplay.js" */

/** For this long after a card has left by itself, a tap on its pile was meant for that card. */
const TOO_LATE_MS = 350;
/** How long a card that can be seen waits to learn whether it fits on one that can't. */
const PATIENCE_MS = 1000;

/**
 * What is played on: a seat in a race, or a game in this browser alone.
 * @typedef {{ position: Position | null, moves: number, isPlaying: boolean, mayAutoplay?: boolean,
 *   move(move: string): boolean }} Playable
 */

/**
 * Turns the player's wishes into moves. A wish that hangs on a face still on its way is kept until that comes, and
 * later ones keep their turn behind it: so no input is lost. Where there is no undo nothing is kept, since it would
 * happen unseen: the wish is refused at once.
 */
export class Hand {
  /** Each returns false while it has to wait. @type {((table: Table) => boolean)[]} */
  #wishes = [];
  #isWorking = false;
  /** For the last refusal. The next move takes it off the screen. @type {string | null} */
  #reason = null;
  /** @type {Card[]} */
  #unannounced = [];
  /** When a card last left each pile by itself. @type {Record<string, number>} */
  #leftAt = {};
  /** The pile that each pointer, or the keyboard, has hold of. @type {Map<number | "keys", string>} */
  #held = new Map();
  /** @type {Autoplay | null} */
  autoplay = null;

  /** @param {Board} board @param {Playable} game */
  constructor(board, game) {
    this.board = board;
    this.game = game;
  }

  get isWaiting() {
    return this.#wishes.length > 0;
  }

  /** @param {string} pile */
  holds(pile) {
    return [...this.#held.values()].includes(pile);
  }

  /** No card leaves by itself from a pile that is held. @param {number | "keys"} by @param {string | null} pile */
  hold(by, pile) {
    if (pile) this.#held.set(by, pile);
    else if (this.#held.delete(by)) this.autoplay?.consider();
  }

  /** Whether a press on this pile comes just too late for a card that has left by itself. @param {string} pile */
  hasMissed(pile) {
    return performance.now() - this.#leftAt[pile] < TOO_LATE_MS;
  }

  /** Play a card that the player hasn't touched. @param {string} pile */
  sendHome(pile) {
    this.#leftAt[pile] = performance.now();
    this.play(pile, 1, ["f"]);
  }

  /** @param {string} move One of the moves that are a word. */
  say(move) {
    this.#wish((table) => {
      if (move === "draw" && !table.variant.allowsUndo && isFaceless(table, "w")) this.#refuseUnseen(table, "w");
      else if (!this.#make(table, move)) this.refuse(play(table, move) ? null : whyNotNow(table, move));
      return true;
    });
  }

  /**
   * Play from a pile to the first of these targets that takes something, or with none given, to the best place.
   * @param {string} source @param {number} count How many cards were chosen, or 0 to leave that to the position.
   * @param {string[]} [targets]
   */
  play(source, count, targets) {
    let isPatient = true;
    this.#wish((table) => {
      const target = targets
        ? targets.find((each) => cardsSent(table, source, each, count))
        : bestTarget(table, source, count);
      const isSettled = target && (targets || table.piles[target]?.length !== 0);
      const awaited = [source, ...(targets ?? table.variant.columns)].find((pile) => isFaceless(table, pile));
      if (!isSettled && awaited && table.variant.allowsUndo && (isPatient || awaited === source)) return false;
      if (awaited === source && !target) {
        this.#refuseUnseen(table, source);
        return true;
      }
      const moved = target
        ? cardsSent(table, source, target, count)
        : Math.max(1, Math.min(count, movableIn(table, source)));
      const cards = table.piles[source].slice(-moved);
      if (!target) this.refuse(whyNotPlayed(table, source, count, targets), cards);
      // The rules allow it, so the game has a reason of its own, and gives it.
      else if (!this.#make(table, moveFor(table, source, target, count))) this.refuse(null, cards);
      return true;
    });
    if (!this.isWaiting) return;
    setTimeout(() => {
      isPatient = false;
      this.catchUp();
    }, PATIENCE_MS);
  }

  /** @param {string | null} reason @param {Card[]} cards */
  refuse(reason, cards = []) {
    this.board.shake(cards);
    sound("refused");
    if (!reason || !this.game.isPlaying) return announce(t("table.cannot_move"));
    this.#reason = reason;
    toast(reason);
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
    this.autoplay?.consider();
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
    const [source, target, count] = readPlay(move);
    if (sourcesOf(table.variant).includes(source)) {
      const onto = foundationFor(table, target === "f" ? faceAt(table, source) : null) ?? target;
      this.board.mark("hinted", table.piles[source].slice(-cardsThatFit(table, source, target, count)), [onto]);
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

  /** @param {Table} table @param {string} pile */
  #refuseUnseen(table, pile) {
    this.refuse(t("table.wait_for_card"), table.piles[pile].slice(-1));
  }

  /** Returns whether the game took it. @param {Table} table @param {string} move */
  #make(table, move) {
    if (!this.game.move(move) || !this.game.position) return false;
    if (byId("toast").textContent === this.#reason) toast("");
    const after = this.game.position;
    sound(move === "draw" ? "draw" : onFoundations(after.table) > onFoundations(table) ? "foundation" : "move");
    if (move !== "draw" || after.turned.length === 0) announce(describeMove(table, move));
    if (after.turned.length) this.#unannounced = after.turned;
    return true;
  }
}

/** @param {Table} table @param {string} pile */
const isFaceless = (table, pile) => table.piles[pile]?.length > 0 && !faceAt(table, pile);
