import { follow, newGame } from "./game.js";
import { onFoundations } from "./table.js";

/** @import { Replay, ReplaySeat } from "../net/protocol.js" */

/** One seat of a replay, with every position worked out, so that any moment can be shown at once. */
export class Recording {
  /** @param {Replay} replay @param {ReplaySeat} seat */
  constructor(replay, seat) {
    this.seat = seat;
    let position = newGame(replay.variant, replay.seed);
    /** By the number of moves made. */
    this.positions = [position];
    /** Each change in the number of cards on the foundations. @type {[ms: number, cards: number][]} */
    this.steps = [[0, 0]];
    for (const [ms, move] of seat.moves) {
      position = follow(position, move);
      this.positions.push(position);
      const cards = onFoundations(position.table);
      if (cards !== this.steps.at(-1)?.[1]) this.steps.push([ms, cards]);
    }
    this.endMs = seat.done_ms ?? seat.moves.at(-1)?.[0] ?? 0;
  }
}
