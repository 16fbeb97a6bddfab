/** The review of a race, as the result and the replay show it. */

import { Recording } from "../../engine/recording.js";
import { Refused, request } from "../../net/api.js";
import { thisBrowser } from "../../site/device/storage.js";
import { me } from "../../site/player.js";
import { clockText, spanText, t } from "../../site/text.js";
import { h, icon } from "../../site/ui/dom.js";
import { seatColour, shortened } from "../names.js";
import { momentAddress, retryAddress } from "./links.js";
import { partingOf } from "./moments.js";
import { Spending } from "./spending.js";
import { splitsSection, timeSection } from "./tables.js";
import { rivalOf } from "./verdict.js";
import { chanceText, moveText, sentence } from "./wording.js";

/** @import { PlayedGames } from "../../net/wire.d.ts" */
/** @import { Child } from "../../site/ui/dom.js" */
/** @import { Coach } from "../result/coach.js" */

const MOST_PAUSES = 5;
const KEPT_OPEN = "review";

/** The reader's seat, or else their ghost, as in a duel; -1 for neither. @param {Recording["replay"]} replay */
export function ownSeatIn({ seats }) {
  const own = seats.filter(({ player }) => me && player === me.id);
  return seats.indexOf(own.find(({ ghost }) => !ghost) ?? own[0]);
}

export class Review {
  /** The reader's fastest other clear. @type {Spending | null} */
  #best = null;
  #hasAskedForBest = false;
  #coach;
  #changed;
  #jump;

  /**
   * @param {Recording[]} recordings @param {Coach | null} coach None for a file.
   * @param {() => void} changed
   * @param {(number: number, count: number) => void} [jump] Shows a moment, on a page that can.
   */
  constructor(recordings, coach, changed, jump) {
    this.seats = recordings.map((recording) => new Spending(recording));
    this.#coach = coach;
    this.#changed = changed;
    this.#jump = jump;
  }

  /** The sentence, with the rest folded under it. @param {number} own The reader's seat, or -1 for the winner's. */
  folded(own) {
    const number = own < 0 ? rivalOf(this.seats, own) : own;
    const ontoggle = (/** @type {{ target: HTMLDetailsElement }} */ { target }) =>
      thisBrowser.set(KEPT_OPEN, target.open ? "open" : null);
    return h(
      "section",
      { class: "review folded", "data-key": "review", "aria-label": t("review.title") },
      this.#sentence(number),
      this.seats[number].uses.length > 0 &&
        h(
          "details",
          { open: thisBrowser.get(KEPT_OPEN) !== null, ontoggle },
          h("summary", {}, t("review.open")),
          this.#sections(number),
        ),
    );
  }

  /** @param {number} number */
  whole(number) {
    return h(
      "div",
      { class: "review" },
      this.#sentence(number),
      this.seats[number].uses.length > 0 && this.#sections(number),
    );
  }

