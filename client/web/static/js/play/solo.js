import { advance } from "../engine/game.js";
import { isCleared } from "../engine/table.js";
import { thisTab } from "../site/storage.js";

/** @import { Position } from "../engine/game.js" */

/** A table played on after its race, in this tab alone. It counts for nothing, and survives a reload. */
export class SoloGame {
  /** @type {string[]} */
  #played = [];
  #key;
  onChange = () => {};

  /** @param {string} raceId @param {Position} position With every card known. @param {number} moves */
  constructor(raceId, position, moves) {
    this.#key = `solo:${raceId}`;
    this.position = position;
    this.moves = moves;
    for (const move of thisTab.get(this.#key)?.split(" ") ?? []) this.move(move);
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
