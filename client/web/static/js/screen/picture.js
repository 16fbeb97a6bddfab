/** An event on a whole screen: its bracket, or its standings beside the matches that are on. */

import { nameOf, seatColour } from "../race/names.js";
import { stageText } from "../site/match_label.js";
import { durationText, language, t } from "../site/text.js";
import { h, svg } from "../site/ui/dom.js";
import { placeInRows, scoreMark } from "../tournament/layout.js";

/** @import { Screen, Seat, ShownMatch, Standing } from "../net/wire.d.ts" */
/** @import { Child } from "../site/ui/dom.js" */

/** @typedef {(raceId: string) => Seat[] | undefined} SeatsOf How a race's seats stand, if it is being followed. */

/** In rem, of which the screen is 120 across and 67.5 high. */
const AREA = { width: 112, height: 54 };
const HEADING = 2.6;
const STANDINGS_A_COLUMN = 20;
const CHAMPIONS_NAMED = 3;

/** @param {Screen} screen @param {Child} about @param {Child} [corner] */
export const strapView = (screen, about, corner) => [
  h("h1", {}, screen.name),
  h("p", { class: "about" }, about),
  h("p", { class: "corner" }, corner),
];

/** @param {Screen} screen */
export function stateText({ status, cancelled, paused, next, previous, format, variant, field }) {
  const state = cancelled
    ? t("event.is_cancelled")
    : status === "open"
      ? t("screen.starts_soon")
      : paused
        ? t("event.is_paused")
        : next && t("screen.play_off_next");
  const kind = previous ? t("club.play_off") : t(`event.format_${format}`);
  return [state, kind, t(`variant.${variant}`), t("room.seats", { n: field })].filter(Boolean).join(" · ");
}

/** @param {Screen} screen */
export const delayText = ({ delay_s }) => delay_s > 0 && t("screen.delayed", { delay: durationText(delay_s) });

/** @param {Screen} screen @param {SeatsOf} seatsOf */
export const pictureView = (screen, seatsOf) => [
  championView(screen),
  screen.bracket.length
    ? bracketView(screen, seatsOf)
    : h("div", { class: "lists", "data-key": "lists" }, standingsView(screen), liveView(screen, seatsOf)),
];

/** @param {Screen} screen */
function championsOf({ status, cancelled, next, standings }) {
  if (status !== "over" || cancelled || next) return [];
  return standings.filter(({ place, is_absent, is_removed }) => place === 1 && !is_absent && !is_removed);
}

/** @param {Screen} screen */
function championView(screen) {
  const champions = championsOf(screen).map(({ player }) => nameOf(screen.players[player]));
  return h(
    "p",
    { id: "champion", hidden: !champions.length },
    champions.length > 0 && h("small", {}, t(champions.length > 1 ? "screen.champions" : "screen.champion")),
    champions.slice(0, CHAMPIONS_NAMED),
    champions.length > CHAMPIONS_NAMED && "…",
  );
}

/** @param {Screen} screen @param {ShownMatch} match @param {SeatsOf} seatsOf @param {string} [style] */
function matchView({ players, best_of }, match, seatsOf, style) {
  const seats = seatsOf(match.live_race ?? "");
  const side = (/** @type {string | null} */ player, /** @type {number} */ index) => {
    if (!player) return h("div", { class: "lane nobody" }, match.status === "over" ? t("event.outcome_bye") : "…");
    const seat = seats?.find((each) => each.player.id === player);
    const result = match.status !== "over" || match.outcome === "tie" ? "" : match.winner === player ? "won" : "lost";
    const bar = { class: "bar", role: "progressbar", "aria-label": players[player].name };
    return h(
      "div",
      { class: `lane ${result}`, style: seatColour(index) },
      nameOf(players[player]),
      h("small", {}, seat && `${seat.percent}%`),
      h("b", {}, (best_of > 1 || match.status === "over") && scoreMark(match, index)),
      seat && h("span", { ...bar, "aria-valuenow": seat.percent, style: `transform: scaleX(${seat.percent / 100})` }),
    );
  };
  // A match in a heat has one player.
  const sides = match.live_race ? match.players.filter(Boolean) : match.players;
  return h("div", { class: `tie ${match.live_race ? "live" : ""}`, style, "data-key": match.id }, sides.map(side));
}

/**
 * Gives each match a column and a row. The losers' bracket goes under the winners', and the match for third place
 * under the final.
 * @param {ShownMatch[]} matches
 */
