import { commitmentOf } from "../engine/deal.js";
import { Recording } from "../engine/recording.js";
import { VARIANTS } from "../engine/variants.js";
import { request } from "../net/api.js";
import { fill, h, icon } from "../site/dom.js";
import { attempt } from "../site/notices.js";
import { me } from "../site/player.js";
import { shareBox } from "../site/sharing.js";
import { thisTab } from "../site/storage.js";
import { t } from "../site/text.js";
import { backToEvent } from "../tournament/call.js";
import { Coach } from "../watch/coach.js";
import { progressChart } from "./chart.js";
import { goToRace, practise, RESULT_SEEN, raceGhost } from "./going.js";
import { dealText } from "./names.js";
import { seekRival } from "./queue.js";
import { headline, reason, standings } from "./standings.js";

/** @import { Race, Rematch, Replay } from "../net/protocol.js" */

const FOLLOW_REMATCH_AFTER_S = 5;
const RETRY_MS = 3000;

/** A race that is over: its result, and what to do next. */
export class Result {
  /** @type {Recording[] | null} */
  #recordings = null;
  /** @type {Rematch | null} */
  #rematch = null;
  #secondsToRematch = 0;
  #following = 0;
  #coach;
  #element;
  #race;
  #promised;
  #finishTable;

  /**
   * @param {HTMLElement} element @param {Race} race
   * @param {string | null} promised The commitment as this page first saw it.
   * @param {(recording: Recording) => void} finishTable
   */
  constructor(element, race, promised, finishTable) {
    this.#element = element;
    this.#race = race;
    this.#promised = promised;
    this.#finishTable = finishTable;
    this.#coach = new Coach(race.id, () => this.#render());
    this.#render();
    if (race.seed === null) return;
    this.#fetchReplay();
    if (this.#number >= 0 && race.seats[this.#number].status !== "cleared") this.#coach.ask();
  }

  get #number() {
    return this.#race.seats.findIndex((seat) => seat.player.id === me?.id && !seat.ghost);
  }

