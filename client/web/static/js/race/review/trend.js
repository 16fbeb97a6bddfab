/** The review's figures over a player's latest games, for their profile. */

import { Recording } from "../../engine/recording.js";
import { VARIANTS } from "../../engine/variants.js";
import { lineChart, tile } from "../../ladder/tiles.js";
import { Refused, request } from "../../net/api.js";
import { clockText, explain, t } from "../../site/text.js";
import { attempt } from "../../site/ui/dialogs.js";
import { fill, h } from "../../site/ui/dom.js";
import { Spending } from "./spending.js";
import { reachedAt } from "./splits.js";
import { wastesIn } from "./tables.js";
import { rateText } from "./wording.js";

/** @import { PlayedGame } from "../../net/wire.d.ts" */
/** @import { Child } from "../../site/ui/dom.js" */

const LATEST = 5;
const HALF_WAY = 50;

/** Opens on the variant that was played last. It stays hidden with no game to show. @param {HTMLElement} element @param {string} playerId */
export async function showTrend(element, playerId) {
  /** @param {string} query @returns {Promise<PlayedGame[]>} */
  const find = async (query) => (await request("GET", `/api/players/${playerId}/games?${query}`)).games;
  const [latest] = await find("limit=1");
  if (!latest) return;
  const figures = h("div", { class: "stack" });
  const options = Object.keys(VARIANTS).map((value) =>
    h("option", { value, selected: value === latest.variant }, t(`variant.${value}`)),
  );
  const choice = h("select", { "aria-label": t("review.trend_variant"), onchange: show }, options);

  async function show() {
    const variant = choice.value;
    const content = await find(`variant=${variant}`).then(trendOf, (error) => {
      if (!(error instanceof Refused)) throw error;
      return [h("p", {}, explain(error.code)), h("button", { onclick: attempt(show) }, t("coach.ask_again"))];
    });
    if (choice.value === variant) fill(figures, content);
  }

  await show();
  fill(element, h("div", { class: "row" }, h("h2", {}, t("review.trend")), choice), figures);
  element.hidden = false;
}

/** @param {PlayedGame[]} games Newest first. @returns {Child} */
function trendOf(games) {
  if (!games.length) return h("p", {}, t("review.trend_empty"));
  const seats = games.map((game) => new Spending(new Recording({ ...game, seats: [game.seat] }, game.seat))).reverse();
  const tallies = seats.map((spending) => spending.tally());
  const halfWay = seats.flatMap(({ recording }) => reachedAt(recording, HALF_WAY) ?? []);
  const rates = tallies.map(({ rate }) => rate);
  const wastes = wastesIn(VARIANTS[games[0].variant]).map((waste) =>
    figure(
      t(`review.${waste}_share`),
      tallies.map((tally) => tally[waste] / (tally.ms || 1)),
      (share) => `${Math.round(100 * share)}%`,
    ),
  );
  return [
    h("p", { class: "muted" }, t("review.trend_means", { n: games.length })),
    h(
      "div",
      { class: "tiles" },
      figure(t("review.rate"), rates, rateText),
      halfWay.length > 0 && figure(t("review.half_way"), halfWay, clockText),
      wastes,
    ),
  ];
}

/** @param {string} title @param {number[]} values Oldest first. @param {(value: number) => string} text */
function figure(title, values, text) {
  const mean = (/** @type {number[]} */ some) => text(some.reduce((sum, value) => sum + value) / some.length);
  const earlier = values.slice(0, -LATEST);
  return tile(
    title,
    h(
      "span",
      {},
      h("strong", {}, mean(values.slice(-LATEST))),
      earlier.length > 0 && [" ", h("small", {}, t("review.trend_before", { value: mean(earlier) }))],
    ),
    lineChart(values, title, text),
  );
}
