/** How near each seat was to a win, over the race. */

import { clockText, t } from "../../site/text.js";
import { h, svg } from "../../site/ui/dom.js";
import { seatColour } from "../names.js";

/** @import { Recording } from "../../engine/recording.js" */

/** @param {Recording[]} recordings */
export const lengthOf = (recordings) => Math.max(1, ...recordings.map((recording) => recording.endMs));

/** @param {Recording[]} recordings */
export function progressChart(recordings) {
  const lengthMs = lengthOf(recordings);
  const x = (/** @type {number} */ ms) => ((1000 * ms) / lengthMs).toFixed(1);
  const lines = recordings.map(({ steps, endMs }, number) => {
    const path = `M0 100${steps.map(([ms, percent]) => `H${x(ms)}V${100 - percent}`).join("")}H${x(endMs)}`;
    return svg("path", { d: path, style: seatColour(number) });
  });
  const scale = (/** @type {string} */ axis, /** @type {(string | number)[]} */ labels) =>
    h(
      "div",
      { class: `scale ${axis}`, "aria-hidden": "true" },
      labels.map((label) => h("span", {}, label)),
    );
  const picture = {
    viewBox: "0 0 1000 100",
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": t("result.chart"),
  };
  return h(
    "div",
    { class: "chart" },
    scale("percent", ["100%", "50%", "0%"]),
    h("div", { class: "plot" }, svg("svg", picture, lines)),
    scale("time", (lengthMs < 2000 ? [0, lengthMs] : [0, lengthMs / 2, lengthMs]).map(clockText)),
  );
}
