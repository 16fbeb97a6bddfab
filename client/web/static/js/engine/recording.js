import { follow, newGame } from "./game.js";
import { onFoundations, percentOf } from "./table.js";

/** @import { Replay, ReplaySeat } from "../net/wire.d.ts" */

/** One seat of a replay, with every position worked out, so that any moment can be shown at once. */
export class Recording {
  /** @param {Pick<Replay, "race" | "variant" | "seed" | "seats">} replay @param {ReplaySeat} seat */
  constructor(replay, seat) {
    this.replay = replay;
    this.seat = seat;
    let position = newGame(replay.variant, replay.seed);
    /** By the number of moves made. */
    this.positions = [position];
    /** Each change in how near the table is to a win. @type {[ms: number, percent: number][]} */
    this.steps = [[0, 0]];
    /** By the number of moves made. */
    this.peaks = [0];
    for (const [ms, move] of seat.moves) {
      position = follow(position, move);
      this.positions.push(position);
      const cards = onFoundations(position.table);
      this.peaks.push(Math.max(cards, this.peaks.at(-1) ?? 0));
      const percent = percentOf(position.table);
      if (percent !== this.steps.at(-1)?.[1]) this.steps.push([ms, percent]);
    }
    this.endMs = seat.done_ms ?? seat.moves.at(-1)?.[0] ?? 0;
  }

  /** How many moves had been made by then. @param {number} ms */
  movesBy(ms) {
    let [low, high] = [0, this.seat.moves.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.seat.moves[middle][0] <= ms) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
