/** Reading a replay file and verifying it, as `impatience verify` does. It never leaves the browser. */

import { commitmentOf } from "../engine/deal.js";
import { advance, newGame } from "../engine/game.js";
import { isCleared, onFoundations } from "../engine/table.js";
import { VARIANTS } from "../engine/variants.js";
import { readJson } from "../net/reading.js";
import { t } from "../site/text.js";

/** @import { Replay, ReplaySeat } from "../net/wire.d.ts" */

const MAX_BYTES = 32 * 2 ** 20;
const MAX_MOVES = 10_000;
const MAX_SEATS = 8;
const MAX_NAME_LENGTH = 200;
const MAX_TIME_LIMIT_S = 3600;
const VERSION = 1;
const ENDINGS = ["cleared", "stopped", "resigned", "unfinished"];
/** What Python's `strip` leaves of a text, and what `clean_seed` leaves of a seed. `trim` differs from both. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these as spaces.
const UNPADDED = /[^\p{White_Space}\x1c-\x1f](.*[^\p{White_Space}\x1c-\x1f])?/su;
const UNPADDED_SEED = /[^\s\x85](.*[^\s\x85])?/su;
const SEED = /^\P{Cc}{1,64}$/u;
const MOMENT = /^(?!0000)(\d{4}-\d\d-\d\d)[T ]([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?(Z|[+-]([01]\d|2[0-3]):?[0-5]\d)?$/i;

/** Its message names the cause, in the page's language. */
export class BadFile extends Error {}

/** @param {unknown} holds @param {string} key @param {Record<string, string | number>} [values] */
function demand(holds, key, values) {
  if (!holds) throw new BadFile(t(key, values));
}

/** @param {File} file @returns {Promise<Replay>} */
export async function openReplay(file) {
  demand(file.size <= MAX_BYTES, "file.too_large");
  const text = await textOf(file);
  const replay = checkShape(parse(text));
  // The reader puts this sign for bytes that aren't text. A name that really has it is whole in UTF-8.
  demand(!text.includes("\ufffd") || new Blob([text]).size <= file.size, "file.not_text");
  demand(commitmentOf(replay.variant, replay.seed) === replay.commitment, "file.commitment");
  for (const seat of replay.seats) verifyPlay(replay, seat);
  for (const seat of replay.seats) {
    const place = 1 + replay.seats.filter((other) => isAhead(other, seat)).length;
    demand(seat.place === (replay.aborted === true ? null : place), "file.figure", { name: seat.name, field: "place" });
  }
  return replay;
}

/** Unlike `file.text()`, this reads the UTF-16 that PowerShell saves. @param {File} file @returns {Promise<string>} */
function textOf(file) {
  const reader = new FileReader();
  return new Promise((resolve, onerror) => {
    Object.assign(reader, { onload: () => resolve(String(reader.result)), onerror }).readAsText(file);
  });
}

/** @param {string} text */
function parse(text) {
  demand(text.trim(), "file.empty");
  try {
    return readJson(text);
  } catch {
    throw new BadFile(t("file.not_json"));
  }
}

/** @param {any} value */
const isText = (value) => typeof value === "string" && !/\p{Cs}/u.test(value);
/** @param {any} value */
const isCount = (value) => Number.isInteger(value) && value >= 0;
/** @param {any} value */
const isFlag = (value = false) => typeof value === "boolean";
/** @param {string} text */
const tidy = (text, unpadded = UNPADDED) => (unpadded.exec(text)?.[0] ?? "").toLowerCase().normalize("NFC");

/** `Date` would take 30 February for a day in March. @param {any} value */
function isMoment(value) {
  const day = isText(value) && MOMENT.exec(value)?.[1];
  return day && new Date(day).toJSON()?.startsWith(day);
}

/**
 * Holds a document to `Replay` in `replay.py`. The figures that follow from the moves are checked with those.
 * @param {any} document @returns {Replay} With its text in the clean spelling.
 */
function checkShape(document) {
  const field = (/** @type {string} */ name, /** @type {unknown} */ holds) =>
    demand(holds, "file.field", { field: name });
  demand(document?.format === "impatience-replay", "file.not_replay");
  field("version", isCount(document.version) && document.version >= 1);
  demand(document.version <= VERSION, "file.newer");
  for (const name of ["variant", "seed", "commitment"]) {
    field(name, isText(document[name]));
    document[name] = tidy(document[name], name === "seed" ? UNPADDED_SEED : UNPADDED);
  }
  const { time_limit_s: limit, seats } = document;
  field("race", isText(document.race));
  field("started_at", isMoment(document.started_at));
  field("variant", Object.hasOwn(VARIANTS, document.variant));
  field("seed", SEED.test(document.seed));
  field("time_limit_s", isCount(limit) && limit >= 1 && limit <= MAX_TIME_LIMIT_S);
  field("aborted", isFlag(document.aborted));
  field("seats", Array.isArray(seats) && seats.length >= 1 && seats.length <= MAX_SEATS);
  for (const seat of seats) {
    field("name", isText(seat?.name) && [...seat.name].length <= MAX_NAME_LENGTH);
    field("player", isText(seat.player));
    field("ghost", isFlag(seat.ghost));
    field("status", ENDINGS.includes(seat.status));
    field("done_ms", seat.done_ms === null || isCount(seat.done_ms));
    field("hints", isCount(seat.hints));
    field("credit_ms", seat.credit_ms === undefined || isCount(seat.credit_ms));
    field("moves", Array.isArray(seat.moves) && seat.moves.length <= MAX_MOVES);
    for (const move of seat.moves) {
      field("moves", Array.isArray(move) && move.length === 2 && Number.isInteger(move[0]) && isText(move[1]));
      move[1] = move[1]
        .split(/([>:])/)
        .map((/** @type {string} */ part) => tidy(part))
        .join("");
    }
  }
  return document;
}

/** @param {Replay} replay @param {ReplaySeat} seat */
function verifyPlay({ variant, seed, time_limit_s }, seat) {
  const { name, done_ms } = seat;
  const limitMs = time_limit_s * 1000;
  const earned = { peak: 0, time_ms: 0, score: 0, undos: 0 };
  let [position, lastMs] = [newGame(variant, seed), 0];
  for (const [index, [ms, move]] of seat.moves.entries()) {
    const next = advance(position, move);
    demand(next && lastMs <= ms && ms <= limitMs, "file.move", { name, n: index + 1 });
    [position, lastMs] = [next || position, ms];
    const cards = onFoundations(position.table);
    if (cards > earned.peak) Object.assign(earned, { peak: cards, time_ms: ms });
    if (move === "undo") earned.undos++;
  }
  earned.score = position.table.score;
  const hasCleared = isCleared(position.table);
  const holds = {
    status: hasCleared === (seat.status === "cleared"),
    done_ms: hasCleared ? done_ms === lastMs : done_ms === null || (lastMs <= done_ms && done_ms <= limitMs),
    ...Object.fromEntries(Object.entries(earned).map(([field, value]) => [field, Reflect.get(seat, field) === value])),
  };
  for (const [field, isRight] of Object.entries(holds)) demand(isRight, "file.figure", { name, field });
}

/** @param {ReplaySeat} one @param {ReplaySeat} other */
function isAhead(one, other) {
  if (one.status === "resigned" || other.status === "resigned") return one.status !== "resigned";
  return one.peak > other.peak || (one.peak === other.peak && one.time_ms < other.time_ms);
}
