/** The tiles of a profile. */

import { h, svg } from "../site/ui/dom.js";

/** @param {string} title @param {import("../site/ui/dom.js").Child[]} content */
export const tile = (title, ...content) => h("section", { class: "tile" }, h("h2", {}, title), ...content);

/** @param {number[]} points @param {string} label @param {(value: number) => string} text */
export function lineChart(points, label, text = String) {
  if (points.length < 2) return null;
  const [low, high] = [Math.min(...points), Math.max(...points)];
  const down = (/** @type {number} */ point) => (high > low ? (100 * (high - point)) / (high - low) : 100).toFixed(1);
  const line = points.map((point, index) => `${index} ${down(point)}`).join("L");
  const picture = {
    viewBox: `0 0 ${points.length - 1} 100`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": label,
  };
  const scale = [high > low ? text(high) : "", text(low)].map((mark) => h("span", {}, mark));
  return h(
    "div",
    { class: "chart" },
    h("div", { class: "scale percent", "aria-hidden": "true" }, scale),
    h("div", { class: "plot" }, svg("svg", picture, svg("path", { d: `M${line}`, style: "--seat: var(--accent)" }))),
  );
}
