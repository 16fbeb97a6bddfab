/** What the server found in a seat's play, in words for a moderator. */

import { VARIANTS } from "../engine/variants.js";
import { kindOf } from "../net/kinds.js";
import { exactTimeText, language, t } from "../site/text.js";
import { h } from "../site/ui/dom.js";

/** @typedef {Record<string, number>} Figures */

/** @param {number} ms */
const seconds = (ms) => (ms / 1000).toLocaleString(language, { maximumSignificantDigits: 3 });

/** Each kind's sentences, in the order in which the kinds are shown. @type {Record<string, (figures: Figures) => string[]>} */
const WORDING = {
  pace: (figures) => [
    t("finding.pace_means", { ...figures, s: seconds(figures.arrived_in_ms) }),
    figures.silent_ms
      ? t("finding.pace_silent", { silent: seconds(figures.silent_ms), s: seconds(figures.allowed_ms) })
      : t("finding.pace_live"),
  ],
  even: (figures) => [t("finding.even_means", figures)],
  unseen: (figures) => [t("finding.unseen_means", figures)],
  lag: (figures) => [t("finding.lag_means", figures)],
  restart: (figures) => [
    t(figures.hidden_cards ? "finding.restart_means" : "finding.restart_open", figures),
    t(figures.wasted ? "finding.restart_wasteful" : "finding.restart_flawless", figures),
  ],
};

/** @param {Record<string, Figures>} findings */
export function findingsView(findings) {
  const items = Object.entries(WORDING)
    .filter(([kind]) => kind in findings)
    .map(([kind, say]) => [h("dt", {}, t(`finding.${kind}`)), h("dd", {}, say(findings[kind]).join(" "))]);
  return items.length > 0 && h("dl", { class: "findings" }, items);
}

/** @param {{ variant: string, origin: string, peak: number, time_ms: number }} result */
export const resultText = ({ variant, origin, peak, time_ms }) =>
  [
    t(`variant.${variant}`),
    ...(kindOf({ origin }).isDaily ? [t("deal.daily")] : []),
    `${peak}/${VARIANTS[variant].cards}`,
    exactTimeText(time_ms),
  ].join(" · ");
