/** Where a seat's time went. Each millisecond is put down to one use, so that the figures add up. */

/** @import { Recording } from "../../engine/recording.js" */

/** @typedef {"play" | "undone" | "idle"} Use */
/** @typedef {"study" | "paused" | "undone" | "idle"} Waste */
/** @typedef {{ count: number, ms: number, lastsMs: number }} Pause It began at `ms`, with `count` moves made. */
/** @typedef {Record<Waste | "play", number> & { ms: number, moves: number, rate: number }} Tally */

/** @type {Waste[]} */
export const WASTES = ["study", "paused", "undone", "idle"];

const SHORTEST_PAUSE_MS = 2500;
const USUAL_GAPS_A_PAUSE = 2.5;
/** With very few moves, the middle gap may itself be a pause. */
const LONGEST_USUAL_GAP_MS = 4000;

export class Spending {
  /** @type {Pause[]} */
  pauses = [];
  /** What each move was for. @type {Use[]} */
  uses;
  /** @type {{ ms: number, lastsMs: number, delay: "study" | "paused" | null, use: Use }[]} */
  #gaps;
  #usualMs;

  /** @param {Recording} recording */
  constructor(recording) {
    const { moves } = recording.seat;
    this.recording = recording;
    /** The indices of the moves that were never taken back. */
    this.line = standingMoves(moves.map(([, move]) => move));
    this.uses = moves.map(() => "undone");
    for (const index of this.line) this.uses[index] = "play";
    const passes = idlePasses(recording, this.line);
    for (const index of passes.flat()) this.uses[index] = "idle";
    this.idlePasses = passes.length;

    // The last gap is from the last move to the end of play.
    const times = [0, ...moves.map(([ms]) => ms), recording.endMs];
    const spans = times.slice(1).map((ms, count) => Math.max(ms - times[count], 0));
    const inOrder = spans.slice(0, -1).sort((one, other) => one - other);
    this.#usualMs = Math.min(inOrder[(inOrder.length - 1) >> 1] ?? 0, LONGEST_USUAL_GAP_MS);
    this.#gaps = spans.map((lastsMs, count) => {
      const isLong = lastsMs >= Math.max(SHORTEST_PAUSE_MS, USUAL_GAPS_A_PAUSE * this.#usualMs);
      // Where every card is in view, planning before the first move is part of the game.
      const isStudy = count === 0 && recording.positions[0].table.variant.isOpen;
      if (isLong && !isStudy) this.pauses.push({ count, ms: times[count], lastsMs });
      const delay = isStudy ? "study" : "paused";
      return { ms: times[count], lastsMs, delay: isLong ? delay : null, use: this.uses[count] ?? "play" };
    });
  }

  /** The time up to a moment, by use. A pause or a study is charged what it took beyond a usual move. @returns {Tally} */
  tally(untilMs = this.recording.endMs) {
    const spent = { play: 0, study: 0, paused: 0, undone: 0, idle: 0 };
    for (const { ms, lastsMs, delay, use } of this.#gaps) {
      const withinMs = Math.max(0, Math.min(lastsMs, untilMs - ms));
      const usedMs = delay ? Math.min(withinMs, this.#usualMs) : withinMs;
      spent[use] += usedMs;
      if (delay) spent[delay] += withinMs - usedMs;
    }
    const moves = this.recording.movesBy(untilMs);
    return { ...spent, ms: untilMs, moves, rate: untilMs ? (1000 * moves) / untilMs : 0 };
  }
}

/** @param {string[]} moves */
function standingMoves(moves) {
  /** @type {number[]} */
  const line = [];
  moves.forEach((move, index) => {
    if (move === "undo") line.pop();
    else if (move === "restart") line.length = 0;
    else line.push(index);
  });
  return line;
}

/**
 * The indices of the draws of each pass in which nothing was played: it came round to where it began, or went through
 * the whole stock and was the last thing done.
 * @param {Recording} recording @param {number[]} line
 */
function idlePasses({ seat, positions }, line) {
  /** @type {number[][]} */
  const passes = [];
  /** @type {number[]} */
  let draws = [];
  const pilesBefore = (/** @type {number} */ index) => positions[index].table.piles;
  for (const index of line) {
    if (seat.moves[index][1] !== "draw") {
      draws = [];
      continue;
    }
    draws.push(index);
    const began = draws.findIndex((each) => pilesBefore(each).s.length === pilesBefore(index + 1).s.length);
    if (began < 0) continue;
    passes.push(draws.slice(began));
    draws = [];
  }
  const isWhole = draws.length && !pilesBefore(draws[0]).w.length && !pilesBefore(seat.moves.length).s.length;
  return isWhole ? [...passes, draws] : passes;
}
