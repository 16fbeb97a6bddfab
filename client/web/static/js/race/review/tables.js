/** The review's two tables, which set a seat beside its rival and beside the reader's best game. */

import { exactTimeText, spanText, t } from "../../site/text.js";
import { h } from "../../site/ui/dom.js";
import { WASTES } from "./spending.js";
import { decidingStretch, splitsOf } from "./splits.js";
import { rateText, stageText } from "./wording.js";

/** @import { Child } from "../../site/ui/dom.js" */
/** @import { Variant } from "../../engine/variants.js" */
/** @import { Spending } from "./spending.js" */

/** @typedef {{ heading: () => Child, spending: Spending }} Column */
/** @typedef {{ own: Column, rival: Column | null, best: Column | null }} Compared */

/** @param {Compared} compared */
const columnsOf = ({ own, rival, best }) => [own, rival, best].filter((column) => column !== null);

/** The wastes that a variant's rules make possible. @param {Variant} variant */
export const wastesIn = ({ isOpen, allowsUndo, cardsADraw }) =>
  WASTES.filter((waste) => ({ study: isOpen, paused: true, undone: allowsUndo, idle: cardsADraw > 0 })[waste]);

/** @param {Compared} compared */
export function splitsSection(compared) {
  const columns = columnsOf(compared);
  const splits = columns.map(({ spending }) => splitsOf(spending.recording));
  const stretch = compared.rival && stretchBetween(compared.own.spending, compared.rival.spending);
  const rows = splits[0].map((ownMs, stage) => {
    const cells = splits.map((each, column) => splitCell(each[stage], column ? ownMs : null));
    const isReached = splits.some((each) => each[stage] !== null);
    return (isReached || stage === 0) && row(stageText(stage), cells, stage === stretch?.stage);
  });
  const notes = [
    t("review.splits_mean"),
    columns.length > 1 && t("review.gaps_mean"),
    compared.best && t("review.best_means"),
  ];
  return h(
    "section",
    { class: "splits" },
    h("h3", {}, t("review.splits")),
    table(columns, rows),
    stretch && h("p", { class: "deciding" }, stretchText(stretch)),
    h("p", { class: "muted" }, notes.filter(Boolean).join(" ")),
  );
}

/** @param {Spending} own @param {Spending} rival */
function stretchBetween({ recording: own }, { recording: rival }) {
  return (own.seat.place ?? 0) < (rival.seat.place ?? 0) ? decidingStretch(own, rival) : decidingStretch(rival, own);
}

/** @param {{ stage: number, lostMs: number | null }} stretch */
function stretchText({ stage, lostMs }) {
  const ends = { from: stage ? stageText(stage - 1) : t("review.deal"), to: stageText(stage) };
  return lostMs === null ? t("review.stretch_alone", ends) : t("review.stretch", { ...ends, span: spanText(lostMs) });
}

/** Another's time, with how far behind it the seat was. @param {number | null} ms @param {number | null} ownMs */
function splitCell(ms, ownMs) {
  if (ms === null) return "–";
  // From the times as they are shown, so that the sum comes out.
  const behindMs = ownMs === null ? 0 : 100 * (Math.floor(ownMs / 100) - Math.floor(ms / 100));
  const [look, sign] = behindMs > 0 ? ["bad", "+"] : ["good", "−"];
  return [exactTimeText(ms), behindMs !== 0 && h("small", { class: look }, sign, spanText(Math.abs(behindMs)))];
}

/** @param {Compared} compared */
export function timeSection(compared) {
  const columns = columnsOf(compared);
  const tallies = columns.map(({ spending }) => spending.tally());
  const counts = columns.map(({ spending: { pauses, recording, line, idlePasses } }) => ({
    paused: pauses.length,
    undone: recording.seat.moves.filter(([, move]) => move !== "undo" && move !== "restart").length - line.length,
    idle: idlePasses,
  }));
  const rows = wastesIn(compared.own.spending.recording.positions[0].table.variant).map((waste) =>
    row(
      t(`review.${waste}`),
      tallies.map((tally, column) => {
        if (waste === "study") return tally.study ? spanText(tally.study) : "–";
        const n = counts[column][waste];
        return n ? [spanText(tally[waste]), h("small", {}, `×${n}`)] : "–";
      }),
    ),
  );
  const rates = tallies.map(({ rate }) => rateText(rate));
  return h(
    "section",
    { class: "spent" },
    h("h3", {}, t("review.spent")),
    table(columns, [row(t("review.rate"), rates), ...rows]),
    counts.some(({ paused }) => paused) && h("p", { class: "muted" }, t("review.spent_means")),
  );
}

/** @param {Column[]} columns @param {(HTMLElement | false)[]} rows */
function table(columns, rows) {
  const headings = columns.map(({ heading }) => h("th", { scope: "col" }, heading()));
  return h("table", {}, h("thead", {}, h("tr", {}, h("td"), headings)), h("tbody", {}, rows));
}

/** @param {string} label @param {Child[]} cells */
const row = (label, cells, isDeciding = false) =>
  h(
    "tr",
    { class: isDeciding && "deciding" },
    h("th", { scope: "row" }, label),
    cells.map((cell) => h("td", {}, cell)),
  );
