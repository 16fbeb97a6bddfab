import { Board } from "../board/board.js";
import { looseCard } from "../board/card.js";
import { canGoBack } from "../engine/game.js";
import { canAuto, onFoundations } from "../engine/table.js";
import { VARIANTS } from "../engine/variants.js";
import { Hand } from "../play/hand.js";
import { playByKeyboard } from "../play/keyboard.js";
import { playByPointer } from "../play/pointer.js";
import { byId, fill, h } from "../site/dom.js";
import { announce, closeButton, confirmed, showDialog, toast } from "../site/notices.js";
import { choose } from "../site/shell.js";
import { isMuted, sound } from "../site/sound.js";
import { clockText, t } from "../site/text.js";
import { progressBar } from "./progress.js";
import { OwnSeat } from "./seat.js";
import { scoreText } from "./standings.js";

/** @import { Table } from "../engine/table.js" */
/** @import { Race } from "../net/protocol.js" */
/** @import { Playable } from "../play/hand.js" */

const WARN_OF_IDLENESS_MS = 30_000;
const LAST_MINUTE_MS = 60_000;

/** @param {string} id @param {string | number} text */
const setText = (id, text) => fill(byId(id), text);

/** The table with its figures and controls. */
export class PlayingView {
  /** What has been warned of, so that it is said once. @type {string | null} */
  #warned = null;
  /** @type {string[]} */
  #statuses = [];
  #race;

  /** @param {Race} race @param {Playable} game */
  constructor(race, game) {
    this.#race = race;
    this.hand = new Hand(new Board(byId("board"), VARIANTS[race.variant], true), game);
    playByPointer(this.hand);
    const press = (/** @type {string} */ id) => () => byId(id).offsetParent && byId(id).click();
    const keys = {
      KeyU: "undo",
      KeyZ: "undo",
      KeyR: "restart-game",
      KeyH: "hint",
      KeyA: "auto",
      KeyV: "waste",
      KeyM: "mute",
      Slash: "keys",
    };
    playByKeyboard(this.hand, Object.fromEntries(Object.entries(keys).map(([code, id]) => [code, press(id)])));
    this.#wireControls();
    setInterval(() => this.#tick(), 100);
  }

  /** Null once the table is played on alone. */
  get #own() {
    return this.hand.game instanceof OwnSeat ? this.hand.game : null;
  }

  render() {
    const { game } = this.hand;
    const own = this.#own;
    this.#race = own?.race ?? this.#race;
    this.hand.catchUp();
    if (!game.position) return;
    const { table } = game.position;
    const { variant } = table;
    setText("score", scoreText(table.score));
    setText("moves", game.moves);
    setText("passes", variant.maxRecycles === Infinity ? "∞" : variant.maxRecycles - table.recycles);
    const canUndo = game.isPlaying && canGoBack(game.position);
    this.#control("undo", variant.allowsUndo, canUndo);
    this.#control("restart-game", variant.allowsUndo, canUndo);
    this.#control("hint", own !== null && !this.#race.rated, game.isPlaying);
    this.#control("stop", own !== null, game.isPlaying);
    this.#control("resign", own !== null && this.#race.seats.length > 1, game.isPlaying);
    this.#control("waste", true, table.piles.w.length > 0);
    this.#control("auto", game.isPlaying && canAuto(table), true);
    this.#control("to-result", own === null, true);
    this.#renderProgress(table);
    this.#tick();
  }

  /** @param {string | null} move */
  showHint(move) {
    if (move === "auto") toast(t("table.hint_auto"));
    else if (move) this.hand.showHint(move);
    else toast(t(this.hand.board.variant.allowsUndo ? "table.no_hint" : "table.no_hint_no_undo"));
  }

  /** @param {string} id @param {boolean} isShown @param {boolean} isEnabled */
  #control(id, isShown, isEnabled) {
    byId(id).hidden = !isShown;
    // Not `disabled`, which would drop the keyboard's focus.
    byId(id).setAttribute("aria-disabled", String(!isEnabled));
  }

  #wireControls() {
    const { hand } = this;
    const ifConfirmed = (/** @type {string} */ name, /** @type {() => void} */ act) => async () => {
      if (await confirmed(t(`table.${name}_sure`), t(`table.${name}_means`), t(`table.${name}`))) act();
    };
    const actions = {
      undo: () => hand.say("undo"),
      auto: () => hand.say("auto"),
      "restart-game": ifConfirmed("restart", () => hand.say("restart")),
      hint: () => this.#own?.askForHint(),
      stop: ifConfirmed("stop", () => this.#own?.say("stop")),
      resign: ifConfirmed("resign", () => this.#own?.say("resign")),
      waste: () => hand.board.table && showWaste(hand.board.table),
      mute: () => choose("sound", isMuted() ? "on" : "off"),
    };
    for (const [id, act] of Object.entries(actions)) {
      byId(id).onclick = () => byId(id).getAttribute("aria-disabled") === "true" || act();
    }
  }

  /** @param {Table} table */
  #renderProgress(table) {
    const own = this.#own;
    const { variant, seats } = this.#race;
    const foundation = onFoundations(table);
    const bars = seats.map((seat, number) =>
      progressBar(
        variant,
        number === own?.number ? { ...seat, foundation, peak: Math.max(seat.peak, foundation) } : seat,
        number,
      ),
    );
    byId("rivals").dataset.seats = String(seats.length);
    fill(byId("rivals"), own ? bars : h("p", {}, t("table.alone")));
    seats.forEach(({ player, status }, number) => {
      if (this.#statuses[number] === "playing" && status !== "playing")
        announce(`${player.name}: ${t(`status.${status}`)}`);
      this.#statuses[number] = status;
    });
  }

  #tick() {
    const own = this.#own;
    const isRunning = own?.race.status === "running";
    const limitMs = this.#race.time_limit_s * 1000;
    byId("clock-figure").hidden = !own;
    if (isRunning) {
      const leftMs = Math.max(limitMs - own.clock.ms, 0);
      const isLate = leftMs < LAST_MINUTE_MS;
      setText("clock", clockText(isLate ? leftMs + 999 : own.clock.ms));
      setText("clock-label", isLate ? t("table.time_left") : t("table.time_of", { limit: clockText(limitMs) }));
      byId("clock-figure").classList.toggle("late", isLate);
    }
    const idleInMs = isRunning && own.isPlaying && own.idleAtMs !== null ? own.idleAtMs - own.clock.ms : Infinity;
    const isIdle = idleInMs < WARN_OF_IDLENESS_MS;
    const isWaiting = isRunning && !own.isPlaying && own.link !== "closed" && own.race.seats.length > 1;
    const warning = isIdle ? "idle" : isWaiting ? "waiting" : null;
    const text = isIdle
      ? t("table.idle", { n: Math.max(Math.ceil(idleInMs / 1000), 0) })
      : isWaiting
        ? t("table.waiting")
        : "";
    setText("warning", text);
    byId("warning").classList.toggle("urgent", isIdle);
    if (warning && warning !== this.#warned) announce(text);
    if (isIdle && warning !== this.#warned) sound("call");
    this.#warned = warning;
  }
}

/** @param {Table} table */
function showWaste(table) {
  const cards = table.piles.w
    .flatMap((card) => table.faces[card] ?? [])
    .reverse()
    .map(looseCard);
  const list = h(
    "div",
    { class: "card-list small-cards", tabindex: 0, role: "group", "aria-label": t("pile.w") },
    cards,
  );
  showDialog(t("pile.w"), h("p", { class: "muted" }, t("table.waste_order")), list, closeButton());
}
