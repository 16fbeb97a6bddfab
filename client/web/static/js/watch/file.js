/** Reading a replay file and verifying it, as `impatience verify` does. It never leaves the browser. */

import { commitmentOf } from "../engine/deal.js";
import { advance, newGame } from "../engine/game.js";
import { isCleared, onFoundations } from "../engine/table.js";
import { VARIANTS } from "../engine/variants.js";
import { readJson } from "../net/reading.js";
import { t } from "../site/text.js";

/** @import { Replay, ReplaySeat } from "../net/wire.d.ts" */

const MAX_BYTES = 32 * 2 ** 20;
const MAX_DEPTH = 200;
const MAX_MOVES = 10_000;
const VERSION = 1;
const ENDINGS = ["cleared", "stopped", "resigned", "unfinished"];

/** Its message names the cause, in the page's language. */
export class BadFile extends Error {}

/** @param {unknown} holds @param {string} key @param {Record<string, string | number>} [values] */
function demand(holds, key, values) {
  if (!holds) throw new BadFile(t(key, values));
}

/** @param {File} file @returns {Promise<Replay>} */
export async function openReplay(file) {
  demand(file.size <= MAX_BYTES, "file.too_large");
  const replay = checkShape(parse(decode(new Uint8Array(await file.arrayBuffer()))));
  demand(commitmentOf(replay.variant, replay.seed) === replay.commitment, "file.commitment");
  for (const seat of replay.seats) verifyPlay(replay, seat);
  for (const seat of replay.seats) {
    const place = 1 + replay.seats.filter((other) => isAhead(other, seat)).length;
    demand(seat.place === (replay.aborted === true ? null : place), "file.figure", { name: seat.name, field: "place" });
  }
  return replay;
}

/** JSON starts with an ASCII character, so its zeros tell the encoding where no BOM does. @param {Uint8Array} bytes */
function decode(bytes) {
  const [first, second] = bytes;
  const encoding = first === 0xfe || first === 0 ? "utf-16be" : first === 0xff || second === 0 ? "utf-16le" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: true }).trim();
  } catch {
    throw new BadFile(t("file.not_text"));
  }
}

/** @param {string} text */
function parse(text) {
  demand(text, "file.empty");
  demand(/^[[{]/.test(text), "file.not_json");
  let [depth, isInText] = [0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (character === '"') isInText = !isInText;
    else if (!isInText) depth += Number("[{".includes(character)) - Number("]}".includes(character));
    demand(depth <= MAX_DEPTH, "file.too_deep");
  }
  demand(depth <= 0, "file.cut_off");
  try {
    return readJson(text);
  } catch {
    throw new BadFile(t("file.not_json"));
  }
}

/** @param {any} document @returns {Replay} With its text in the clean spelling. */
function checkShape(document) {
  const field = (/** @type {string} */ name, /** @type {unknown} */ holds) =>
    demand(holds, "file.field", { field: name });
  const tidy = (/** @type {string} */ text) => text.trim().toLowerCase().normalize("NFC");
  const { isInteger } = Number;
  demand(document.format === "impatience-replay", "file.not_replay");
  field("version", isInteger(document.version) && document.version >= 1);
  demand(document.version <= VERSION, "file.newer");
  for (const name of ["variant", "seed", "commitment"]) {
    field(name, typeof document[name] === "string");
    document[name] = tidy(document[name]);
  }
  field("variant", Object.hasOwn(VARIANTS, document.variant));
  field("seed", document.seed.length <= 128);
  field("time_limit_s", isInteger(document.time_limit_s));
  field("seats", Array.isArray(document.seats) && document.seats.length >= 1 && document.seats.length <= 8);
  for (const seat of document.seats) {
    field("name", typeof seat?.name === "string" && seat.name.length <= 200);
    field("status", ENDINGS.includes(seat.status));
    field("done_ms", seat.done_ms === null || isInteger(seat.done_ms));
    field("moves", Array.isArray(seat.moves) && seat.moves.length <= MAX_MOVES);
    for (const move of seat.moves) {
      field("moves", Array.isArray(move) && isInteger(move[0]) && typeof move[1] === "string");
      move[1] = move[1]
        .split(/([>:])/)
        .map(tidy)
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
