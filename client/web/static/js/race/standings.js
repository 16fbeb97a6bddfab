/** Who came where, and why. */

import { VARIANTS } from "../engine/variants.js";
import { reportButton } from "../ladder/reporting.js";
import { h } from "../site/dom.js";
import { me } from "../site/player.js";
import { exactTimeText, t } from "../site/text.js";
import { linkedName, seatColour } from "./names.js";

/** @import { Race, Seat } from "../net/protocol.js" */

const HEADLINE_NAME_LETTERS = 24;

/** The standings below a headline have the whole name. @param {string} name */
function shortened(name) {
  const letters = Array.from(new Intl.Segmenter().segment(name), ({ segment }) => segment);
  if (letters.length <= HEADLINE_NAME_LETTERS) return name;
  return `${letters
    .slice(0, HEADLINE_NAME_LETTERS - 4)
    .join("")
    .trimEnd()}…`;
}

/** With a true minus, which is as wide as a digit. @param {number} score */
export const scoreText = (score) => String(score).replace("-", "−");

/** @param {Race} race */
const byPlace = (race) => [...race.seats].sort((one, other) => one.place - other.place);

/** @param {Race} race @param {Seat | undefined} own */
export function headline(race, own) {
  const [first, second] = byPlace(race);
  if (!second) return t(first.status === "cleared" ? "result.cleared" : "result.game_over");
  if (second.place === 1 && (!own || own.place === 1)) return t("result.tie");
  if (own?.place === 1) return t("result.you_won");
  return second.place === 1
    ? t("result.tie_above")
    : t(first.ghost ? "watch.ghost_wins" : "result.winner", { name: shortened(first.player.name) });
}

/** @param {Race} race */
export function reason(race) {
  const [first, second] = byPlace(race);
  const time = exactTimeText(first.time_ms);
  if (!second) {
    return first.status === "cleared"
      ? t("result.why_solo", { time })
      : t("result.why_cards", { n: first.peak, all: VARIANTS[race.variant].cards });
  }
  if (first.status === "resigned") return t("result.why_all_resigned");
  if (second.place === 1) return t("result.why_tie");
  if (first.status === "cleared") return t("result.why_cleared", { time });
  if (second.status === "resigned") {
    return race.seats.length > 2
      ? t("result.why_resigned")
      : t("result.why_one_resigned", { name: shortened(second.player.name) });
  }
  return first.peak > second.peak
    ? t("result.why_more", { n: first.peak, other: second.peak })
    : t("result.why_sooner", { n: first.peak });
}

/** @param {Race} race */
export function standings(race) {
  const tenths = race.seats.map((seat) => `${seat.peak} ${Math.floor(seat.time_ms / 100)}`);
  const digits = new Set(tenths).size < tenths.length ? 3 : 1;
  const rows = byPlace(race).map((seat) => {
    const figures = {
      cards: seat.peak,
      time: seat.peak ? exactTimeText(seat.time_ms, digits) : "–",
      moves: seat.moves,
      score: scoreText(seat.score),
      hints: seat.hints,
      undos: seat.undos,
    };
    return h(
      "li",
      { style: seatColour(race.seats.indexOf(seat)) },
      race.seats.length > 1 && h("span", { class: `place place-${seat.place}` }, seat.place),
      h(
        "div",
        { class: "who" },
        linkedName(seat.player, seat.ghost),
        h(
          "div",
          { class: "row" },
          h("span", { class: "muted" }, t(`status.${seat.status}`)),
          ratingChange(seat),
          isReportable(seat) && reportButton(seat.player.id, race.id),
        ),
      ),
      h(
        "dl",
        {},
        Object.entries(figures).map(([name, value]) =>
          h("div", {}, h("dt", {}, t(`figure.${name}`)), h("dd", {}, value)),
        ),
      ),
    );
  });
  return h("ul", { class: "standings" }, rows);
}

/** @param {Seat} seat */
const isReportable = ({ player, ghost }) => player.id !== me?.id && !player.level && !ghost;

/** @param {Seat} seat */
function ratingChange({ rating, rating_change: change }) {
  if (rating === null || change === null) return null;
  const sign = change < 0 ? "−" : "+";
  return h(
    "span",
    { class: `change ${change < 0 ? "bad" : "good"}`, title: t("ladder.rating") },
    `${rating} (${sign}${Math.abs(change)})`,
  );
}
