/** What the table offers a player who has no move left, or whose play is over while others race on. */

import { canGoBack } from "../../engine/game.js";
import { isStuck } from "../../engine/stuck.js";
import { backToEvent } from "../../site/inbox/calls.js";
import { raceABot } from "../../site/navigation/to_race.js";
import { t } from "../../site/text.js";
import { attempt } from "../../site/ui/dialogs.js";
import { byId, fill, h } from "../../site/ui/dom.js";
import { NEXT, nextKey } from "../next_race.js";
import { seekRival } from "../room/queue.js";

/** @import { Table } from "../../engine/table.js" */
/** @import { Hand } from "../../play/hand.js" */
/** @import { OwnSeat } from "./seat.js" */

/** The search waits for a pause in the play, so that it delays no move. */
const PAUSE_MS = 400;

export class Ending {
  #isStuck = false;
  /** @type {Table | undefined} */
  #table;
  #changedAt = 0;
  #isJudged = false;
  #drawn = "";
  #hand;

  /** @param {Hand} hand */
  constructor(hand) {
    this.#hand = hand;
  }

  /** Call several times a second. @param {OwnSeat | null} own @param {boolean} isDone */
  show(own, isDone) {
    const { position, isPlaying } = this.#hand.game;
    if (!position) return;
    this.#judge(position.table, isPlaying);
    const mayUndo = canGoBack(position);
    const state = isDone ? "done" : isPlaying && this.#isStuck ? `stuck ${mayUndo} ${Boolean(own)}` : "";
    if (state === this.#drawn) return;
    this.#drawn = state;
    document.body.classList.toggle("done-playing", isDone);
    fill(byId("ending"), state && (own && isDone ? doneView(own) : this.#stuckView(own, mayUndo)));
  }

  /** @param {Table} table @param {boolean} isPlaying */
  #judge(table, isPlaying) {
    const now = performance.now();
    if (table !== this.#table) [this.#table, this.#changedAt, this.#isJudged] = [table, now, false];
    if (!isPlaying || this.#isJudged) return;
    // Someone who goes round and round the stock makes no pause.
    const isDue = this.#isStuck || now - this.#changedAt > PAUSE_MS || table.piles.w?.length === 0;
    if (!isDue) return;
    this.#isStuck = isStuck(table);
    // A card that is on its way may yet settle it.
    const faceUp = [...table.variant.columns, "w"].flatMap((pile) => table.piles[pile]?.at(-1) ?? []);
    this.#isJudged = faceUp.every((card) => table.faces[card]);
  }

  /** @param {OwnSeat | null} own @param {boolean} mayUndo */
  #stuckView(own, mayUndo) {
    const button = (/** @type {string} */ text, /** @type {() => void} */ onclick) => h("button", { onclick }, text);
    return offer("stuck", t("table.no_moves"), [
      mayUndo && button(t("table.undo"), () => this.#hand.say("undo")),
      mayUndo && button(t("table.restart"), () => byId("restart-game").click()),
      own
        ? button(t("table.stop_here"), () => own.say("stop"))
        : button(t("result.new_deal"), () => byId("new-deal").click()),
    ]);
  }
}

/** Someone who chose to race a bot isn't sent to the queue. @param {OwnSeat} own */
function doneView({ race, seat }) {
  const rivals = race.seats.filter((each) => each !== seat);
  const level = rivals.every(({ player }) => player.level) && rivals[0]?.player.level;
  const seek = attempt(() => (level ? raceABot(race.variant, level) : seekRival(race.variant)));
  const next =
    backToEvent(race) || h("button", { class: "gold", ...NEXT, onclick: seek }, t("table.next_race"), nextKey());
  return offer("done", t("table.done"), [next]);
}

/** @param {string} key @param {string} text @param {import("../../site/ui/dom.js").Leaf[]} ways */
const offer = (key, text, ways) => h("div", { "data-key": key }, h("p", {}, text), h("div", { class: "row" }, ways));
