import { commitmentOf } from "../../engine/deal.js";
import { Recording } from "../../engine/recording.js";
import { request } from "../../net/api.js";
import { kindOf } from "../../net/kinds.js";
import { doneAt, isSeatOf } from "../../net/protocol.js";
import { follow } from "../../site/connection.js";
import { thisTab } from "../../site/device/storage.js";
import { backToEvent } from "../../site/inbox/calls.js";
import { load } from "../../site/loading.js";
import { askForDuel, RESULT_SEEN, raceGhost, raceTheClock, soloAddress } from "../../site/navigation/to_race.js";
import { me } from "../../site/player.js";
import { exactTimeText, t } from "../../site/text.js";
import { attempt } from "../../site/ui/dialogs.js";
import { fill, h, icon } from "../../site/ui/dom.js";
import { shareBox } from "../../site/ui/sharing.js";
import { followRun, runNotice } from "../kinds/duel.js";
import { heatHeadline, heatOutcome } from "../kinds/heat.js";
import { dealText } from "../names.js";
import { NEXT, nextKey } from "../next_race.js";
import { reviewOnceLoaded } from "../review/later.js";
import { retryAddress } from "../review/links.js";
import { seekRival } from "../room/queue.js";
import { winningHand } from "./celebration.js";
import { progressChart } from "./chart.js";
import { Coach } from "./coach.js";
import { creditExplained } from "./credit.js";
import { goToRematch, RematchOffer } from "./rematch.js";
import { hasCredit, headline, howCreditDecided, isWin, ratingChange, reason, standings } from "./standings.js";

/** @import { Race, Rematch, Replay } from "../../net/wire.d.ts" */

const RETRY_MS = 3000;
const NOTICEABLY_LATER_MS = 1000;

/** A race that is over: its result, and what to do next. */
export class Result {
  /** @type {Recording[] | null} */
  #recordings = null;
  #isTimeHeld = false;
  /** @type {import("./afterwards.js").Afterwards | null} */
  #afterwards = null;
  #coach;
  #rematch;
  #element;
  #race;
  #promised;
  #hasLostMoves;

