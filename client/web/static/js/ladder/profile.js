/** A player's ratings, best times and records. */

import { VARIANTS } from "../engine/variants.js";
import { request } from "../net/api.js";
import { boot } from "../site/boot.js";
import { ensurePlayer, me } from "../site/player.js";
import { exactTimeText, t } from "../site/text.js";
import { attempt } from "../site/ui/dialogs.js";
import { fill, h } from "../site/ui/dom.js";
import { showApproach } from "./approach.js";
import { reportButton } from "./reporting.js";
import { lineChart, tile } from "./tiles.js";

/** @import { BestTime, Profile, Rating, Record as Score, Statistics } from "../net/wire.d.ts" */

const FIRST_RATING = 1500;

/** @param {Rating} rating */
export const ratingText = ({ rating, provisional }) => `${rating}${provisional ? "?" : ""}`;

/** @param {BestTime} best */
export const bestTime = ({ time_ms, race }) =>
  race ? h("a", { href: `/replay/${race}` }, exactTimeText(time_ms)) : exactTimeText(time_ms);

/** @param {HTMLElement} element @param {Profile} player @param {Statistics} statistics @param {boolean} isBlocked */
export function showProfile(element, player, statistics, isBlocked) {
  const { record, head_to_head, rating_history, best_times, best_averages, held_times } = statistics;
  const variantTile = (/** @type {string} */ variant) => {
    const [rating, best] = [player.ratings[variant], best_times[variant]];
    const heldMs = held_times?.[variant];
    if (!rating && !best && heldMs === undefined) return null;
    return tile(
      t(`variant.${variant}`),
      rating && [
        h(
          "span",
          {},
          h("strong", {}, ratingText(rating)),
          " ",
          rating.provisional && h("small", {}, t("ladder.provisional")),
        ),
        h("span", {}, t("ladder.rated_races", { n: rating.races })),
      ],
      variant in best_averages && [h("span", {}, t("ladder.best_average"), " ", exactTimeText(best_averages[variant]))],
      best && [h("span", {}, t("ladder.best_time"), " ", bestTime(best))],
      heldMs !== undefined && [h("small", {}, t("ladder.time_held", { time: exactTimeText(heldMs) }))],
      rating && [ratingChart(rating_history[variant] ?? [], rating)],
    );
  };
  const toggleBlock = attempt(async () => {
    await ensurePlayer();
    await request(isBlocked ? "DELETE" : "PUT", `/api/me/blocks/${player.id}`);
    boot.is_blocked = !isBlocked;
    showProfile(element, player, statistics, !isBlocked);
  });
  const block = h(
    "button",
    { onclick: toggleBlock, title: t("ladder.block_means") },
    t(isBlocked ? "ladder.unblock" : "ladder.block"),
  );
  showApproach(player, isBlocked);
  fill(
    element,
    !player.account && !player.bot && h("p", { class: "muted" }, t("ladder.is_guest")),
    h(
      "div",
      { class: "tiles" },
      recordTile(t("ladder.win_rate"), record),
      head_to_head && recordTile(t("ladder.against_you"), head_to_head),
      Object.keys(VARIANTS).map(variantTile),
    ),
    player.id !== me?.id && !player.level && h("div", { class: "row" }, block, reportButton(player.id, null)),
  );
}

/** @param {string} title @param {Score} record */
function recordTile(title, { wins, ties, losses }) {
  const races = wins + ties + losses;
  return (
    races > 0 &&
    tile(title, h("strong", {}, `${Math.round((100 * wins) / races)}%`), t("ladder.record", { wins, ties, losses }))
  );
}

/** @param {number[]} history @param {Rating} rating */
function ratingChart(history, rating) {
  const points = history.length < rating.races ? history : [FIRST_RATING, ...history];
  return lineChart(points, t("ladder.chart"));
}