  /** @param {Rematch | null} rematch */
  offer(rematch) {
    if (!rematch || rematch.race === this.#rematch?.race) return;
    this.#rematch = rematch;
    this.#stay();
    if (rematch.by === me?.id || thisTab.get(RESULT_SEEN) !== this.#race.id) return;
    thisTab.set(RESULT_SEEN, null);
    this.#secondsToRematch = FOLLOW_REMATCH_AFTER_S;
    this.#following = setInterval(() => {
      if (document.querySelector("dialog[open]") || this.#element.hidden) return this.#stay();
      if (--this.#secondsToRematch > 0) return this.#render();
      clearInterval(this.#following);
      goToRace(rematch.race, "seated");
    }, 1000);
    this.#render();
  }

  /** The player was there at the end, and so follows a rematch, even after a reload. */
  noteWitnessed() {
    thisTab.set(RESULT_SEEN, this.#race.id);
  }

  #stay() {
    clearInterval(this.#following);
    this.#secondsToRematch = 0;
    this.#render();
  }

  async #fetchReplay() {
    /** @type {Replay | null} */
    const replay = await request("GET", `/api/races/${this.#race.id}/replay`).catch(() => null);
    if (!replay) return void setTimeout(() => this.#fetchReplay(), RETRY_MS);
    this.#recordings = replay.seats.map((seat) => new Recording(replay, seat));
    this.#render();
  }

  #render() {
    const race = this.#race;
    const number = this.#number;
    fill(
      this.#element,
      h("p", { class: "muted" }, `${t(`variant.${race.variant}`)} · ${dealText(race)}`),
      h("h1", { tabindex: -1 }, headline(race, race.seats[number])),
      h("p", { class: "lead" }, reason(race)),
      h("div", { role: "status" }, this.#rematchOffer()),
      h("div", { class: "row" }, this.#nextRace(number)),
      race.rated && !race.tournament && number >= 0 && h("p", { class: "muted" }, t("ladder.rematch_unrated")),
      standings(race),
      didBotsFinishAlone(race) && h("p", { class: "muted" }, t("bot.hurried")),
      race.seed === null ? h("p", { class: "notice" }, t("deal.sealed")) : this.#whatTheSeedOpens(number),
    );
  }

  /** @param {number} number */
  #whatTheSeedOpens(number) {
    const race = this.#race;
    const recordings = this.#recordings;
    const own = recordings?.[number];
    const [words, ...ways] = (own && this.#coach.verdict(own, number)) ?? [];
    const chart = recordings && progressChart(recordings, VARIANTS[race.variant].cards);
    if (recordings) chart?.querySelector(".plot")?.append(...this.#coach.marks(recordings));
    return [
      h("div", { class: "coach row", role: "status" }, words, own && this.#coach.linkToLoss(own, number), ways),
      h("h2", {}, t("result.chart")),
      chart ?? h("div", { class: "chart" }),
      h("div", { class: "row" }, this.#thisDeal(number)),
      h("div", { class: "stack" }, race.seats.length === 1 && number === 0 && challenge(race)),
      this.#seedCheck(),
    ];
  }

  #rematchOffer() {
    const rival = this.#race.seats.find(({ player }) => player.id === this.#rematch?.by && player.id !== me?.id);
    if (!rival) return null;
    return h(
      "div",
      { class: "notice row" },
      h("span", {}, t("result.rematch_offered", { name: rival.player.name })),
      this.#secondsToRematch > 0 && [
        h("span", { "aria-hidden": "true" }, t("result.rematch_in", { n: this.#secondsToRematch })),
        h("button", { onclick: () => this.#stay() }, t("result.stay")),
      ],
    );
  }

  /** @param {number} number */
  #nextRace(number) {
    const { id, variant, origin, seats } = this.#race;
    const button = (/** @type {string} */ text, /** @type {() => Promise<unknown>} */ act, kind = "primary") =>
      h("button", { class: `large ${kind}`, onclick: attempt(act) }, text);
    if (this.#race.tournament) return backToEvent(this.#race);
    if (number < 0) return null;
    if (origin === "daily") {
      return h(
        "a",
        { class: "button primary large", href: `/daily/${variant}?day=${this.#race.started_at?.slice(0, 10)}` },
        t("deal.board"),
      );
    }
    if (origin === "ghost") return button(t("watch.ghost_again"), () => raceGhost(id, 1));
    if (seats.length === 1) return button(t("result.new_deal"), () => practise(variant));
    return [
      button(t("result.rematch"), async () =>
        goToRace((await request("POST", `/api/races/${id}/rematch`)).id, "ready"),
      ),
      origin === "queue" && button(t("result.new_rival"), () => seekRival(variant), ""),
    ];
  }

  /** @param {number} number */
  #thisDeal(number) {
    const { id, variant, seed, seats } = this.#race;
    const recording = this.#recordings?.[number];
    // The replay opens on the winner, and the coach speaks of the seat that is shown.
    const isOwnLoss = number >= 0 && seats[number].place !== 1;
    return [
      h(
        "a",
        { class: "button", href: `/replay/${id}${isOwnLoss ? `?seat=${number}` : ""}` },
        icon("play"),
        t("watch.see_replay"),
      ),
      recording &&
        seats[number].status !== "cleared" &&
        h("button", { "data-key": "finish", onclick: () => this.#finishTable(recording) }, t("result.finish_table")),
      h("button", { onclick: attempt(() => practise(variant, seed)) }, icon("restart"), t("result.play_again")),
      h(
        "a",
        { class: "button", href: `/api/races/${id}/replay`, download: true },
        icon("download"),
        t("result.download"),
      ),
    ];
  }

  #seedCheck() {
    const { variant, seed } = this.#race;
    const holds = commitmentOf(variant, seed ?? "") === this.#promised;
    return h(
      "details",
      { class: "seed" },
      h(
        "summary",
        { class: holds ? "good" : "bad" },
        t(holds ? "result.seed_holds" : "result.seed_fails"),
        " ",
        h("code", {}, seed),
      ),
      h("p", {}, t("result.seed_explained")),
      h("p", {}, h("code", {}, this.#promised)),
    );
  }
}

/** @param {Race} race */
const didBotsFinishAlone = ({ seats }) =>
  seats.some(({ player, status }) => player.level && status !== "unfinished") &&
  seats.every(({ player, status }) => player.level || status === "stopped" || status === "resigned");

/** @param {Race} race */
const challenge = (race) => [
  h("h2", {}, t("watch.challenge")),
  h("p", { class: "muted" }, t("watch.challenge_means")),
  shareBox(`/challenge/${race.id}`, t("watch.challenge")),
];