  /**
   * @param {HTMLElement} element @param {Race} race
   * @param {string | null} promised The commitment as this page first saw it.
   */
  constructor(element, race, promised, hasLostMoves = false) {
    this.#hasLostMoves = hasLostMoves;
    this.#element = element;
    this.#race = race;
    this.#promised = promised;
    this.#coach = new Coach(race.id, () => this.#render());
    const mayFollow = () => !element.hidden && !document.querySelector("dialog[open]");
    this.#rematch = new RematchOffer(race, mayFollow, () => this.#render());
    this.#render();
    this.#useSeed();
    this.#askIfTimeIsHeld();
    if (kindOf(race).apart && race.seed === null) followRun(race, (opened) => this.update(opened));
    if (this.#number >= 0 && isRatingHeld(race)) this.#awaitRatings();
    this.#loadAfterwards();
  }

  #awaitRatings() {
    const stop = follow(`race:${this.#race.id}`, (/** @type {Race} */ now) => {
      if (now.seats[0].rating === null) return;
      stop();
      this.update({ ...this.#race, seats: now.seats });
    });
  }

  async #loadAfterwards() {
    /** @type {typeof import("./afterwards.js")} */
    const { Afterwards } = await load(import.meta.resolve("./afterwards.js"));
    this.#afterwards = new Afterwards(this.#race, () => this.#render());
    this.#render();
  }

  /** A heat's result goes on changing until its round is over, and a run's until its duel is. @param {Race} race */
  update(race) {
    const wasSealed = this.#race.seed === null;
    this.#race = race;
    this.#render();
    if (wasSealed) this.#useSeed();
  }

  /** The daily deal's board, which its result leads to, tells of a held result itself. */
  async #askIfTimeIsHeld() {
    const { seats, variant, tournament } = this.#race;
    const own = seats[this.#number];
    if (own?.status !== "cleared" || kindOf(this.#race).isDaily || tournament) return;
    const statistics = await request("GET", `/api/players/${own.player.id}/statistics`).catch(() => null);
    this.#isTimeHeld = statistics?.held_times[variant] === own.time_ms;
    this.#render();
  }

  #useSeed() {
    if (this.#race.seed === null) return;
    this.#fetchReplay();
    if (this.#number >= 0 && this.#race.seats[this.#number].status !== "cleared") this.#coach.ask();
  }

  get #number() {
    return this.#race.seats.findIndex((seat) => isSeatOf(this.#race, seat, me?.id));
  }

  /** @param {Rematch | null} rematch */
  offer(rematch) {
    this.#rematch.take(rematch);
  }

  /** The player was there at the end, and so follows a rematch, even after a reload. */
  noteWitnessed() {
    thisTab.set(RESULT_SEEN, this.#race.id);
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
    const byCredit = howCreditDecided(race);
    const { apart, next } = kindOf(race);
    const hasWon = isWin(race, race.seats[number]);
    const change = number >= 0 && ratingChange(race.seats[number]);
    fill(
      this.#element,
      h(
        "div",
        { class: hasWon ? "outcome won felt" : "outcome" },
        h("h1", { tabindex: -1 }, headline(race, race.seats[number], heatHeadline(race))),
        h("p", { class: "lead" }, reason(race)),
        h("p", { class: "muted" }, `${t(`variant.${race.variant}`)} · ${dealText(race)}`),
        change && h("p", {}, t("ladder.rating"), " ", change),
        hasWon && winningHand(),
      ),
      this.#hasLostMoves && h("p", { class: "notice" }, t("result.moves_lost")),
      heatOutcome(race),
      number >= 0 && isRatingHeld(race) && h("p", { class: "notice" }, t("ladder.rating_held")),
      next === "duel" && number >= 0 && race.seats.length === 1 && runNotice(race),
      h("div", { role: "status" }, this.#afterwards?.league?.notice(race)),
      h("div", { role: "status" }, this.#isTimeHeld && heldNotice(race.seats[number])),
      h("div", { role: "status" }, this.#rematch.view()),
      h("div", { class: "row next" }, this.#nextRace(number), this.#afterwards?.ratedRematches()),
      this.#afterwards?.average(),
      // It comes late, and above the buttons it would move them from under a finger.
      !this.#hasLostMoves && reviewOnceLoaded(this.#recordings, number, this.#coach),
      byCredit && h("p", { class: "muted" }, byCredit),
      race.rated && next === "rematch" && number >= 0 && h("p", { class: "muted" }, t("ladder.rematch_unrated")),
      h("div", { class: "stack" }, this.#afterwards?.news()),
      standings(race),
      h("div", { class: "row" }, this.#afterwards?.challenges()),
      hasCredit(race) && creditExplained(),
      didBotsPlayAhead(race) && h("p", { class: "muted" }, t("bot.played_ahead")),
      race.seed === null
        ? !apart && h("p", { class: "notice" }, t(race.heat ? "heat.sealed" : "deal.sealed"))
        : this.#whatTheSeedOpens(number),
    );
  }

  /** @param {number} number */
  #whatTheSeedOpens(number) {
    const race = this.#race;
    const recordings = this.#recordings;
    const own = recordings?.[number];
    const [words, ...ways] = (own && this.#coach.verdict(own, number)) ?? [];
    const chart = recordings && progressChart(recordings);
    if (recordings) chart?.querySelector(".plot")?.append(...this.#coach.marks(recordings));
    return [
      h("div", { class: "coach row", role: "status" }, words, own && this.#coach.linkToLoss(number), ways),
      h("h2", {}, t("result.chart")),
      chart ?? h("div", { class: "chart" }),
      h("div", { class: "row" }, this.#thisDeal(number)),
      h("div", { class: "stack" }, challenge(race, number)),
      this.#record(),
    ];
  }

  /** @param {number} number */
  #nextRace(number) {
    const race = this.#race;
    const { id, variant } = race;
    const { next, isQueued } = kindOf(race);
    /** @param {string} text @param {() => Promise<unknown>} act */
    const button = (text, act, kind = "primary", hasKey = kind === "primary") =>
      h("button", { class: `large ${kind}`, ...(hasKey && NEXT), onclick: attempt(act) }, text, hasKey && nextKey());
    const newRival = (kind = "primary") => button(t("result.new_rival"), () => seekRival(variant), kind, true);
    if (next === "event") return this.#afterwards?.league?.buttons(race) ?? backToEvent(race);
    if (number < 0) return null;
    if (next === "board") {
      const href = `/daily/${variant}?day=${race.started_at?.slice(0, 10)}`;
      return h("a", { class: "button primary large", href }, t("deal.board"));
    }
    if (next === "duel") return [newRival(), button(t("duel.another"), () => askForDuel(variant, race.rated), "")];
    if (next === "ghost") return button(t("watch.ghost_again"), () => raceGhost(id, 1));
    if (race.seats.length === 1) return button(t("result.new_deal"), () => raceTheClock(variant));
    if (race.seats.every(({ player }, seat) => seat === number || player.is_deleted)) return newRival();
    return [button(t("result.rematch"), () => goToRematch(id), "primary", !isQueued), isQueued && newRival("")];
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
        !seats[number].ghost &&
        h(
          "a",
          { class: "button", href: retryAddress(recording, recording.seat.moves.length) },
          t("result.finish_table"),
        ),
      h("a", { class: "button", href: soloAddress(variant, seed ?? "") }, icon("restart"), t("result.play_again")),
      h(
        "button",
        { onclick: attempt(() => raceGhost(id, winnerOf(this.#race))) },
        icon("ghost"),
        t(seats.length > 1 ? "watch.race_winner" : "watch.race_this"),
      ),
    ];
  }

  /** Few want these, so they are folded away unless the check fails. */
  #record() {
    const { id, variant, seed } = this.#race;
    const holds = commitmentOf(variant, seed ?? "") === this.#promised;
    return h(
      "details",
      { class: "record", open: !holds },
      h("summary", {}, t("result.record")),
      h(
        "p",
        { class: holds ? "good" : "bad" },
        t(holds ? "result.seed_holds" : "result.seed_fails"),
        " ",
        h("code", {}, seed),
      ),
      h("p", {}, t("result.seed_explained")),
      h("p", {}, h("code", {}, this.#promised)),
      h(
        "a",
        { class: "button", href: `/api/races/${id}/replay`, download: true },
        icon("download"),
        t("result.download"),
      ),
    );
  }
}

/** @param {Race["seats"][number]} seat */
const heldNotice = ({ time_ms }) =>
  h("p", { class: "notice" }, t("ladder.time_held", { time: exactTimeText(time_ms ?? 0) }));

/** @param {Race} race */
const isRatingHeld = ({ rated, status, seats }) =>
  rated && status === "over" && seats.length > 1 && seats[0].rating === null;

/** @param {Race} race */
function didBotsPlayAhead({ seats }) {
  const peopleDoneAt = Math.max(...seats.filter(({ player }) => !player.level).map(doneAt));
  return seats.some((seat) => seat.player.level && doneAt(seat) > peopleDoneAt + NOTICEABLY_LATER_MS);
}

/** @param {Race} race */
const winnerOf = ({ seats }) => seats.findIndex(({ place }) => place === 1);

/** The link is to the reader's own ghost, or for a spectator the winner's. @param {Race} race @param {number} number */
const challenge = (race, number) => [
  h("h2", {}, t("watch.challenge")),
  h("p", { class: "muted" }, t(number < 0 ? "watch.challenge_means_winner" : "watch.challenge_means")),
  shareBox(
    `/challenge/${race.id}${number < 0 || number === winnerOf(race) ? "" : `?seat=${number}`}`,
    t("watch.challenge"),
  ),
];
