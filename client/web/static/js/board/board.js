import { SUITS } from "../engine/cards.js";
import { canDraw, hiddenIn, isBlocked } from "../engine/table.js";
import { pilesOf } from "../engine/variants.js";
import { afterPaint, fill, h, icon } from "../site/ui/dom.js";
import { cardName, faceArt } from "./card.js";
import { LARGE_PRINT_STEP, layOut, spread } from "./layout.js";
import { describePile } from "./piles.js";

/** @import { Card, Table } from "../engine/table.js" */
/** @import { Variant } from "../engine/variants.js" */
/** @import { Point } from "../engine/plans.js" */

/** @typedef {Point & { width: number, height: number }} Box */

const FLIGHT_MS = 250;
const FACES_A_FRAME = 4;
const SMALL_CARD_PX = 72;
/** In card widths: how much of a covered card must show for its index, or for the colour of its back. */
const FULL_INDEX = 0.36;
const LARGE_INDEX = 0.4;
const THIN_BACK = 0.11;

/** @param {Element} element @param {string} name @param {string | null} value */
function setAttribute(element, name, value) {
  if (value === null) element.removeAttribute(name);
  else if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/** @param {Point} point */
const translation = ({ x, y }) => `translate(${x}px, ${y}px)`;

/** A table on the screen, filling its element. Each card keeps one element, which CSS slides to its next place. */
export class Board {
  /** @type {Table | null} */
  table = null;
  showsHidden = false;
  /** @type {import("./layout.js").Seating} */
  #seating = {};
  /** Cards that follow the pointer. @type {Card[]} */
  #held = [];
  /** @type {number[]} */
  #movedAt = [];
  /** How each pile stood when it was last drawn at rest. @type {Record<string, string>} */
  #drawn = {};
  #facesThisFrame = 0;
  #cards;

  /** @param {HTMLElement} element @param {Variant} variant */
  constructor(element, variant, isPlayable = false) {
    this.element = element;
    this.variant = variant;
    this.isPlayable = isPlayable;
    this.layout = layOut(variant, 1, 1);
    /** @type {Record<string, HTMLElement>} */
    this.slots = Object.fromEntries(pilesOf(variant).map((pile) => [pile, slotFor(pile, isPlayable)]));
    this.#cards = Array.from({ length: variant.cards }, () => h("div", { class: "card", role: "img", hidden: true }));
    this.stockCount = h("span", { class: "stock-count", "aria-hidden": "true" });
    if (isPlayable) Object.values(this.slots)[0].tabIndex = 0;
    element.classList.add("board");
    element.replaceChildren(...Object.values(this.slots), ...this.#cards, this.stockCount);
    new ResizeObserver(() => this.#resize()).observe(element);
    this.#resize();
  }

  /** @param {Table} table */
  show(table) {
    this.table = table;
    for (const [pile, slot] of Object.entries(this.slots)) {
      const cards = table.piles[pile];
      const faces = cards.map((card) => (this.#held.includes(card) ? "held" : "") + table.faces[card]);
      const state = [cards, faces, hiddenIn(table, pile), isBlocked(table, pile), this.showsHidden].join(" ");
      // An empty stock's label depends on the waste.
      if (this.#drawn[pile] === state && (cards.length || pile !== "s")) continue;
      const places = this.placesIn(pile);
      // What lies under lifted cards is drawn as if they had gone.
      const lying = places.filter((_, index) => !this.#held.includes(cards[index]));
      cards.forEach((card, index) => {
        this.#place(table, card, pile, index, index < lying.length ? lying : places);
      });
      const isAtRest = !cards.some((card) => this.#isFlying(card));
      this.#drawn[pile] = isAtRest ? state : "";
      for (const card of isAtRest ? cards : [])
        if (this.#cards[card].classList.contains("buried")) this.#cards[card].firstChild?.remove();
      const box = this.boxOf(pile);
      Object.assign(slot.style, { transform: translation(box), width: `${box.width}px`, height: `${box.height}px` });
      setAttribute(slot, "aria-label", describePile(table, pile));
      slot.classList.toggle("empty", lying.length === 0);
    }
    if (!this.slots.s) return;
    this.slots.s.classList.toggle("spent", !canDraw(table));
    fill(this.stockCount, table.piles.s.length || null);
    this.stockCount.style.transform = translation(this.layout.slots.s);
  }

  /** @param {import("./layout.js").Seating} seating */
  arrange(seating) {
    this.#seating = seating;
    this.#resize();
  }

  /** @param {string} pile */
  placesIn(pile) {
    return this.table ? spread(this.layout, this.table, pile, this.showsHidden) : [];
  }

  /** What a pile covers. @param {string} pile @returns {Box} */
  boxOf(pile) {
    const { slots, cardWidth, cardHeight } = this.layout;
    const { x, y } = slots[pile];
    const last = this.placesIn(pile).at(-1) ?? { x, y };
    return { x, y, width: last.x - x + cardWidth, height: last.y - y + cardHeight };
  }

  /**
   * The pile under a point, and the index of the card there. It goes by where cards are bound, not by where an
   * animation has them.
   * @param {Point} point
   */
  find({ x, y }) {
    const margin = this.layout.cardWidth * 0.04;
    const { slots } = this.layout;
    const onTop = Object.keys(slots).filter((name) => slots[name].liesOnTop);
    const pile = [...onTop, ...Object.keys(this.slots)].find((name) => {
      if (slots[name].liesOnTop && !this.table?.piles[name].length) return false;
      const box = this.boxOf(name);
      return (
        Math.abs(x - box.x - box.width / 2) <= box.width / 2 + margin &&
        Math.abs(y - box.y - box.height / 2) <= box.height / 2 + margin
      );
    });
    if (!pile) return null;
    const index = this.placesIn(pile).findLastIndex((place) => place.x - margin <= x && place.y <= y);
    return { pile, index: Math.max(index, 0) };
  }

  /** Lift cards off their places by an offset. @param {Card[]} cards @param {Point} offset */
  hold(cards, offset) {
    const isNew = cards !== this.#held;
    this.#held = cards;
    if (isNew && this.table) this.show(this.table);
    for (const card of cards) {
      const element = this.#cards[card];
      element.classList.add("held");
      element.style.translate = `${offset.x}px ${offset.y}px`;
      element.style.zIndex = String(900 + cards.indexOf(card));
    }
  }

  release() {
    for (const card of this.#held) {
      this.#cards[card].classList.remove("held");
      this.#cards[card].style.translate = "";
      this.#movedAt[card] = performance.now();
    }
    this.#held = [];
    if (this.table) this.show(this.table);
  }

  /** Give a class to these cards and piles alone. @param {string} name @param {Card[]} cards @param {string[]} piles */
  mark(name, cards = [], piles = []) {
    for (const marked of this.element.querySelectorAll(`.${name}`)) marked.classList.remove(name);
    for (const card of cards) this.#cards[card].classList.add(name);
    for (const pile of piles) this.slots[pile].classList.add(name);
  }

  /** @param {Card[]} cards */
  shake(cards) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const card of cards) this.#cards[card].animate({ translate: ["0", "-4px", "4px", "-2px", "0"] }, 200);
  }

  /** @param {Card} card */
  #isFlying(card) {
    return performance.now() - this.#movedAt[card] < FLIGHT_MS;
  }

  /** @param {Table} table @param {Card} card @param {string} pile @param {number} index @param {Point[]} places */
  #place(table, card, pile, index, places) {
    const element = this.#cards[card];
    const isDown = index < hiddenIn(table, pile);
    const face = isDown && !this.showsHidden ? null : table.faces[card];
    const isBack = isDown && face === null;
    const [place, next, later] = [places[index], places[index + 1], places[index + 3]];
    if (element.dataset.pile !== pile) {
      if (element.dataset.pile) this.#movedAt[card] = performance.now();
      element.dataset.pile = pile;
      element.hidden = false;
    }
    if ((element.dataset.face ?? null) !== face) {
      setAttribute(element, "data-face", face);
      element.replaceChildren();
    }
    const isAt = (/** @type {Point | undefined} */ other) => other?.x === place.x && other.y === place.y;
    const name = face && !isAt(next) ? cardName(face) : null;
    setAttribute(element, "aria-label", name);
    setAttribute(element, "aria-hidden", name ? null : "true");
    element.classList.toggle("up", !isBack);
    element.classList.toggle("dimmed", isBlocked(table, pile) || (isDown && face !== null));
    element.classList.toggle("fanned", next?.x > place.x);
    // The steps between cards are rounded to pixels, so their mean is used to give a column's indices one size.
    const first = isBack || pile === "w" ? index : this.showsHidden ? 0 : hiddenIn(table, pile);
    const last = isBack ? index + 1 : places.length - 1;
    const { cardWidth, isLargePrint } = this.layout;
    const strip = next?.y > place.y ? (places[last].y - places[first].y) / (last - first) / cardWidth : 1;
    const full = isLargePrint ? LARGE_PRINT_STEP - 0.03 : FULL_INDEX;
    const isTight = strip < (isBack ? THIN_BACK : cardWidth < SMALL_CARD_PX ? Math.max(LARGE_INDEX, full) : full);
    element.classList.toggle("buried", index > 0 && isAt(later));
    // Nobody sees how a card looks under another, and the automatic finish puts dozens there at once.
    if (!isAt(next)) {
      const size = Math.min(Math.max(strip, FULL_INDEX / 2) / full, 1);
      element.classList.toggle("tight", isTight);
      element.style.setProperty("--index", isTight ? size.toFixed(2) : null);
    }
    element.style.transform = translation(place);
    // A card that stays must still cover one that has come under it, as at a new deal.
    const [own, under] = [card, table.piles[pile][index - 1]].map((each) => this.#movedAt[each] ?? -FLIGHT_MS);
    this.#movedAt[card] = Math.max(own, under);
    const isFlying = this.#isFlying(card);
    // Faces are most of the page's elements, so only those in sight are drawn.
    if (face && !isAt(next) && !element.firstChild && (!isFlying || this.#takeTurnForAFace()))
      element.append(faceArt(face));
    if (!this.#held.includes(card))
      element.style.zIndex = String(1 + index + (isFlying ? 400 : 0) + (this.layout.slots[pile].liesOnTop ? 450 : 0));
  }

  /** A restart turns up dozens of cards. They set off at once, and get their faces on the way. */
  #takeTurnForAFace() {
    if (!this.isPlayable || document.documentElement.dataset.speed === "off") return true;
    if (this.#facesThisFrame++ === 0) {
      afterPaint(() => {
        this.#facesThisFrame = 0;
        if (this.table) this.show(this.table);
      });
    }
    return this.#facesThisFrame <= FACES_A_FRAME;
  }

  #resize() {
    const { element } = this;
    this.layout = layOut(this.variant, element.clientWidth, element.clientHeight, this.#seating);
    this.layout.isLargePrint = document.documentElement.dataset.print === "large";
    element.style.setProperty("--card-width", `${this.layout.cardWidth}px`);
    element.style.setProperty("--card-height", `${this.layout.cardHeight}px`);
    element.classList.toggle("small-cards", this.layout.cardWidth < SMALL_CARD_PX);
    element.classList.add("still");
    this.#drawn = {};
    if (this.table) this.show(this.table);
    // Reading the layout applies the new places before transitions are back on.
    element.getBoundingClientRect();
    element.classList.remove("still");
  }
}

/** @param {string} pile @param {boolean} isPlayable */
function slotFor(pile, isPlayable) {
  const emblem = pile[0] === "f" ? `suit-${SUITS[(Number(pile[1]) - 1) % 4]}` : pile === "s" ? "restart" : null;
  const attributes = { class: "slot", "data-slot": pile };
  const well = h("span", { class: "well" }, emblem && icon(emblem));
  return isPlayable
    ? h("button", { ...attributes, type: "button", tabindex: -1 }, well)
    : h("div", { ...attributes, role: "img" }, well);
}
