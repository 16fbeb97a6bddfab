/** A win's moment. It is only for the eye: nothing waits for it, and a tap goes through it. */

import { looseCard } from "../../board/card.js";
import { h, icon } from "../../site/ui/dom.js";

const THROWN = [..."JQKA"].flatMap((rank) => [..."SHCD"].map((suit) => rank + suit));
const THROWING_MS = 600;
const FLIGHT_MS = 1500;

export const winningHand = () =>
  h("div", { class: "hand-of-cards", "aria-hidden": "true" }, ["JH", "QS", "KH"].map(looseCard));

/** Throw the court into the air, unless the reader has asked for stillness. */
export async function celebrate() {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches || document.documentElement.dataset.speed === "off")
    return;
  // The winning move is painted first.
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const pieces = THROWN.flatMap((face) => [looseCard(face), icon(`suit-${face[1]}`), icon(`suit-${face[1]}`)]);
  const air = h("div", { class: "celebration", "aria-hidden": "true" }, pieces);
  document.body.append(air);
  await Promise.allSettled(pieces.map((piece, n) => toss(piece, (n / pieces.length) * THROWING_MS)));
  air.remove();
}

/** Steadily sideways, and up and down as under gravity. @param {Element} piece @param {number} delay */
function toss(piece, delay) {
  const [aside, height] = [Math.random() * 2 - 1, 65 + Math.random() * 35];
  const timing = { delay, duration: FLIGHT_MS };
  piece.animate({ transform: ["none", `translateX(${aside * 75}vw) rotate(${aside * 400}deg)`] }, timing);
  const arc = [
    { translate: "0 0", easing: "cubic-bezier(0.33, 0.67, 0.67, 1)" },
    { translate: `0 -${height}vh`, easing: "cubic-bezier(0.33, 0, 0.67, 0.33)" },
    { translate: "0 5vh" },
  ];
  return piece.animate(arc, timing).finished;
}