  /** @param {number} number */
  #isOwn(number) {
    return number === ownSeatIn(this.seats[number].recording.replay);
  }

  /** @param {number} number */
  #nameOf(number) {
    const { name, player } = this.seats[number].recording.seat;
    const text = me && player === me.id ? t(this.#isOwn(number) ? "review.you" : "review.ghost") : shortened(name);
    return h("bdi", { class: "whose", style: seatColour(number), title: name }, text);
  }

  /** @param {number} number */
  #sentence(number) {
    const words = sentence(this.seats, number, (each) => this.#coach?.losingMove(each) ?? null);
    return h("p", { class: "why" }, !this.#isOwn(number) && [this.#nameOf(number), " "], words);
  }

  /** @param {number} number */
  #sections(number) {
    const rival = rivalOf(this.seats, number);
    const column = (/** @type {number} */ each) => ({ heading: () => this.#nameOf(each), spending: this.seats[each] });
    const best = this.#isOwn(number) ? this.#bestBeside(this.seats[number].recording) : null;
    const compared = {
      own: column(number),
      rival: rival < 0 ? null : column(rival),
      best: best && {
        heading: () => h("a", { href: `/replay/${best.recording.replay.race}` }, t("review.best")),
        spending: best,
      },
    };
    return h(
      "div",
      { class: "review-parts" },
      splitsSection(compared),
      timeSection(compared),
      this.#pauses(number),
      rival >= 0 && this.#parting(number, rival),
      this.#losingMove(number),
    );
  }

  /** @param {Recording} own */
  #bestBeside(own) {
    if (!this.#hasAskedForBest) this.#fetchBest(own);
    this.#hasAskedForBest = true;
    return this.#best;
  }

  /** @param {Recording} own */
  async #fetchBest({ replay: { variant }, seat }) {
    try {
      /** @type {PlayedGames} */
      const { games } = await request("GET", `/api/players/${me?.id}/games?variant=${variant}&order=fastest&limit=2`);
      // By its moves, since a ghost repeats a game from another race.
      const game = games.find((each) => String(each.seat.moves) !== String(seat.moves));
      if (!game) return;
      this.#best = new Spending(new Recording({ ...game, seats: [game.seat] }, game.seat));
      this.#changed();
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
    }
  }

  /** @param {number} number */
  #pauses(number) {
    const spending = this.seats[number];
    const longest = [...spending.pauses].sort((one, other) => other.lastsMs - one.lastsMs).slice(0, MOST_PAUSES);
    const items = longest.map(({ count, ms, lastsMs }) => {
      const key = count < spending.uses.length ? "review.pause" : "review.last_pause";
      const text = t(key, { span: spanText(lastsMs), time: clockText(ms), n: count + 1 });
      const chance = chanceText(spending, count, this.#coach?.losingMove(number));
      return h("li", {}, this.#moment(number, count, text), h("span", {}, chance));
    });
    return h(
      "section",
      { class: "pauses" },
      h("h3", {}, t("review.pauses")),
      items.length ? h("ol", {}, items) : h("p", {}, t("review.no_pauses")),
    );
  }

  /** @param {number} number @param {number} rival */
  #parting(number, rival) {
    const title = h("h3", {}, t("review.parting"));
    const parting = partingOf(this.seats[number], this.seats[rival]);
    if (!parting) return h("section", { class: "parting" }, title, h("p", {}, t("review.same_line")));
    const { index, rivalIndex } = parting;
    return h(
      "section",
      { class: "parting" },
      title,
      h("p", {}, this.#linkToMove(number, index)),
      h("p", {}, this.#nameOf(number), ": ", this.#moveText(number, index)),
      h("p", {}, this.#nameOf(rival), ": ", this.#moveText(rival, rivalIndex)),
      retryButton(this.seats[number].recording, index),
    );
  }

  /** @param {number} number */
  #losingMove(number) {
    const n = this.#coach?.losingMove(number);
    if (!n) return null;
    return h(
      "section",
      { class: "losing" },
      h("h3", {}, t("review.losing_move")),
      h("p", {}, this.#linkToMove(number, n - 1)),
      h("p", {}, this.#nameOf(number), ": ", this.#moveText(number, n - 1)),
      retryButton(this.seats[number].recording, n - 1),
    );
  }

  /** @param {number} number @param {number} index */
  #moveText(number, index) {
    const { positions, seat } = this.seats[number].recording;
    return moveText(positions[index].table, seat.moves[index][1]);
  }

  /** To just before the move. @param {number} number @param {number} index */
  #linkToMove(number, index) {
    const [ms] = this.seats[number].recording.seat.moves[index];
    return this.#moment(number, index, t("review.at_move", { n: index + 1, time: clockText(ms) }));
  }

  /** @param {number} number @param {number} count @param {Child} text */
  #moment(number, count, text) {
    const jump = this.#jump;
    const onclick = (/** @type {Event} */ event) => {
      event.preventDefault();
      jump?.(number, count);
    };
    return h("a", { href: momentAddress(this.seats[number].recording, count), onclick: jump && onclick }, text);
  }
}

/** @param {Recording} recording @param {number} count */
export const retryButton = (recording, count) =>
  h("a", { class: "button", href: retryAddress(recording, count) }, icon("restart"), t("review.retry"));
