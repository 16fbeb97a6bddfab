import { Board } from "../board/board.js";
import { looseCard } from "../board/card.js";
import { canGoBack } from "../engine/game.js";
import { canAuto } from "../engine/table.js";
import { VARIANTS } from "../engine/variants.js";
import { Hand } from "../play/hand.js";
import { playByKeyboard } from "../play/keyboard.js";
import { playByPointer } from "../play/pointer.js";
import { keepOfflineCopy } from "../site/device/offline.js";
import { isMuted } from "../site/device/sound.js";
import { load } from "../site/loading.js";
import { choose } from "../site/shell.js";
import { scoreText, t } from "../site/text.js";
import { announce, closeButton, confirmed, showDialog, toast } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { gainOf } from "./gains.js";
import { Reader } from "./reading.js";

/** @import { Table } from "../engine/table.js" */
/** @import { Playable } from "../play/hand.js" */

/** What a race's table and the solo game's share: the cards, the ways to play them, the figures and the controls. */
export class TableView {
  #reader;

  /** @param {string} variant @param {Playable} game */
  constructor(variant, game) {
    this.hand = new Hand(new Board(byId("board"), VARIANTS[variant], true), game);
    playByPointer(this.hand);
    // Otherwise Chrome takes a quick drag for a fling, and spends the next tap on stopping it.
    byId("board").addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    const press = (/** @type {string} */ id) => () => byId(id).offsetParent && byId(id).click();
    const keys = {
      KeyY: "redo",
      KeyR: "restart-game",
      KeyH: "hint",
      KeyS: "stop",
      KeyV: "waste",
      KeyM: "mute",
    };
    const { hand } = this;
    this.#reader = new Reader(hand);
    const shortcuts = {
      ...Object.fromEntries(Object.entries(keys).map(([code, id]) => [code, press(id)])),
      // These answer even while their buttons are hidden.
      KeyU: () => hand.say("undo"),
      KeyZ: () => hand.say("undo"),
      KeyA: () => hand.say("auto"),
      Slash: () => byId("keys").click(),
    };
    playByKeyboard(hand, shortcuts, this.#reader.keys);
    this.wire({
      undo: () => hand.say("undo"),
      auto: () => hand.say("auto"),
      waste: () => hand.board.table && showWaste(hand.board.table),
      mute: () => choose("sound", isMuted() ? "on" : "off"),
    });
    this.#applySettings();
    addEventListener("chosen", () => this.#applySettings());
  }

  async #applySettings() {
    const { hand } = this;
    const { stock, reach, safe, finish } = document.documentElement.dataset;
    hand.board.arrange({ stock, reach });
    if (safe !== "on" && finish !== "on") return;
    /** @type {typeof import("../play/autoplay.js")} */
    const { Autoplay } = await load(import.meta.resolve("../play/autoplay.js"));
    hand.autoplay ??= new Autoplay(hand);
    hand.autoplay.consider();
  }

  render() {
    const { game } = this.hand;
    this.hand.catchUp();
    if (!game.position) return;
    const { table } = game.position;
    const { variant } = table;
    fill(byId("score"), scoreText(table.score));
    fill(byId("moves"), game.moves);
    fill(byId("passes"), variant.maxRecycles === null ? "∞" : variant.maxRecycles - table.recycles);
    byId("passes-figure").hidden = variant.maxRecycles === 0;
    const canUndo = game.isPlaying && canGoBack(game.position);
    this.control("undo", variant.allowsUndo, canUndo);
    this.control("restart-game", variant.allowsUndo, canUndo);
    this.control("waste", variant.cardsADraw > 0, table.piles.w?.length > 0);
    this.control("auto", game.isPlaying && canAuto(table), true);
    this.#reader.follow(table);
    if (game.moves > 0) keepOfflineCopy();
  }

  /** @param {string} consequence */
  async askToRestart(consequence) {
    const { hand } = this;
    const before = hand.game.position;
    await confirmed(t("table.restart_sure"), consequence, t("table.restart"), null, () => hand.say("restart"));
    // What is said while a dialog is open goes with it.
    const after = hand.game.position;
    if (after && after !== before && !canGoBack(after)) announce(t("table.restart"));
  }

  /** @param {string | null} move */
  showHint(move) {
    const { table, variant } = this.hand.board;
    if (move === "auto") toast(t("table.hint_auto"));
    else if (!move) toast(t(variant.allowsUndo ? "table.no_hint" : "table.no_hint_no_undo"));
    else if (table) {
      this.hand.showHint(move);
      toast(gainOf(table, move));
    }
  }

  /** @param {string} id @param {boolean} isShown @param {boolean} isEnabled */
  control(id, isShown, isEnabled) {
    byId(id).hidden = !isShown;
    // Not `disabled`, which would drop the keyboard's focus.
    byId(id).setAttribute("aria-disabled", String(!isEnabled));
  }

  /** @param {Record<string, (event: Event) => unknown>} actions By the id of a control. */
  wire(actions) {
    for (const [id, act] of Object.entries(actions)) {
      byId(id).onclick = (event) => byId(id).getAttribute("aria-disabled") === "true" || act(event);
    }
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
