/** Showing a race at its spectators' time, to its end, and only then naming the winner. Every live view uses this. */

import { keyTo } from "../commentary/holding.js";
import { adopt } from "../engine/adopt.js";
import { follow } from "../engine/game.js";
import { Recording } from "../engine/recording.js";
import { VARIANTS } from "../engine/variants.js";
import { request } from "../net/api.js";
import { RaceClock } from "../net/clock.js";
import { doneAt, isBeforeStart, isFinal, takeProgress } from "../net/protocol.js";
import { Socket } from "../net/socket.js";
import { shortened } from "../race/names.js";
import { headline, howCreditDecided, reason, whyAborted } from "../race/result/standings.js";
import { finishOf } from "../race/table/finish.js";
import { doCardsMatter } from "../race/table/progress.js";
import { readOnce } from "../site/connection.js";
import { clockText, exactTimeText, t } from "../site/text.js";
import { DelayedTable } from "./delayed.js";
import { gathered } from "./gathered.js";
import { Stage } from "./stage.js";

/** @import { DelayedClock, Race, Replay, SeatMove, Seat, ToWatcher, View } from "../net/wire.d.ts" */

/**
 * @typedef {object} Moment Nothing in it is ahead of the delay.
 * @property {string} clock
 * @property {Seat[]} seats
 * @property {string} news At the end, who won and why.
 * @property {boolean} hasStarted
 */

/**
 * @typedef {object} Viewer
 * @property {(moment: Moment) => void} shown Called several times a second.
 * @property {(race: Race) => void} ended Called once, when the end has been shown. The race may have been aborted.
 * @property {(count: number) => void} [counted] The size of the audience.
 * @property {(isConnected: boolean) => void} [connected]
 * @property {(code: string | null) => void} [refused] The server won't show the race.
 * @property {boolean} [isCasual] It can do with being a few seconds behind.
 */

const TICK_MS = 100;
const RETRY_MS = 2000;
/** A house bot plays ahead once nobody is left to wait for it, and those moves are shown within this time. */
const PLAYED_AHEAD_MS = 3000;

/** @param {Race} race */
export const showsCards = (race) => race.spectate === "open" || keyTo(race) !== null;

/** How far spectators are behind. @param {Race} race */
export const delayMsOf = (race) => (showsCards(race) ? race.delay_s * 1000 : 0);

/** @param {Race} race */
export const outcome = (race) =>
  race.status === "aborted"
    ? whyAborted(race)
    : `${headline(race, undefined)} · ${reason(race)} ${howCreditDecided(race) ?? ""}`;

export class Showing {
  /** The race's clock less the delay. */
  #clock = new RaceClock();
  /** When the race ended, on its clock, once the server has said. @type {number | null} */
  #endMs = null;
  /** @type {DelayedTable[]} */
  #tables = [];
  /** What each seat was last drawn with. @type {{ figures: string, table: unknown }[]} */
  #drawn = [];
  /** @type {Stage | null} */
  #stage = null;
  #ticking = setInterval(() => this.#tick(), TICK_MS);
  #isClosed = false;
  #race;
  #element;
  #viewer;
  #socket;

  /** @param {Race} race @param {HTMLElement | null} element It becomes the stage, if one is wanted. @param {Viewer} viewer */
  constructor(race, element, viewer) {
    this.#race = race;
    this.#element = element;
    this.#viewer = viewer;
    const key = keyTo(race);
    /** @type {import("../net/socket.js").Listener<ToWatcher>} */
    const listener = {
      heard: (message) => this.#hear(message),
      lost: () => viewer.connected?.(false),
      closed: (code) => viewer.refused?.(code),
    };
    this.#socket =
      viewer.isCasual && key === null
        ? gathered(race.id, listener)
        : new Socket(`/ws/watch/${race.id}${key === null ? "" : `?${new URLSearchParams({ key })}`}`, listener);
  }

  /** The seat that the spectator has picked. */
  get chosen() {
    return this.#stage?.chosen ?? 0;
  }

