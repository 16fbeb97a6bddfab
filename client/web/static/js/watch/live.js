import { adopt } from "../engine/adopt.js";
import { follow } from "../engine/game.js";
import { isCleared, onFoundations } from "../engine/table.js";
import { VARIANTS } from "../engine/variants.js";
import { RaceClock } from "../net/clock.js";
import { isFinal } from "../net/protocol.js";
import { Socket } from "../net/socket.js";
import { byId, fill, h, icon } from "../site/dom.js";
import { clockText, durationText, explain, t } from "../site/text.js";
import { Stage } from "./stage.js";

/** @import { Table } from "../engine/table.js" */
/** @import { Race, ToWatcher } from "../net/protocol.js" */

/** Follows a race on the page, to its end. */
export class LiveRace {
  #clock = new RaceClock();
  /** @type {Table[]} */
  #tables = [];
  /** @type {Stage | null} */
  #stage = null;
  #ticking = setInterval(() => this.#tick(), 200);
  #race;
  #socket;
  #ended;

  /** @param {Race} race @param {(race: Race) => void} ended */
  constructor(race, ended) {
    this.#race = race;
    this.#ended = ended;
    /** @type {Socket<ToWatcher>} */
    const socket = new Socket(`/ws/watch/${race.id}`, {
      heard: (message) => this.#hear(message),
      lost: () => byId("reconnecting").removeAttribute("hidden"),
      closed: (code) => fill(byId("caption"), explain(code ?? "offline")),
    });
    this.#socket = socket;
  }

  /** @param {ToWatcher} message */
  #hear(message) {
    if (message.t === "error") return;
    byId("reconnecting").hidden = true;
    if (message.t === "watching") {
      showAudience(message.count);
    } else if (message.t === "move") {
      const { seat, m, up, view } = message;
      const table = this.#tables[seat];
      this.#tables[seat] = view
        ? adopt(table.variant, view, table)
        : follow({ table, previous: null, turned: [] }, m, up).table;
      this.#showSeat(seat);
    } else if (message.t === "progress") {
      const { seat, foundation, peak, status } = message;
      Object.assign(this.#race.seats[seat], { foundation, peak, status });
      this.#showSeat(seat);
    } else {
      this.#race = message.race;
      if (message.t !== "end") this.#setStage(message);
      for (const number of this.#race.seats.keys()) this.#showSeat(number);
      this.#showCaption();
    }
    if (!isFinal(this.#race)) return;
    this.#socket.close();
    clearInterval(this.#ticking);
    fill(byId("audience"));
    this.#ended(this.#race);
  }

  /** @param {Extract<ToWatcher, { views?: unknown }>} state */
  #setStage({ race, views, clock_ms = 0, watching }) {
    const chosen = this.#stage?.chosen;
    this.#clock.ms = clock_ms;
    this.#tables = (views ?? []).map((view) => adopt(VARIANTS[race.variant], view, undefined));
    this.#stage = new Stage(byId("stage"), race.variant, race.seats.length, Boolean(views));
    if (chosen) this.#stage.choose(chosen);
    if (watching) showAudience(watching);
  }

  /** @param {number} number */
  #showSeat(number) {
    const [seat, table] = [this.#race.seats[number], this.#tables.at(number)];
    if (!table || !this.#race.delay_s || isFinal(this.#race)) return this.#stage?.show(number, seat, table);
    // Progress is never delayed, and would spoil a table that is.
    const foundation = onFoundations(table);
    const status = isCleared(table) ? "cleared" : "playing";
    this.#stage?.show(number, { ...seat, foundation, peak: foundation, status }, table);
  }

  #showCaption() {
    const { id, status, spectate, delay_s } = this.#race;
    const terms =
      spectate === "sealed"
        ? t("watch.is_sealed")
        : delay_s
          ? t("watch.is_delayed", { delay: durationText(delay_s) })
          : "";
    const text = status === "aborted" ? t("error.aborted") : status === "waiting" ? t("watch.not_started") : terms;
    fill(byId("caption"), text, !isFinal(this.#race) && h("a", { href: `/overlay/${id}` }, t("watch.overlay")));
  }

  #tick() {
    const { status, spectate, delay_s } = this.#race;
    const behindMs = spectate === "open" ? delay_s * 1000 : 0;
    // A delay counts down too, so that tables that stand still don't look broken.
    const ms = status === "countdown" || status === "running" ? this.#clock.ms - behindMs : 0;
    fill(byId("watch-clock"), ms < 0 ? `−${clockText(999 - ms)}` : clockText(ms));
  }
}

/** @param {number} count */
const showAudience = (count) => fill(byId("audience"), icon("eye"), t("watch.watching", { n: count }));
