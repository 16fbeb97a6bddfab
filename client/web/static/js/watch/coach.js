import { onFoundations } from "../engine/table.js";
import { Refused, request } from "../net/api.js";
import { lengthOf } from "../race/chart.js";
import { seatColour } from "../race/names.js";
import { h, icon } from "../site/dom.js";
import { ensurePlayer } from "../site/player.js";
import { clockText, explain, t } from "../site/text.js";

/** @import { Recording } from "../engine/recording.js" */

/** @typedef {{ verdict: string, lost_by: number | null, winnable_after: number | null, line: string[] }} Analysis */

const LOOK_AGAIN_MS = 1500;

/** What the solver makes of each seat's play in a race. */
export class Coach {
  /** @type {{ status: string, seats: Analysis[] | null }} */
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
    if (this.#answer.status === "queued") setTimeout(() => this.look(), LOOK_AGAIN_MS);
    this.changed();
  }

  /** In words, with the way to the winning line. Null until someone asks. @param {Recording} recording @param {number} number */
  verdict({ seat }, number) {
    const analysis = this.#answer.seats?.[number];
    if (!analysis) {
      const text = this.#refusal
        ? explain(this.#refusal)
        : { queued: t("coach.thinking"), off: t("error.no_worker") }[this.#answer.status];
      return text ? [h("span", {}, text)] : null;
    }
    const { verdict, lost_by, winnable_after, line } = analysis;
    const values = {
      n: lost_by ?? 0,
      time: clockText(seat.moves[(lost_by ?? 0) - 1]?.[0] ?? 0),
      before: winnable_after ?? 0,
    };
    const bounds = [
      winnable_after !== null && t("coach.winnable_after", values),
      lost_by !== null && t("coach.lost_by", values),
    ];
    return [
      h(
        "span",
        {},
        [t(`coach.${verdict}`, values), ...(verdict === "unknown" ? bounds : [])].filter(Boolean).join(" "),
      ),
      line.length > 0 &&
        h("a", { class: "button", href: `/replay/${this.#raceId}?line=${number}` }, icon("play"), t("coach.show_line")),
    ];
  }

  /**
   * For the chart: a mark at each move that is proved to have lost the deal.
   * @param {Recording[]} recordings @param {(number: number, count: number) => void} [show]
   */
  marks(recordings, show) {
    return recordings.flatMap(({ seat, positions }, number) => {
      const analysis = this.#answer.seats?.[number];
      const n = analysis?.verdict === "lost" && analysis.lost_by;
      if (!n) return [];
      const { table } = positions[n];
      const left = (100 * seat.moves[n - 1][0]) / lengthOf(recordings);
      const style = `${seatColour(number)}; left: ${left}%; bottom: ${(100 * onFoundations(table)) / table.variant.cards}%`;
      const label = t("coach.mark", { name: seat.name, n });
      const attributes = { class: "mark", style, title: label, "aria-label": label };
      return show
        ? h("button", { ...attributes, onclick: () => show(number, n) }, icon("cross"))
        : h("span", { ...attributes, role: "img" }, icon("cross"));
    });
  }
}
