/** What a result means beyond its race: a personal best, an average, a place on the daily board, and the rivals to race again. */

import { averageProgress } from "../../ladder/average.js";
import { request } from "../../net/api.js";
import { kindOf } from "../../net/kinds.js";
import { isSeatOf } from "../../net/protocol.js";
import { askToChallenge, mayRaceRated, sendChallenge } from "../../site/people/challenge_form.js";
import { me } from "../../site/player.js";
import { exactTimeText, t } from "../../site/text.js";
import { attempt } from "../../site/ui/dialogs.js";
import { h } from "../../site/ui/dom.js";
import { LeagueRace } from "../kinds/league.js";
import { shortened } from "../names.js";
import { dailyResult } from "./daily_result.js";

/** @import { Daily, Race, Seat, Statistics } from "../../net/wire.d.ts" */

const RETRY_MS = 3000;

export class Afterwards {
  /** @type {Daily | null} */
  #daily = null;
  /** @type {Statistics | null} */
  #statistics = null;
  #isBest = false;
  #willBeBest = false;
  #race;
  #own;
  #changed;

  /** @param {Race} race @param {() => void} changed */
  constructor(race, changed) {
    this.#race = race;
    this.#own = race.seats.find((seat) => isSeatOf(race, seat, me?.id));
    this.#changed = changed;
    this.league = this.#own && race.billing?.deal ? new LeagueRace(race, changed) : null;
    if (this.#own && kindOf(race).isDaily) this.#readDaily();
    else if (this.#own && race.capacity === 1 && !race.tournament) this.#readStatistics(this.#own);
  }

  async #readDaily() {
    const { variant, started_at } = this.#race;
    this.#daily = await request("GET", `/api/daily/${variant}?day=${started_at?.slice(0, 10)}`).catch(() => null);
    if (this.#daily) this.#changed();
    else setTimeout(() => this.#readDaily(), RETRY_MS);
  }

  /** @param {Seat} own */
  async #readStatistics(own) {
    /** @type {Statistics | null} */
    const statistics = await request("GET", `/api/players/${own.player.id}/statistics`).catch(() => null);
    const { variant, seed } = this.#race;
    const bestMs = statistics?.best_times[variant]?.time_ms ?? Infinity;
    const counts = own.status === "cleared" && !own.hints;
    this.#statistics = statistics;
    this.#isBest = counts && bestMs === own.time_ms;
    // A waiting run's time is secret, and so not yet among the best times.
    const isWaiting =
      kindOf(this.#race).apart && seed === null && statistics && statistics.held_times[variant] !== own.time_ms;
    this.#willBeBest = counts && Boolean(isWaiting) && (own.time_ms ?? 0) < bestMs;
    this.#changed();
  }

  /** Only after the latest race of the five. */
  average() {
    const { id, variant } = this.#race;
    const latest = this.#statistics?.latest_times[variant];
    const isLatest = latest?.races[latest.races.length - 1] === id;
    if (!latest || !isLatest) return null;
    const average = averageProgress(latest, this.#statistics?.best_averages[variant]);
    if (this.#own?.hints) average.append(h("p", {}, t("table.hint_means_solo")));
    return average;
  }

  news() {
    const own = this.#own;
    return [
      own && this.#daily && dailyResult(this.#daily, own),
      own && (this.#isBest || this.#willBeBest) && personalBest(own, this.#isBest),
    ];
  }

  get #rivals() {
    const { seats, tournament } = this.#race;
    return tournament ? [] : seats.map(({ player }) => player).filter(({ id, level }) => id !== me?.id && !level);
  }

  ratedRematches() {
    const { id, variant, rated } = this.#race;
    const rematch = (/** @type {string} */ player) =>
      attempt(() => sendChallenge({ player, variant, rated: true, rematch_of: id }));
    return this.#rivals
      .filter((rival) => rated && this.#own && mayRaceRated(rival))
      .map((rival) => h("button", { class: "gold large", onclick: rematch(rival.id) }, t("challenge.rated_rematch")));
  }

  challenges() {
    return this.#rivals.map((rival) =>
      h(
        "button",
        { onclick: () => askToChallenge(rival, this.#race.variant) },
        t("challenge.title", { name: shortened(rival.name) }),
      ),
    );
  }
}

/** @param {Seat} seat @param {boolean} isOnProfile */
const personalBest = ({ player, time_ms }, isOnProfile) =>
  h(
    "p",
    { class: "best", role: "status" },
    h("strong", {}, t("result.personal_best", { time: exactTimeText(time_ms ?? 0) })),
    " ",
    isOnProfile ? h("a", { href: `/player/${player.id}` }, t("result.see_profile")) : t("duel.best_waits"),
  );