  close() {
    this.#isClosed = true;
    this.#socket.close();
    clearInterval(this.#ticking);
  }

  /** @param {ToWatcher} message */
  #hear(message) {
    if (message.t === "error") return;
    this.#viewer.connected?.(true);
    if (message.t === "watching") return this.#viewer.counted?.(message.count);
    if (message.t === "move") return this.#takeMove(message);
    if (message.t === "progress") return takeProgress(this.#race, message);
    const { race } = message;
    if (message.t === "state") this.#viewer.counted?.(message.watching);
    if (message.t === "end") {
      this.#race = race;
      this.#socket.close();
      if (this.#isDelayed) this.#learnTheEnd();
    } else if (isFinal(race) && race.started_at && delayMsOf(race)) {
      this.#joinAfterTheEnd(race, "views" in message ? message.views : null);
    } else {
      this.#clock.ms = ("clock_ms" in message ? message.clock_ms : 0) - delayMsOf(race);
      this.#setStage(race, tablesOf(race, "views" in message ? message.views : null));
    }
    this.#tick();
  }

  get #isDelayed() {
    return delayMsOf(this.#race) > 0 && this.#tables.length > 0;
  }

  /** The end of a race releases all its moves at once, so none is shown just because it has come. @param {SeatMove} move */
  #takeMove({ seat, m, ms, up, view }) {
    const table = this.#tables[seat].latest;
    const next = view ? adopt(table.variant, view, table) : follow({ table, previous: null, turned: [] }, m, up).table;
    this.#tables[seat].hold(ms, next);
    if (!this.#isDelayed && this.#stage) this.#drawSeats(Infinity);
  }

  /** @param {Race} race @param {View[] | null} views */
  async #joinAfterTheEnd(race, views) {
    this.#race = race;
    this.#stage = null;
    // While others still race the deal there is no replay, and the server goes on releasing the moves.
    this.#tables = tablesOf(race, views);
    if (race.seed !== null) {
      this.#socket.close();
      /** @type {Replay | null} */
      const replay = await this.#insist(`/api/races/${race.id}/replay`);
      if (!replay) return;
      this.#tables = replay.seats.map((seat) => heldFromTheDeal(new Recording(replay, seat)));
    }
    await this.#learnTheEnd();
    if (!this.#isClosed) this.#setStage(this.#race, this.#tables);
  }

  /** The socket's clock stops at the end, and the device's can't be trusted. A whole audience asks at once. */
  async #learnTheEnd() {
    /** @type {DelayedClock | null} */
    const clock = await readOnce(`clock:${this.#race.id}`);
    if (!clock) return;
    this.#clock.ms = clock.ms;
    this.#endMs = clock.end_ms;
  }

  /** Null if this was closed first. @param {string} path */
  async #insist(path) {
    while (!this.#isClosed) {
      const answer = await request("GET", path).catch(() => null);
      this.#viewer.connected?.(answer !== null);
      if (answer) return answer;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    return null;
  }

  /** @param {Race} race @param {DelayedTable[]} tables */
  #setStage(race, tables) {
    const { chosen } = this;
    [this.#race, this.#tables, this.#drawn] = [race, tables, []];
    const drawsCards = this.#element !== null && tables.length > 0;
    this.#stage = new Stage(
      this.#element ?? document.createElement("div"),
      race.variant,
      race.seats.length,
      drawsCards,
    );
    if (chosen) this.#stage.choose(chosen);
  }

  /** The moment to show, and whether it is the last. @returns {[ms: number, isEnd: boolean]} */
  #now() {
    const [race, endMs, { ms }] = [this.#race, this.#endMs, this.#clock];
    const lastMs = Math.max(endMs ?? 0, ...race.seats.map(doneAt).filter(Number.isFinite));
    if (race.status === "waiting") return [0, false];
    if (isFinal(race) && !this.#isDelayed) return [lastMs, true];
    if (endMs === null || ms < endMs) return [ms, false];
    const hurriedMs = endMs + (ms - endMs) * Math.max(1, (lastMs - endMs) / PLAYED_AHEAD_MS);
    return [Math.min(hurriedMs, lastMs), hurriedMs >= lastMs];
  }

  #tick() {
    if (!this.#stage || this.#isClosed) return;
    const race = this.#race;
    const [ms, isEnd] = this.#now();
    const seats = this.#drawSeats(this.#isDelayed && !isEnd ? ms : Infinity);
    const hasStarted = !isBeforeStart(race);
    const news = isEnd ? outcome(race) : hasStarted && ms >= 0 ? newsOf({ ...race, seats }, ms) : "";
    // A delay counts down too, so that tables that stand still don't look broken.
    this.#viewer.shown({ clock: ms < 0 ? `−${clockText(999 - ms)}` : clockText(ms), seats, news, hasStarted });
    if (!isEnd) return;
    this.close();
    this.#viewer.ended(race);
  }

  /** Returns the seats as they are shown. @param {number} untilMs */
  #drawSeats(untilMs) {
    return this.#race.seats.map((actual, number) => {
      const delayed = this.#tables.at(number);
      delayed?.release(actual, untilMs);
      const seat = delayed && untilMs < Infinity ? delayed.standing(actual, untilMs) : actual;
      const [figures, table] = [`${seat.status} ${seat.foundation} ${seat.peak} ${seat.percent}`, delayed?.shown];
      const drawn = this.#drawn[number];
      if (drawn?.figures !== figures || drawn.table !== table) this.#stage?.show(number, seat, table);
      this.#drawn[number] = { figures, table };
      return seat;
    });
  }
}

/** @param {Race} race @param {View[] | null} views */
const tablesOf = (race, views) =>
  (views ?? []).map((view) => new DelayedTable(adopt(VARIANTS[race.variant], view, undefined)));

/** @param {Recording} recording */
function heldFromTheDeal({ seat, positions }) {
  const table = new DelayedTable(positions[0].table);
  for (const [index, [ms]] of seat.moves.entries()) table.hold(ms, positions[index + 1].table);
  return table;
}

/** @param {Race} race @param {number} ms */
function newsOf(race, ms) {
  const finish = finishOf(race.seats, ms);
  if (finish?.stage === "chase") {
    const { leader, chaser, seconds } = finish;
    const figures = { name: shortened(chaser.player.name), time: exactTimeText(leader.done_ms ?? 0), n: seconds };
    return `${t("finish.photo")} ${t("finish.watched", figures)}`;
  }
  if (finish?.stage === "photo") return `${t("finish.photo")} ${t("finish.checking")}`;
  return race.seats.length > 1 && doCardsMatter(race, ms) ? t("table.cards_decide") : "";
}
