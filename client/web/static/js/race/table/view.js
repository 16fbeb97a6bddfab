import { onFoundations, percentOf } from "../../engine/table.js";
import { request } from "../../net/api.js";
import { isAgainstTheClock, kindOf } from "../../net/kinds.js";
import { sound } from "../../site/device/sound.js";
import { thisTab } from "../../site/device/storage.js";
import { load } from "../../site/loading.js";
import { raceTheClock } from "../../site/navigation/to_race.js";
import { clockText, exactTimeText, explain, t } from "../../site/text.js";
import { announce, attempt, confirmed, toast } from "../../site/ui/dialogs.js";
import { byId, fill, h } from "../../site/ui/dom.js";
import { TableView } from "../../table/table_view.js";
import { duelTerms } from "../kinds/duel.js";
import { heatBars } from "../kinds/heat.js";
import { warnOfTime } from "../narration.js";
import { roundTripText, showCredit } from "../result/credit.js";
import { statusText } from "../result/standings.js";
import { doCardsMatter, LAST_MINUTE_MS, progressBar } from "./progress.js";
import { DONE, statusFor } from "./status.js";

/** @import { Table } from "../../engine/table.js" */
/** @import { Race, Rating, Statistics } from "../../net/wire.d.ts" */
/** @import { OwnSeat } from "./seat.js" */
/** @import { Notice } from "./status.js" */

/** @param {string} id @param {string | number} text */
const setText = (id, text) => fill(byId(id), text);

/** @param {Race} race */
const fieldOf = (race) => race.heat?.field ?? race.seats.length;

/** The phrase that says what a hint would cost, if the result could go on a board. @param {Race} race */
function costOfAHint({ origin, capacity, custom_seed, spectate, counts_for_average }) {
  if (capacity > 1 || custom_seed || spectate !== "sealed" || !kindOf({ origin }).hasBoard) return null;
  return counts_for_average ? "table.hint_means_solo" : "table.hint_means";
}

/** The player's average so far, if it has a time that leaving this deal could waste. @param {OwnSeat} own */
async function averageAtStake({ race, seat }) {
  if (!race.counts_for_average) return null;
  /** @type {Statistics} */
  const { latest_times, best_averages } = await request("GET", `/api/players/${seat.player.id}/statistics`);
  const latest = latest_times[race.variant];
  if (!latest?.times_ms.slice(-4).some((ms) => ms !== null)) return null;
  /** @type {typeof import("../../ladder/average.js")} */
  const { averageProgress } = await load(import.meta.resolve("../../ladder/average.js"));
  return [h("p", {}, t("average.leaving")), averageProgress(latest, best_averages[race.variant])];
}

/** The table of a race: its clock, the rivals, and the ways to stop. */
export class PlayingView extends TableView {
  #own;
  /** What has been warned of, so that it is said once. @type {string | null} */
  #warned = null;
  /** @type {import("./ending.js").Ending | null} */
  #ending = null;
  /** @type {Promise<void> | null} */
  #endingLoads = null;
  /** @type {string[]} */
  #statuses = [];
  /** By player; null while it is asked for, or if they have none. @type {Map<string, Rating | null>} */
  #ratings = new Map();

