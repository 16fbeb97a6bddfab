import { isCleared, onFoundations, percentOf } from "../engine/table.js";
import { doneAt } from "../net/protocol.js";

/** @import { Table } from "../engine/table.js" */
/** @import { Seat } from "../net/wire.d.ts" */

/** One seat's table as spectators may see it, and its later positions, which wait for their time. */
export class DelayedTable {
  /** Each with its move's time, on the seat's own clock. @type {[ms: number, table: Table][]} */
  #held = [];
  #peak;

  /** @param {Table} table */
  constructor(table) {
    this.shown = table;
    this.#peak = onFoundations(table);
  }

  get latest() {
    return this.#held.at(-1)?.[1] ?? this.shown;
  }

  /** @param {number} ms @param {Table} table */
  hold(ms, table) {
    this.#held.push([ms, table]);
  }

  /** Show the moves that had been made by then. @param {Seat} seat @param {number} raceMs */
  release(seat, raceMs) {
    const next = this.#held.findIndex(([ms]) => ms + seat.credit_ms > raceMs);
    for (const [, table] of this.#held.splice(0, next < 0 ? this.#held.length : next)) {
      this.shown = table;
      this.#peak = Math.max(this.#peak, onFoundations(table));
    }
  }

  /** The seat as it stood then, since the server's word on it is never delayed. @param {Seat} seat @param {number} raceMs @returns {Seat} */
  standing(seat, raceMs) {
    if (doneAt(seat) <= raceMs && !this.#held.length) return seat;
    const hasCleared = isCleared(this.shown);
    return {
      ...seat,
      status: hasCleared ? "cleared" : "playing",
      done_ms: hasCleared ? seat.done_ms : null,
      foundation: onFoundations(this.shown),
      peak: this.#peak,
      percent: percentOf(this.shown),
    };
  }
}
