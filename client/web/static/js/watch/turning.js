/** A replay's turning points, and their marks on the timeline. The coach marks the losing move. */

import { seatColour } from "../race/names.js";
import { lengthOf } from "../race/result/chart.js";
import { clockText, t } from "../site/text.js";
import { h, icon } from "../site/ui/dom.js";

/** @import { Recording } from "../engine/recording.js" */

/** @typedef {{ kind: "lead" | "stall", number: number, ms: number, lastsMs: number }} TurningPoint */

/** A smaller lead, in percent, changes hands with every other move. */
const CLEAR_LEAD = 3;
const LONG_STALL_MS = 30_000;
/** With more, their marks wouldn't fit on a phone. The longest are kept. */
const [MOST_LEADS, MOST_STALLS] = [6, 3];

/** In order of time. @param {Recording[]} recordings */
function turningPoints(recordings) {
  const longest = (/** @type {TurningPoint[]} */ points, /** @type {number} */ most) =>
    points.sort((one, other) => other.lastsMs - one.lastsMs).slice(0, most);
  return [...longest(changesOfLead(recordings), MOST_LEADS), ...longest(recordings.flatMap(stalls), MOST_STALLS)].sort(
    (one, other) => one.ms - other.ms,
  );
}

/** @param {Recording[]} recordings @returns {TurningPoint[]} */
function changesOfLead(recordings) {
  const steps = recordings
    .flatMap(({ steps }, number) => steps.map(([ms, percent]) => ({ ms, percent, number })))
    .sort((one, other) => one.ms - other.ms);
  const percents = recordings.map(() => 0);
  /** @type {{ number: number, ms: number }[]} */
  const leads = [];
  for (const { ms, percent, number } of steps) {
    percents[number] = percent;
    const best = Math.max(...percents);
    const held = percents[leads.at(-1)?.number ?? -1] ?? Math.min(...percents);
    // Reaching a certain win first takes the lead, however narrowly.
    if (best - held >= CLEAR_LEAD || (best === 100 && held < 100)) leads.push({ number: percents.indexOf(best), ms });
  }
  const endOf = (/** @type {number} */ index) => leads[index + 1]?.ms ?? Infinity;
  return leads
    .map((lead, index) => ({ kind: /** @type {const} */ ("lead"), ...lead, lastsMs: endOf(index) - lead.ms }))
    .slice(1);
}

/** The spans in which a seat came no nearer to a win than it had been. @param {Recording} recording @param {number} number */
function stalls({ steps, endMs }, number) {
  /** @type {TurningPoint[]} */
  const found = [];
  let [ms, best] = [0, 0];
  for (const [nextMs, percent] of [...steps, [endMs, 100]]) {
    if (percent <= best) continue;
    if (nextMs - ms >= LONG_STALL_MS) found.push({ kind: "stall", number, ms, lastsMs: nextMs - ms });
    [ms, best] = [nextMs, percent];
  }
  return found;
}

/** A row of buttons to go above the chart. @param {Recording[]} recordings @param {(point: TurningPoint) => void} jump */
export function turningMarks(recordings, jump) {
  const points = turningPoints(recordings);
  const marks = points.map((point, index) => {
    const { kind, number, ms, lastsMs } = point;
    const figures = { time: clockText(ms), name: recordings[number].seat.name };
    const label =
      kind === "lead" ? t("watch.lead", figures) : t("watch.stall", { ...figures, span: clockText(lastsMs) });
    // Marks that would overlap stand side by side, at any width.
    const clearOfEarlier = points
      .slice(0, index + 1)
      .map((each, at) => `${(100 * each.ms) / lengthOf(recordings)}% + ${index - at} * var(--mark)`);
    const left = `min(max(${clearOfEarlier}), 100% - ${points.length - index - 0.5} * var(--mark))`;
    const style = `${seatColour(number)}; left: ${left}`;
    const attributes = { style, title: label, "aria-label": label, onclick: () => jump(point) };
    return h("button", attributes, icon(kind === "lead" ? "bolt" : "pause"));
  });
  return marks.length ? [h("div", { class: "turning", role: "group", "aria-label": t("watch.turning") }, marks)] : [];
}
