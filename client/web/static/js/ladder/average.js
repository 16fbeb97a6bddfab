/** How a player's average of five is coming along. */

import { exactTimeText, t } from "../site/text.js";
import { h } from "../site/ui/dom.js";

/** @import { LatestTimes } from "../net/wire.d.ts" */

const RACES = 5;

/** The fewest more clears after which the last five hold at most one race with no time. @param {(number | null)[]} times */
function clearsNeeded(times) {
  for (let more = Math.max(RACES - times.length, 0); ; more++) {
    const kept = times.slice(times.length + more - RACES);
    if (kept.filter((ms) => ms === null).length <= 1) return more;
  }
}

/** @param {LatestTimes} latest @param {number | undefined} bestMs */
export function averageProgress({ times_ms: times, races, average_ms: averageMs, held_ms: heldMs = {} }, bestMs) {
  const onceApproved = times.map((ms, index) => ms ?? heldMs[races[index]] ?? null);
  const sortable = times.map((ms) => ms ?? Infinity);
  const dropped =
    averageMs === null ? [] : [sortable.indexOf(Math.min(...sortable)), sortable.lastIndexOf(Math.max(...sortable))];
  const slot = (/** @type {number} */ index) => {
    const ms = onceApproved[index];
    if (ms === undefined) return h("li", { class: "to-come", "aria-label": t("average.to_come") });
    if (ms === null) return h("li", {}, h("span", { role: "img", "aria-label": t("average.no_time") }, "✕"));
    const text = exactTimeText(ms);
    if (times[index] === null) return h("li", { class: "muted" }, `${text}?`);
    return h("li", {}, dropped.includes(index) ? h("s", { title: t("average.dropped") }, text) : text);
  };
  const best =
    bestMs && (bestMs === averageMs ? t("average.is_best") : t("average.best", { time: exactTimeText(bestMs) }));
  const needed = clearsNeeded(onceApproved);
  const isHeld = Object.keys(heldMs).length > 0;
  return h(
    "section",
    { class: "tile stack average" },
    h("h2", {}, t("average.yours")),
    averageMs !== null && h("strong", {}, exactTimeText(averageMs)),
    h("ol", {}, [...Array(RACES).keys()].map(slot)),
    h(
      "p",
      {},
      [needed > 0 && t("average.more", { n: needed }), isHeld && t("average.held"), best].filter(Boolean).join(" "),
    ),
  );
}
