import { Board } from "../board/board.js";
import { onFoundations, percentOf } from "../engine/table.js";
import { VARIANTS } from "../engine/variants.js";
import { progressBar } from "../race/table/progress.js";
import { fill, h } from "../site/ui/dom.js";

/** @import { Recording } from "../engine/recording.js" */
/** @import { Table } from "../engine/table.js" */

/** @typedef {Parameters<typeof progressBar>[1]} Runner */

/**
 * How a recorded seat stood at that time, with so many of its moves made.
 * @param {Recording} recording @param {Runner["player"]} player @param {number} count @param {number} ms
 * @returns {Runner}
 */
export function recordedRunner({ seat, positions, peaks, endMs }, player, count, ms) {
  const { table } = positions[count];
  const status = ms >= endMs && count === seat.moves.length ? seat.status : "playing";
  const figures = { foundation: onFoundations(table), peak: peaks[count], percent: percentOf(table) };
  return { player, ghost: seat.ghost === true, status, place: seat.place, ...figures };
}

/** Every seat's table side by side, or on a phone the chosen one. Without cards, only their progress. */
export class Stage {
  /** The seat that a phone shows, and that stepping follows. */
  chosen = 0;
  #variant;
  #runners;
  #element;

  /** @param {HTMLElement} element @param {string} variant @param {number} seats @param {boolean} hasCards */
  constructor(element, variant, seats, hasCards) {
    this.#variant = variant;
    this.#element = element;
    this.#runners = Array.from({ length: seats }, (_, number) =>
      hasCards ? h("button", { class: "runner", onclick: () => this.choose(number) }) : h("div"),
    );
    const sections = this.#runners.map((runner) => h("section", {}, runner));
    element.classList.toggle("sealed", !hasCards);
    element.classList.toggle("crowded", seats > 2);
    element.style.cssText = `--seats: ${seats}; --across: ${seats < 4 ? seats : Math.ceil(seats / 2)}; --rows-of-runners: ${Math.ceil(seats / 2)}`;
    element.replaceChildren(...sections);
    this.boards = hasCards
      ? sections.map((section) => new Board(section.appendChild(h("div")), VARIANTS[variant]))
      : [];
    if (hasCards) this.choose(0);
  }

  /** @param {number} number */
  choose(number) {
    this.chosen = number;
    this.#runners.forEach((runner, each) => {
      runner.setAttribute("aria-pressed", String(each === number));
    });
    const [stage, runner] = [this.#element, this.#runners[number]];
    if (!runner || stage.scrollWidth <= stage.clientWidth) return;
    const middleOf = (/** @type {Element} */ each) => each.getBoundingClientRect().left + each.clientWidth / 2;
    stage.scrollLeft += middleOf(runner) - middleOf(stage);
  }

  /** @param {number} number @param {Runner} runner @param {Table} [table] */
  show(number, runner, table) {
    fill(this.#runners[number], progressBar(this.#variant, runner, number));
    if (table) this.boards[number]?.show(table);
  }
}
