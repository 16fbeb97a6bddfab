import { lengthOf } from "../race/result/chart.js";

/** @import { Recording } from "../engine/recording.js" */

/** A moment in a replay, and its movement. All seats share the one clock. */
export class Playback {
  ms = 0;
  speed = 1;
  isPlaying = false;
  /** Each seat's count of moves made. Stepping can separate moves in one millisecond, which `ms` alone can't. */
  counts;
  #frame = 0;
  #recordings;
  #changed;

  /** @param {Recording[]} recordings @param {() => void} changed */
  constructor(recordings, changed) {
    this.#recordings = recordings;
    this.#changed = changed;
    this.lengthMs = lengthOf(recordings);
    this.counts = recordings.map(() => 0);
  }

  /** @param {number} ms */
  seek(ms) {
    this.#moveTo(ms);
    this.#changed();
  }

  /** Pause, and step one of this seat's moves forward or back. @param {number} number @param {1 | -1} direction */
  step(number, direction) {
    this.showMove(number, this.counts[number] + direction);
  }

  /** Pause, with so many of this seat's moves made. @param {number} number @param {number} wanted */
  showMove(number, wanted) {
    const { moves } = this.#recordings[number].seat;
    const count = Math.max(0, Math.min(wanted, moves.length));
    this.#moveTo(moves[count - 1]?.[0] ?? 0);
    this.counts[number] = count;
    this.play(false);
  }

  /** @param {boolean} isPlaying */
  play(isPlaying) {
    cancelAnimationFrame(this.#frame);
    this.isPlaying = isPlaying;
    if (isPlaying && this.ms >= this.lengthMs) this.#moveTo(0);
    if (isPlaying) this.#advanceFrom(performance.now());
    this.#changed();
  }

  /** @param {number} then */
  #advanceFrom(then) {
    this.#frame = requestAnimationFrame(() => {
      const now = performance.now();
      // A hidden tab gets no frames, and shouldn't come back to find the replay over.
      this.#moveTo(this.ms + Math.min(now - then, 1000) * this.speed);
      this.isPlaying = this.ms < this.lengthMs;
      if (this.isPlaying) this.#advanceFrom(now);
      this.#changed();
    });
  }

  /** @param {number} ms */
  #moveTo(ms) {
    this.ms = Math.max(0, Math.min(ms, this.lengthMs));
    this.counts = this.#recordings.map((recording) => recording.movesBy(this.ms));
  }
}
