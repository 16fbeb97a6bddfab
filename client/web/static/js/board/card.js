/** How a card looks, and what it is called. The suits are in the page's sprite. */

import { rankOf } from "../engine/cards.js";
import { fetchFile } from "../site/loading.js";
import { t } from "../site/text.js";
import { byId, h, svg } from "../site/ui/dom.js";

/** For the two to the ten: how many pips run down each side, and how far down those in the middle are, from 0 to 1. */
const PIPS = [
  [0, 0.1, 0.9],
  [0, 0, 0.5, 1],
  [2],
  [2, 0.5],
  [3],
  [3, 0.25],
  [3, 0.25, 0.75],
  [4, 0.5],
  [4, 1 / 6, 5 / 6],
];

/**
 * The portraits are one image, since as shapes they would be thousands for the page to restyle. It is fetched at once,
 * so that no card waits for the network.
 */
const courts = h("img", { src: new URL("../../courts.svg", import.meta.url).href });
courts.addEventListener("error", fetchCourtsAgain, { once: true });

async function fetchCourtsAgain() {
  const { src } = courts;
  await fetchFile(src);
  courts.src = src;
  for (const image of document.querySelectorAll(".court image")) image.replaceWith(image.cloneNode());
}

/** @param {string} face */
const isCourt = ([rank]) => "JQK".includes(rank);

/** @param {string} face */
export const cardName = (face) => t("card.name", { rank: t(`card.${face[0]}`), suit: t(`card.${face[1]}`) });

/** @param {string} suit @param {number} x @param {number} y @param {number} size @param {string} [kind] */
const pip = (suit, x, y, size, kind) =>
  svg("use", { href: `#art-suit-${suit}`, x: x - size / 2, y: y - size / 2, width: size, height: size, class: kind });

/** The pips on a card's face. A small card shows one large pip instead. @param {string} face */
function pips(face) {
  const [side, ...middle] = PIPS[rankOf(face) - 1];
  const size = side === 4 ? 22 : side === 3 ? 25 : 28;
  // A copy of the path is a third as many elements to restyle as a `use` of it.
  const d = byId(`art-suit-${face[1]}`).children[0].getAttribute("d");
  const at = (/** @type {number} */ x, /** @type {number} */ down) =>
    svg("path", { d, transform: `translate(${x - size / 2} ${44 + down * (90 - size)}) scale(${size / 100})` });
  const sides = Array.from({ length: side }, (_, row) => [25, 75].map((x) => at(x, row / (side - 1))));
  const centre = middle.map((down) => at(50, down));
  return svg("g", { class: "counted", fill: "currentColor" }, sides, centre);
}

/** The rank and the suit share the top edge, which is all that shows of a covered card. @param {string} face */
function index([rank, suit]) {
  const isTen = rank === "T";
  const place = {
    class: isTen && "ten",
    x: isTen ? 3 : 7,
    y: 35,
    textLength: isTen && 44,
    lengthAdjust: "spacingAndGlyphs",
  };
  return [svg("text", place, isTen ? "10" : rank), pip(suit, 77, 21, 31, "corner")];
}

/** A court card reads the same either way up. @param {string} face */
function court(face) {
  const viewBox = `${"JQK".indexOf(face[0]) * 100} ${"SHCD".indexOf(face[1]) * 80} 100 75`;
  const half = () =>
    svg("svg", { viewBox, width: 100, height: 75 }, svg("image", { href: courts.src, width: 300, height: 480 }));
  const transform = "rotate(180 50 70)";
  return [
    svg(
      "g",
      { class: "court" },
      half(),
      svg("g", { transform }, half()),
      svg("use", { href: "#art-clasp", x: 39, y: 59, width: 22, height: 22 }),
      pip(face[1], 50, 70, 13),
    ),
    svg("g", { class: "turned", transform }, index(face)),
  ];
}

/** @param {string} face */
function body(face) {
  const [rank, suit] = face;
  if (isCourt(face)) return [...court(face), pip(suit, 50, 90, 62, "plain")];
  return rank === "A" ? [pip(suit, 50, 88, 66)] : [pip(suit, 50, 90, 62, "lone"), pips(face)];
}

/** @param {string} face */
export const faceArt = (face) =>
  svg(
    "svg",
    { viewBox: "0 0 100 140", class: `face suit-${face[1]}${isCourt(face) ? " royal" : ""}`, "aria-hidden": "true" },
    index(face),
    pip(face[1], 23, 59, 30, "edge"),
    svg("g", { class: "body" }, body(face)),
  );

/** A card that isn't on a board. @param {string} face */
export const looseCard = (face) =>
  h("div", { class: "card up", role: "img", "aria-label": cardName(face) }, faceArt(face));
