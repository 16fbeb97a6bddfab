/** Always something on: the best live race and then its replay, or else recordings of close finishes. */

import { Recording } from "../engine/recording.js";
import { gameText } from "../race/names.js";
import { lengthOf } from "../race/result/chart.js";
import { follow, readOnce } from "../site/connection.js";
import { clockText, dateText, durationText, t } from "../site/text.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { delayMsOf, outcome, Showing, showsCards } from "./showing.js";
import { recordedRunner, Stage } from "./stage.js";

/** @import { Programme, Race, Replay } from "../net/wire.d.ts" */

const RESULT_STAYS_MS = 5000;
const FRAME_MS = 150;
/** A longer race is replayed faster. */
const LONGEST_REPLAY_MS = 120_000;
const RACES_REMEMBERED = 20;

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Fills the parts that `screen.html` has, until it is stopped. */
export class Tv {
  /** @type {Programme} */
  #programme = { live: [], recordings: [] };
  /** The races that were shown, the latest last. @type {string[]} */
  #shown = [];
  /** Live races that were shown to their end, or passed over. @type {Set<string>} */
  #done = new Set();
  #skipping = new AbortController();
  /** Those of the programme's recordings that have been played. @type {Map<string, Replay>} */
  #replays = new Map();
  /** Null unless the programme is being followed. @type {(() => void) | null} */
  #unfollow = null;
  #isStopped = false;
  #showsAnything;
  #isSmall;

  /**
   * @param {(isOn: boolean) => void} showsAnything
   * @param {boolean} isSmall Every visitor has a small one on, so it asks little of the server.
   */
  constructor(showsAnything, isSmall = false) {
    this.#showsAnything = showsAnything;
    this.#isSmall = isSmall;
  }

  async run() {
    while (!this.#isStopped) {
      if (!this.#unfollow) await this.#followProgramme();
      if (this.#isStopped) return;
      this.#skipping = new AbortController();
      const race = this.#nextLive ?? this.#nextRecording;
      this.#showsAnything(Boolean(race));
      if (!race || document.hidden) await pause(1000);
      else await this.#show(race, race === this.#nextLive);
    }
  }

  skip() {
    this.#skipping.abort();
  }

  stop() {
    this.#isStopped = true;
    this.#leaveProgramme();
    this.skip();
  }

  #followProgramme() {
    return new Promise((resolve) => {
      this.#unfollow = follow("tv", (programme) => resolve(this.#take(programme)));
    });
  }

  #leaveProgramme() {
    this.#unfollow?.();
    this.#unfollow = null;
  }

  /** @param {Programme} programme */
  #take(programme) {
    this.#programme = programme;
    this.#done = new Set(programme.live.map(({ id }) => id).filter((id) => this.#done.has(id)));
    this.#replays = new Map([...this.#replays].filter(([id]) => programme.recordings.some((race) => race.id === id)));
  }

  /** As a topic, it is worked out once for all who are watching. @param {string} raceId @returns {Promise<Replay | null>} */
  #fetchReplay(raceId) {
    return new Promise((resolve) => {
      readOnce(`replay:${raceId}`).then((replay) => {
        if (replay) this.#replays.set(raceId, replay);
        resolve(replay);
      });
      this.#skipping.signal.onabort = () => resolve(null);
    });
  }

  get #nextLive() {
    const { live, recordings } = this.#programme;
    const isAllThereIs = (/** @type {Race} */ race) => !recordings.length && race.status === "running";
    return live.find(({ id }) => !this.#done.has(id)) ?? live.find(isAllThereIs);
  }

  /** The closest that hasn't been shown, or else the one shown longest ago. */
  get #nextRecording() {
    const turn = (/** @type {Race} */ { id }) => this.#shown.lastIndexOf(id);
    return [...this.#programme.recordings].sort((one, other) => turn(one) - turn(other)).at(0);
  }

  /** @param {Race} race @param {boolean} isLive */
  async #show(race, isLive) {
    this.#shown = [...this.#shown.slice(-RACES_REMEMBERED), race.id];
    if (!isLive) return this.#replay(race, () => Boolean(this.#nextLive));
    if (this.#isSmall) this.#leaveProgramme();
    const final = await this.#watch(race);
    this.#done.add(race.id);
    // Those who saw the same race mustn't all ask for the next thing at once.
    await this.#linger(final ? RESULT_STAYS_MS * (this.#isSmall ? 1 + Math.random() : 1) : 1000);
    if (final?.status === "over" && final.seed !== null) await this.#replay(final, () => false);
  }

  /** Returns the race as it ended, or null if it wasn't shown that far. @param {Race} race @returns {Promise<Race | null>} */
  #watch(race) {
    const delayed = delayMsOf(race) ? t("watch.is_delayed", { delay: durationText(race.delay_s) }) : "";
    announce(race, "live", showsCards(race) ? delayed : t("watch.is_sealed"));
    return new Promise((resolve) => {
      const leave = () => {
        showing.close();
        resolve(null);
      };
      const showing = new Showing(structuredClone(race), byId("stage"), {
        shown: showMoment,
        ended: resolve,
        refused: leave,
        isCasual: this.#isSmall,
      });
      this.#skipping.signal.onabort = leave;
    });
  }

  /** @param {Race} race @param {() => boolean} givesWay */
  async #replay(race, givesWay) {
    const isCut = () => this.#skipping.signal.aborted || givesWay();
    if (isCut()) return;
    const replay = this.#replays.get(race.id) ?? (await this.#fetchReplay(race.id));
    if (isCut()) return;
    if (!replay) return this.#linger(RESULT_STAYS_MS);
    const recordings = replay.seats.map((seat) => new Recording(replay, seat));
    const lengthMs = lengthOf(recordings);
    const speed = Math.ceil(lengthMs / LONGEST_REPLAY_MS);
    announce(race, "recording", dateText(replay.started_at) + (speed > 1 ? ` · ${speed}×` : ""));
    const stage = new Stage(byId("stage"), race.variant, race.seats.length, true);
    /** @type {string[]} */
    const drawn = [];
    for (let ms = 0; !isCut(); ms = Math.min(ms + (document.hidden ? 0 : FRAME_MS * speed), lengthMs)) {
      recordings.forEach((recording, number) => {
        const count = recording.movesBy(ms);
        const runner = recordedRunner(recording, race.seats[number].player, count, ms);
        if (drawn[number] !== `${count} ${runner.status}`) stage.show(number, runner, recording.positions[count].table);
        drawn[number] = `${count} ${runner.status}`;
      });
      showMoment({ clock: clockText(ms), news: ms === lengthMs ? outcome(race) : "" });
      if (ms === lengthMs) return this.#linger(RESULT_STAYS_MS);
      await pause(FRAME_MS);
    }
  }

  /** @param {number} ms */
  async #linger(ms) {
    for (let left = ms; left > 0 && !this.#skipping.signal.aborted; left -= FRAME_MS) await pause(FRAME_MS);
  }
}

/** @param {{ clock: string, news: string }} moment */
function showMoment({ clock, news }) {
  fill(byId("watch-clock"), clock);
  fill(byId("news"), news || null);
}

/** @param {Race} race @param {"live" | "recording"} kind @param {string} terms */
function announce(race, kind, terms) {
  fill(byId("now-showing"), h("span", { class: `on-air ${kind}` }, t(`tv.${kind}`)), " ", gameText(race));
  const href = `/${kind === "live" ? "watch" : "replay"}/${race.id}`;
  fill(byId("caption"), terms, h("a", { href }, t("tv.open")));
  fill(byId("stage"));
  showMoment({ clock: "", news: "" });
}
