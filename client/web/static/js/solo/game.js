import { advance, canGoBack, newGame } from "../engine/game.js";
import { isCleared } from "../engine/table.js";
import { me } from "../site/player.js";
import { record } from "./results.js";
import { keep, recall } from "./saved.js";

/** @import { Position } from "../engine/game.js" */
/** @import { SavedGame } from "./saved.js" */

const LONGEST_MS = 2 ** 31 - 1;

export const randomText = () =>
  [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");

/** A game that is played in this browser alone, and saved at every move. */
export class SoloGame {
  onChange = () => {};
  /** The position at which help was last counted. @type {Position | null} */
  #helpedAt = null;

  /** @param {SavedGame} saved @param {Position} position */
  constructor(saved, position) {
    this.saved = saved;
    this.position = position;
  }

  /**
   * Null if a move is illegal. It replaces no game until it is saved.
   * @param {string} variant @param {string} seed @param {string} kind @param {string[]} moves
   */
  static dealt(variant, seed, kind, moves = []) {
    /** @type {string[]} */
    const line = [];
    /** @type {Position | null} */
    let position = newGame(variant, seed);
    for (const move of moves) {
      position &&= advance(position, move);
      if (move === "undo") line.pop();
      else if (move === "restart") line.length = 0;
      else line.push(move);
    }
    const saved = { id: randomText(), seed, kind, line, undone: [], moves: moves.length, ms: 0, hints: 0, undos: 0 };
    return position && new SoloGame(saved, position);
  }

  /** @param {string} variant */
  static saved(variant) {
    /** @type {SavedGame | null} */
    const saved = recall(variant);
    const game = Array.isArray(saved?.line) ? SoloGame.dealt(variant, saved.seed, saved.kind, saved.line) : null;
    return game && saved && new SoloGame(saved, game.position);
  }

  get variant() {
    return this.position.table.variant.name;
  }

  get moves() {
    return this.saved.moves;
  }

  get isPlaying() {
    return !isCleared(this.position.table);
  }

  get canRedo() {
    return this.isPlaying && this.saved.undone.length > 0;
  }

  /** Whether its end goes into the statistics. Nobody loses by leaving another's game. */
  get counts() {
    const { kind, account } = this.saved;
    return this.moves > 0 && kind !== "position" && (!account || account === me?.id);
  }

  /** @param {string} move Or `redo`. */
  move(move) {
    const { line, undone } = this.saved;
    if (move === "undo") return canGoBack(this.position) && this.goBackTo(line.length - 1);
    if (move === "restart") return this.goBackTo(0);
    const made = move === "redo" ? undone.at(-1) : move;
    const next = made && advance(this.position, made);
    if (!made || !next) return false;
    if (undone.pop() !== made) undone.length = 0;
    line.push(made);
    return this.#reach(next);
  }

  /** This works where the rules have no undo, too. @param {number} count How many moves of the line stay. */
  goBackTo(count) {
    const { line, undone } = this.saved;
    if (count >= line.length || !this.isPlaying) return false;
    let position = this.position;
    for (const move of line.splice(count).reverse()) {
      undone.push(move);
      position = position.previous ?? position;
    }
    this.saved.undos++;
    return this.#reach({ ...position, turned: [] });
  }

  /** Asking again in one position counts once. */
  countHint() {
    if (this.#helpedAt !== this.position) this.saved.hints++;
    this.#helpedAt = this.position;
    this.save();
  }

  save() {
    if (this.isPlaying) keep(this.variant, this.saved);
  }

  /** For a game that is won, or left for another. */
  end() {
    const { id, ms, moves, hints, undos } = this.saved;
    const { score } = this.position.table;
    const time_ms = Math.min(Math.round(ms), LONGEST_MS);
    if (this.counts) record({ id, variant: this.variant, won: !this.isPlaying, time_ms, moves, score, hints, undos });
    keep(this.variant, null);
  }

  /** @param {Position} position */
  #reach(position) {
    this.position = position;
    this.saved.moves++;
    this.saved.account = me?.account ? me.id : null;
    if (this.isPlaying) this.save();
    else this.end();
    this.onChange();
    return true;
  }
}