  /** @param {string} variant @param {OwnSeat} game */
  constructor(variant, game) {
    super(variant, game);
    this.#own = game;
    this.#wireControls();
    setInterval(() => this.#tick(), 100);
  }

  render() {
    super.render();
    const own = this.#own;
    if (!own.position) return;
    this.control("hint", !own.race.rated, own.isPlaying);
    this.control("stop", true, own.isPlaying);
    this.control("resign", fieldOf(own.race) > 1, own.isPlaying);
    this.control("new-deal", isAgainstTheClock(own.race), true);
    this.#renderProgress(own, own.position.table);
    byId("rivals").dataset.seats = String(byId("rivals").childElementCount);
    this.#tick();
  }

  #wireControls() {
    const isSolo = fieldOf(this.#own.race) === 1;
    /** @param {string} name @param {() => void} act */
    const ifConfirmed =
      (name, act, means = `table.${name}_means`) =>
      async () => {
        if (await confirmed(t(`table.${name}_sure`), t(means), t(`table.${name}`))) act();
      };
    const actions = {
      "restart-game": () => this.askToRestart(t("table.restart_means")),
      hint: () => this.#askForHint(),
      stop: ifConfirmed("stop", () => this.#own.say("stop"), isSolo ? "table.stop_means_solo" : undefined),
      resign: ifConfirmed("resign", () => this.#own.say("resign")),
      "round-trip": () => showCredit(this.#own),
    };
    this.wire(actions);
    byId("new-deal").onclick = attempt(() => this.#dealAnew());
  }

  async #askForHint() {
    const own = this.#own;
    const cost = own.link === "connected" && costOfAHint(own.race);
    if (cost && thisTab.get("hinted") !== own.race.id) {
      if (!(await confirmed(t("table.hint_sure"), t(cost), t("table.hint")))) return;
      thisTab.set("hinted", own.race.id);
    }
    if (!own.askForHint()) toast(t("table.hint_offline"));
  }

  /** The game that is left is ended, so that it doesn't wait on the home page. */
  async #dealAnew() {
    const own = this.#own;
    if (own.link !== "connected") return toast(explain("offline"));
    if (own.isPlaying) {
      const average = await averageAtStake(own);
      const [title, means] = [t("table.new_deal_sure"), t("table.stop_means_solo")];
      if ((own.moves || average) && !(await confirmed(title, means, t("result.new_deal"), average))) return;
      own.say("stop");
    }
    await raceTheClock(own.race.variant);
  }

  /** @param {Race["seats"][number]} seat */
  #ratingOf({ player: { id, account } }) {
    if (account && !this.#ratings.has(id) && this.#own.link === "connected") {
      this.#ratings.set(id, null);
      request("GET", `/api/players/${id}`).then(
        ({ ratings }) => {
          this.#ratings.set(id, ratings[this.hand.board.variant.name]);
          this.render();
        },
        ({ code }) => code === "offline" && this.#ratings.delete(id),
      );
    }
    return this.#ratings.get(id);
  }

  /** @param {OwnSeat} own @param {Table} table */
  #renderProgress(own, table) {
    const { variant, seats, heat } = own.race;
    const foundation = onFoundations(table);
    const figures = { foundation, percent: percentOf(table), peak: Math.max(own.seat.peak, foundation) };
    const bars = heat
      ? heatBars(own.race, { ...seats[0], ...figures })
      : seats.map((seat, number) =>
          progressBar(variant, number === own.number ? { ...seat, ...figures } : seat, number, this.#ratingOf(seat)),
        );
    fill(byId("rivals"), bars);
    seats.forEach(({ player, status }, number) => {
      if (this.#statuses[number] === "playing" && status !== "playing")
        announce(`${player.name}: ${statusText(seats[number], seats)}`);
      this.#statuses[number] = status;
    });
  }

  #tick() {
    const own = this.#own;
    const isRunning = own.race.status === "running";
    if (isRunning || own.seat.status === "cleared") this.#renderClock(own);
    setText("round-trip-ms", roundTripText(own));
    const notice = isRunning ? statusFor(own) : null;
    this.#renderNotice(notice === DONE ? null : notice);
    if (this.hand.game.moves > 0 || !this.hand.game.isPlaying) this.#showEnding(own, notice === DONE);
  }

  /** The first table comes sooner without this. @param {OwnSeat} own @param {boolean} isDone */
  #showEnding(own, isDone) {
    this.#ending?.show(own, isDone);
    this.#endingLoads ??= load(import.meta.resolve("./ending.js")).then(({ Ending }) => {
      this.#ending = new Ending(this.hand);
    });
  }

  /** The time is the seat's own, as on its result. The time left goes by the race's clock, as the limit does. @param {OwnSeat} own */
  #renderClock(own) {
    const { seats, time_limit_s } = own.race;
    const leftMs = Math.max(time_limit_s * 1000 - own.clock.ms, 0);
    const hasCleared = own.seat.status === "cleared";
    if (own.isPlaying) warnOfTime(leftMs);
    const isLate = leftMs < LAST_MINUTE_MS && !hasCleared;
    setText("clock", hasCleared ? exactTimeText(own.seatMs) : clockText(isLate ? leftMs + 999 : own.seatMs));
    setText(
      "clock-label",
      isLate ? t("table.time_left") : t("table.time_of", { limit: clockText(time_limit_s * 1000) }),
    );
    byId("clock-figure").classList.toggle("late", isLate);
    const mayCardsDecide = seats.length > 1 && doCardsMatter(own.race, own.clock.ms);
    setText("legend", mayCardsDecide ? t("table.cards_decide") : (duelTerms(own.race) ?? t("table.legend")));
    byId("legend").classList.toggle("late", mayCardsDecide);
  }

  /** @param {Notice | null} notice */
  #renderNotice(notice) {
    const element = byId("warning");
    fill(element, notice?.content);
    element.className = notice?.look ?? "";
    if (notice && notice.name !== this.#warned) {
      announce(element.textContent ?? "");
      if (notice.name === "idle" || notice.name === "chasing") sound("call");
    }
    this.#warned = notice?.name ?? null;
  }
}
