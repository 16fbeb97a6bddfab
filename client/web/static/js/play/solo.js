import { advance } from "../engine/game.js";
import { isCleared } from "../engine/table.js";
import { thisTab } from "../site/device/storage.js";

/** @import { Position } from "../engine/game.js" */

/** @param {string} name */
const keyOf = (name) => `solo:${name}`;

/** A table played on after its race, in this tab alone. It counts for nothing, and survives a reload. */
export class SoloGame {
  /** @type {string[]} */
  #played = [];
  #key;
  onChange = () => {};

  /** @param {string} name Such as its race's id. @param {Position} position With every card known. @param {number} moves */
  constructor(name, position, moves) {
    this.#key = keyOf(name);
    this.position = position;
    this.moves = moves;
    for (const move of thisTab.get(this.#key)?.split(" ") ?? []) this.move(move);
  }

  /** Drop the moves that were kept. @param {string} name */
  static forget(name) {
    thisTab.set(keyOf(name), null);
  }

  get isPlaying() {
    return !isCleared(this.position.table);
  }

  /** @param {string} move */
  move(move) {
    const next = advance(this.position, move);
    if (!next) return false;
    this.position = next;
    this.moves++;
    this.#played.push(move);
    thisTab.set(this.#key, this.#played.join(" "));
    this.onChange();
    return true;
  }
}
