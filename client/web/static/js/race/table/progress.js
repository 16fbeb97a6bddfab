import { VARIANTS } from "../../engine/variants.js";
import { t } from "../../site/text.js";
import { h } from "../../site/ui/dom.js";
import { nameOf, seatColour } from "../names.js";

/** @import { Race, Rating, Seat } from "../../net/wire.d.ts" */

export const LAST_MINUTE_MS = 60_000;

/** Whether it is time to say that the count of cards decides a race that nobody clears. @param {Race} race @param {number} raceMs */
export const doCardsMatter = ({ seats, time_limit_s }, raceMs) =>
  !seats.some(({ status }) => status === "cleared") &&
  (seats.some(({ status }) => status === "stopped") || time_limit_s * 1000 - raceMs < LAST_MINUTE_MS);

/**
 * A bar for how near a seat is to a win, and beside it the cards on its foundations, with its peak if that was more.
 * @param {string} variant @param {Pick<Seat, "player" | "ghost" | "status" | "foundation" | "peak" | "percent"> & Partial<Seat>} seat
 * @param {number} number @param {Rating | null} [rating]
 */
export function progressBar(variant, { player, ghost, status, foundation, peak, percent, place }, number, rating) {
  const { cards } = VARIANTS[variant];
  const isDone = !["waiting", "ready", "playing"].includes(status);
  const count = isDone ? peak : foundation;
  const hasOutlasted = status === "unfinished" && place === 1;
  const remark = isDone ? !hasOutlasted && t(`status.${status}`) : peak > count && t("table.best", { n: peak });
  const inWords = t("table.progress", { percent, n: count, all: cards });
  const name = nameOf(player, ghost);
  if (rating)
    name.append(h("span", { class: "rated-at", title: t("ladder.rating") }, rating.rating, rating.provisional && "?"));
  return h(
    "div",
    { class: "progress", style: seatColour(number), "data-seat": number, title: inWords },
    name,
    h(
      "span",
      { class: "count" },
      remark && h("span", { class: "status" }, remark, " "),
      count,
      !remark && h("span", { class: "all" }, `/${cards}`),
    ),
    h(
      "span",
      {
        class: "track",
        role: "progressbar",
        "aria-label": player.name,
        "aria-valuenow": percent,
        "aria-valuetext": inWords,
      },
      h("span", { style: `transform: scaleX(${percent / 100})` }),
    ),
  );
}
