import { cardName } from "../../board/card.js";
import { pileName } from "../../board/piles.js";
import { faceAt, percentOf, readPlay } from "../../engine/table.js";
import { Refused, request } from "../../net/api.js";
import { follow } from "../../site/connection.js";
import { ensurePlayer } from "../../site/player.js";
import { explain, t } from "../../site/text.js";
import { h, icon } from "../../site/ui/dom.js";
import { seatColour } from "../names.js";
import { lengthOf } from "./chart.js";

/** @import { Recording } from "../../engine/recording.js" */

/** @import { Analysis, RaceAnalysis } from "../../net/wire.d.ts" */

/** What the solver makes of each seat's play in a race. */
export class Coach {
  /** @type {RaceAnalysis} */
  #answer = { status: "none", seats: null };
  /** @type {string | null} */
  #refusal = null;
  #raceId;

  /** @param {string} raceId @param {() => void} changed */
  constructor(raceId, changed) {
    this.#raceId = raceId;
    this.changed = changed;
  }

  /** Have the race analysed, if nobody has yet. */
  ask() {
    return this.look("POST");
  }

  async look(method = "GET") {
    try {
      if (method === "POST") await ensurePlayer();
      this.#answer = await request(method, `/api/races/${this.#raceId}/analysis`);
      this.#refusal = null;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.#refusal = error.code;
    }
    if (this.#answer.status === "queued") this.#awaitAnswer();
    this.changed();
  }

  #awaitAnswer() {
    const stop = follow(`analysis:${this.#raceId}`, (/** @type {RaceAnalysis} */ answer) => {
      if (answer.status === "queued") return;
      stop();
      this.#answer = answer;
      this.changed();
    });
  }

  /** In words, with the way to the winning line. Null until someone asks. @param {Recording} recording @param {number} number */
  verdict(recording, number) {
    const analysis = this.#answer.seats?.[number];
    if (analysis) {
      const href = `/replay/${this.#raceId}?line=${number}`;
      return [
        h("span", {}, inWords(analysis, recording)),
        analysis.line.length > 0 && h("a", { class: "button", href }, icon("bulb"), t("coach.show_line")),
      ];
    }
    if (this.#answer.status === "queued") return [h("span", {}, t("coach.thinking"))];
    if (this.#answer.status === "off") return [h("span", {}, t("error.no_worker"))];
    if (!this.#refusal) return null;
    return [h("span", {}, explain(this.#refusal)), h("button", { onclick: () => this.ask() }, t("coach.ask_again"))];
  }

  /** Which of a seat's moves, from 1, is proved to have lost the deal; null if none is. @param {number} number */
  losingMove(number) {
    const analysis = this.#answer.seats?.[number];
    return (analysis?.verdict === "lost" && analysis.lost_by) || null;
  }

  /** The replay, paused at the move that is proved to have lost. @param {number} number */
  linkToLoss(number) {
    const n = this.losingMove(number);
    if (!n) return null;
    const href = `/replay/${this.#raceId}?seat=${number}&move=${n}`;
    return h("a", { class: "button", href }, icon("eye"), t("coach.show_move"));
  }

  /**
   * For the chart: a mark at each move that is proved to have lost the deal, or a band over the moves of which one did.
   * @param {Recording[]} recordings @param {(number: number, count: number) => void} [show]
   */
  marks(recordings, show) {
    return recordings.flatMap(({ seat, positions }, number) => {
      const { verdict, lost_by: n, winnable_after: before = null } = this.#answer.seats?.[number] ?? {};
      if (!n || before === null) return [];
      const across = (/** @type {number} */ move) => (100 * seat.moves[move - 1][0]) / lengthOf(recordings);
      if (verdict !== "lost") {
        const style = `${seatColour(number)}; left: ${across(before + 1)}%; right: ${100 - across(n)}%`;
        const label = t("coach.band", { name: seat.name, from: before + 1, n });
        return h("span", { class: "band", style, role: "img", title: label, "aria-label": label });
      }
      const { table } = positions[n];
      const style = `${seatColour(number)}; left: ${across(n)}%; bottom: ${percentOf(table)}%`;
      const label = t("coach.mark", { name: seat.name, n });
      const attributes = { class: "mark", style, title: label, "aria-label": label };
      return show
        ? h("button", { ...attributes, onclick: () => show(number, n) }, icon("cross"))
        : h("span", { ...attributes, role: "img" }, icon("cross"));
    });
  }
}

/** @param {Analysis} analysis @param {Recording} recording */
function inWords({ verdict, lost_by: n, winnable_after: before }, recording) {
  if (verdict === "lost" && n) return t("coach.lost", { n, move: moveText(recording, n) });
  if (verdict !== "unknown") return t(`coach.${verdict}`);
  if (n) return before === null ? t("coach.lost_by", { n }) : t("coach.lost_between", { from: before + 1, n });
  if (before === null) return t("coach.unknown");
  return before ? t("coach.winnable_after", { before }) : t("coach.winnable_at_first");
}

/** @param {Recording} recording @param {number} n From 1. */
function moveText({ seat, positions }, n) {
  const [source, target] = readPlay(seat.moves[n - 1][1]);
  if (!target) return t(source === "draw" ? "coach.draw" : "coach.auto");
  const [before, after] = [positions[n - 1].table, positions[n].table];
  // A run goes by its first card.
  const face =
    target === "f"
      ? faceAt(before, source)
      : faceAt(after, target, after.piles[target].length - before.piles[target].length);
  return t("coach.move", { card: cardName(face ?? ""), pile: pileName(target).toLowerCase() });
}