function arrange(matches) {
  const among = (/** @type {string[]} */ ...sections) =>
    sections.flatMap((section) => matches.filter((match) => match.section === section));
  let top = 0;
  const bands = [among("main", "final"), among("losers")].filter((band) => band.length > 0);
  const places = bands.flatMap((band) => {
    const ordered = [...band].sort(
      (a, b) => Number(a.section === "final") - Number(b.section === "final") || a.round - b.round,
    );
    const columns = [...new Set(ordered.map(({ section, round }) => `${section} ${round}`))];
    const rows = placeInRows(band);
    const first = top;
    top += Math.max(...rows.values()) + 1;
    return ordered.map((match) => ({
      match,
      band: bands.indexOf(band),
      column: columns.indexOf(`${match.section} ${match.round}`),
      row: first + (rows.get(match.id) ?? 0),
    }));
  });
  const final = places[places.length - 1];
  return [
    ...places,
    ...among("third").map((match) => ({ ...final, match, band: 1, row: Math.max(top - 1, final.row + 1) })),
  ];
}

/** @param {Screen} screen @param {SeatsOf} seatsOf */
function bracketView(screen, seatsOf) {
  const places = arrange(screen.bracket);
  const count = (/** @type {"band" | "column" | "row"} */ axis) => Math.max(...places.map((each) => each[axis])) + 1;
  const height = AREA.height - (championsOf(screen).length ? 9 : 0);
  const step = {
    x: Math.min(AREA.width / count("column"), 50),
    y: Math.min((height - count("band") * HEADING) / count("row"), 20),
  };
  const box = { width: step.x * 0.88, height: Math.min(step.y * 0.9, step.x * 0.28) };
  const x = (/** @type {(typeof places)[0]} */ { column }) => column * step.x;
  const y = (/** @type {(typeof places)[0]} */ { row, band }) => (band + 1) * HEADING + (row + 0.5) * step.y;
  const lines = places.map((place) => {
    const next = places.find(({ match, band }) => match.id === place.match.winner_to && band === place.band);
    const bend = next ? x(next) - (step.x - box.width) / 2 : 0;
    return next ? `M${x(place) + box.width} ${y(place)}H${bend}V${y(next)}H${x(next)}` : "";
  });
  const at = (/** @type {(typeof places)[0]} */ place, /** @type {number} */ rise) =>
    `left: ${x(place)}rem; top: ${y(place) - box.height / 2 - rise}rem; width: ${box.width}rem;`;
  const topmost = places.filter(
    (place) =>
      !places.some(({ band, column, row }) => band === place.band && column === place.column && row < place.row),
  );
  const size = [(count("column") - 1) * step.x + box.width, count("band") * HEADING + count("row") * step.y];
  const boxStyle = `height: ${box.height}rem; font-size: ${Math.min(box.height * 0.34, box.width * 0.07)}rem`;
  return h(
    "div",
    { class: "tree", "data-key": "tree", style: `width: ${size[0]}rem; height: ${size[1]}rem` },
    svg("svg", { viewBox: `0 0 ${size.join(" ")}`, "aria-hidden": "true" }, svg("path", { d: lines.join("") })),
    topmost.map((place) => h("h2", { style: at(place, HEADING - 0.3) }, stageText(place.match))),
    places.map((place) => matchView(screen, place.match, seatsOf, at(place, 0) + boxStyle)),
  );
}

/** @param {Screen} screen */
function standingsView({ status, standings, players, traits }) {
  const hasBegun = status !== "open";
  const columns = Math.ceil(standings.length / STANDINGS_A_COLUMN);
  const rows = Math.ceil(standings.length / columns);
  const row = (/** @type {Standing} */ { player, place, points, wins, ties, losses, is_out }) =>
    h(
      "li",
      { class: is_out && status !== "over" ? "lost" : null, "data-key": player },
      h("span", {}, hasBegun && place),
      nameOf(players[player]),
      h("small", {}, hasBegun && !traits.has_heats && `${wins}–${ties}–${losses}`),
      h("b", {}, hasBegun && !traits.is_bracket && points.toLocaleString(language)),
    );
  return h(
    "div",
    { class: "leaders" },
    h("h2", {}, t(hasBegun ? "event.standings" : "event.entrants")),
    standings.length > 0
      ? h("ol", { style: `--rows: ${Math.max(rows, 7)}; --columns: ${columns}` }, standings.map(row))
      : h("p", {}, t("event.nobody_yet")),
  );
}

/** @param {Screen} screen @param {SeatsOf} seatsOf */
function liveView(screen, seatsOf) {
  const { live } = screen;
  return (
    live.length > 0 &&
    h(
      "div",
      { class: "on-now" },
      h("h2", {}, stageText(live[0]) ?? t("screen.on_now")),
      h(
        "div",
        { style: `--rows: ${Math.max(live.length, 5)}` },
        live.map((match) => matchView(screen, match, seatsOf)),
      ),
    )
  );
}
