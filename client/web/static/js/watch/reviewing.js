/** The review on a replay's page: its dialog, and the moments that it leads to. */

import { isCleared } from "../engine/table.js";
import { retryAddress } from "../race/review/links.js";
import { cardsMoved, moveToMake } from "../race/review/moments.js";
import { Review, retryButton } from "../race/review/review.js";
import { chanceText } from "../race/review/wording.js";
import { spanText, t } from "../site/text.js";
import { closeButton, showDialog } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";

/** @import { Coach } from "../race/result/coach.js" */
/** @import { ReplayView } from "./replaying.js" */

export class Reviewing {
  /** The moment that the note speaks of. @type {{ number: number, count: number } | null} */
  #noted = null;
  /** It takes the focus, or the dialog would open scrolled to its first link. */
  #content = h("div", { tabindex: -1 });
  #view;
  #review;
  #coach;

  /** @param {ReplayView} view @param {Coach | null} coach */
  constructor(view, coach) {
    this.#view = view;
    this.#coach = coach;
    const jump = (/** @type {number} */ number, /** @type {number} */ count) => {
      this.#content.closest("dialog")?.close();
      this.showMoment(number, count);
    };
    this.#review = new Review(view.recordings, coach, () => this.refresh(), jump);
    byId("review").hidden = false;
    byId("review").parentElement?.classList.add("reviewed");
    byId("review").onclick = () => this.#open();
  }

  #open() {
    this.#view.playback.play(false);
    fill(this.#content, this.#review.whole(this.#view.stage.chosen));
    showDialog(t("review.title"), this.#content, closeButton());
    const dialog = this.#content.closest("dialog");
    dialog?.classList.add("reviewing");
    this.#content.focus({ preventScroll: true });
    dialog?.scrollTo(0, 0);
  }

  /** Call after a change to the moment, the chosen seat or what the coach knows. */
  refresh() {
    const { playback, stage } = this.#view;
    if (this.#content.isConnected) fill(this.#content, this.#review.whole(stage.chosen));
    const noted = this.#noted;
    if (!noted) return;
    if (stage.chosen === noted.number && playback.counts[noted.number] === noted.count) return this.#note(noted);
    this.#noted = null;
    stage.boards[noted.number].mark("hinted");
    fill(byId("moment"));
  }

  /** Stop after so many of a seat's moves. In a pause, the move to make is lit. @param {number} number @param {number} wanted */
  showMoment(number, wanted) {
    const { playback, stage } = this.#view;
    stage.choose(number);
    playback.showMove(number, wanted);
    this.#noted = { number, count: playback.counts[number] };
    this.#note(this.#noted);
  }

  /** @param {{ number: number, count: number }} moment */
  #note({ number, count }) {
    const losingMove = this.#coach?.losingMove(number);
    const board = this.#view.stage.boards[number];
    if (count === losingMove) {
      // A note would cover the coach's words about this move.
      board.mark("hinted");
      return fill(byId("moment"));
    }
    const spending = this.#review.seats[number];
    const { table } = spending.recording.positions[count];
    const pause = spending.pauses.find((each) => each.count === count);
    const move = pause && losingMove !== count + 1 && moveToMake(spending, count);
    board.mark("hinted", move ? cardsMoved(table, move) : [], move === "draw" ? ["s"] : []);
    const href = retryAddress(spending.recording, count);
    fill(
      byId("moment"),
      pause &&
        `${t("review.paused_here", { span: spanText(pause.lastsMs) })} ${chanceText(spending, count, losingMove)} `,
      !isCleared(table) && h("a", { href }, t("review.retry")),
    );
  }

  /** Straight after the losing move, it is the move itself that is worth another try. @param {number} number @param {number} count */
  #retryFrom(number, count) {
    return count === this.#coach?.losingMove(number) ? count - 1 : count;
  }

  /** For the moment that is shown. */
  retryButton() {
    const { recordings, playback, stage } = this.#view;
    const [recording, count] = [recordings[stage.chosen], playback.counts[stage.chosen]];
    return !isCleared(recording.positions[count].table) && retryButton(recording, this.#retryFrom(stage.chosen, count));
  }
}
