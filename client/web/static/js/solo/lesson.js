/** A guided first game: the end of a deal, laid out so that each move shows one rule. */

import { RANKS, SUITS } from "../engine/cards.js";
import { dealtFrom } from "../engine/deal.js";
import { advance } from "../engine/game.js";
import { cardsThatFit, readPlay } from "../engine/table.js";
import { t } from "../site/text.js";

/** @import { Position } from "../engine/game.js" */
/** @import { Variant } from "../engine/variants.js" */

/**
 * By family. Every card that is in no pile is on the foundations. A step is a move, and the phrase that asks for it.
 * @type {Record<string, { piles: Record<string, string>, faceDown?: Record<string, number>, steps: string[][] }>}
 */
const LESSONS = {
  klondike: {
    piles: {
      s: "JS",
      t1: "AS",
      t2: "AH QH",
      t3: "KS",
      t4: "2S KH QS JH",
      t5: "TH 9S 8H 7S 6H 5S 4H 3S 2H",
      t6: "TS 9H 8S 7H",
      t7: "6S 5H 4S 3H",
    },
    faceDown: { t2: 1, t4: 1 },
    steps: [
      ["t1>f", "lesson.ace"],
      ["t2>t3", "lesson.colours"],
      ["t2>f", "lesson.turned_up"],
      ["draw", "lesson.draw"],
      ["w>t3", "lesson.waste"],
      ["t4>t1", "lesson.king"],
      ["t4>f", "lesson.two"],
      ["auto", "lesson.auto"],
    ],
  },
  backbone: {
    piles: {
      s: "9H",
      c: "8S",
      b1: "TH",
      b2: "2S",
      t1: "AS",
      t2: "KS QS JS TS",
      t3: "9S",
      t4: "KH QH JH",
      t5: "7S 6S 5S",
      t6: "KD QD JD",
      t7: "4S 3S",
      t8: "8H 7H",
    },
    steps: [
      ["t1>f", "lesson.ace_of_two_decks"],
      ["t3>t2", "lesson.suit"],
      ["c>t2", "lesson.coccyx"],
      ["b1>t4", "lesson.spine"],
      ["b2>f", "lesson.two"],
      ["draw", "lesson.draw_twice"],
      ["w>t4", "lesson.waste_or_gap"],
      ["auto", "lesson.auto"],
    ],
  },
  freecell: {
    piles: {
      t1: "AS",
      t2: "AH KH",
      t3: "2S QH",
      t4: "KS",
      t5: "2H JS TH",
      t6: "QS JH TS 9H 8S",
      t7: "9S 8H 7S 6H 5S 4H 3S",
      t8: "7H 6S 5H 4S 3H",
    },
    steps: [
      ["t1>f", "lesson.ace"],
      ["t2>e1", "lesson.cell"],
      ["t2>f", "lesson.uncovered"],
      ["t3>t4", "lesson.colours"],
      ["t5>t4", "lesson.run"],
      ["e1>t1", "lesson.gap"],
      ["auto", "lesson.auto"],
    ],
  },
};

export class Lesson {
  moves = 0;
  mayAutoplay = false;
  onChange = () => {};
  onStray = () => {};
  #steps;

  /** @param {Variant} variant @param {string} family */
  constructor(variant, family) {
    const { piles, faceDown, steps } = LESSONS[family];
    const dealt = Object.fromEntries(Object.entries(piles).map(([pile, faces]) => [pile, faces.split(" ")]));
    const out = Object.values(dealt).flat();
    variant.foundations.forEach((pile, index) => {
      const suit = [...RANKS].map((rank) => rank + SUITS[index % 4]);
      dealt[pile] = suit.filter((face) => index > 3 || !out.includes(face));
    });
    const none = Object.fromEntries(variant.columns.map((column) => [column, 0]));
    const table = { ...dealtFrom(variant, dealt, []), faceDown: { ...none, ...faceDown } };
    /** @type {Position} */
    this.position = { table, previous: null, turned: [] };
    this.#steps = steps;
  }

  get isPlaying() {
    return this.moves < this.#steps.length;
  }

  /** The move that is asked for. */
  get wanted() {
    const move = this.#steps[this.moves]?.[0] ?? "";
    const { variant, piles } = this.position.table;
    // The player may have chosen another cell.
    return move.replace(/^e1/, variant.cells.find((cell) => piles[cell].length) ?? "e1");
  }

  get words() {
    if (!this.isPlaying) return t("lesson.done");
    return `${t("lesson.step", { n: this.moves + 1, all: this.#steps.length })} ${t(this.#steps[this.moves][1])}`;
  }

  /** @param {string} move */
  move(move) {
    const next = advance(this.position, move);
    if (!next || !this.#isAsked(move)) {
      if (next) this.onStray();
      return false;
    }
    this.position = { ...next, previous: null };
    this.moves++;
    this.onChange();
    return true;
  }

  /** One empty cell or column is as good as another. @param {string} move */
  #isAsked(move) {
    const { table } = this.position;
    const [[source, target, count], [from, to]] = [readPlay(move), readPlay(this.wanted)];
    const isAlike = target === to || (target[0] === to[0] && !table.piles[target]?.length && !table.piles[to]?.length);
    return source === from && isAlike && cardsThatFit(table, source, target, count) === cardsThatFit(table, from, to);
  }
}
