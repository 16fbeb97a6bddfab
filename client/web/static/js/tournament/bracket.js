/** The matches: a drawn bracket, one round at a time, or the latest of them where there are no rounds. */

import { me } from "../site/player.js";
import { t } from "../site/text.js";
import { h, svg } from "../site/ui/dom.js";
import { roundResults, scoredRuns } from "./heats.js";
import { placeInRows } from "./layout.js";
import { matchBox } from "./match.js";
import { roundName, searchKey } from "./wording.js";

/** @import { Match } from "../net/wire.d.ts" */
/** @import { Scene } from "./scene.js" */

/** These are pixels at the usual size of text, and grow with it. */
const BOX = { width: 216, height: 58 };
const STEP = { x: 240, y: 66 };
const HEADING_PX = 26;
const LATEST_MATCHES_SHOWN = 60;

/** @param {number} px */
const rem = (px) => `${px / 16}rem`;

/** @param {Scene} scene */
export function matchesView(scene) {
  const { event } = scene;
  const inSection = (/** @type {string} */ section) => event.matches.filter((match) => match.section === section);
  if (!event.traits.has_rounds) return latestMatches(scene);
  if (event.traits.has_heats) {
    const scored = scoredRuns(event);
    const round = scene.rounds.main ?? scored.at(-1)?.round;
    const runs = scored.filter((match) => match.round === round);
    return runs.length > 0 && [roundPicker(scene, scored, round), roundResults(event, runs)];
  }
  if (!event.traits.is_bracket) {
    const present = event.matches.find((match) => match.status !== "over") ?? event.matches.at(-1);
    const round = scene.rounds.main ?? present?.round;
    return [
      event.is_partial ? ownMatches(scene) : roundPicker(scene, event.matches, round),
      pairings(
        scene,
        event.matches.filter((match) => match.round === round),
      ),
      showAllButton(scene, "event.all_matches"),
    ];
  }
  const titled = (
    /** @type {string} */ key,
    /** @type {Match[]} */ matches,
    /** @type {typeof bracket | typeof pairings} */ draw,
  ) =>
    matches.length > 0 &&
    h(
      "div",
      { class: "stack" },
      (event.traits.has_losers_bracket || key === "event.third_place") && h("h3", {}, t(key)),
      draw(scene, matches),
    );
  return [
    titled("event.winners", inSection("main"), bracket),
    titled("event.losers", inSection("losers"), bracket),
    titled("event.grand_final", inSection("final"), pairings),
    titled("event.third_place", inSection("third"), pairings),
  ];
}

/** A page of the latest matches. Any other can be reached by a player's name, or by paging back. @param {Scene} scene */
function latestMatches(scene) {
  const { event, finding, redraw } = scene;
  const sought = searchKey(finding.name);
  const named = new Set(Object.keys(event.players).filter((id) => searchKey(event.players[id].name).includes(sought)));
  const found = sought
    ? event.matches.filter(({ players }) => players.some((id) => named.has(id ?? "")))
    : event.matches;
  const oninput = (/** @type {Event} */ { target }) => {
    Object.assign(finding, { name: /** @type {HTMLInputElement} */ (target).value, pages: 1 });
    scene.showAll();
    redraw();
  };
  const onclick = () => {
    finding.pages++;
    scene.showAll();
    redraw();
  };
  // The earlier matches of a partial event are only the reader's own.
  const pages = event.is_partial ? 1 : finding.pages;
  const isLoading = event.is_partial && (sought || finding.pages > 1);
  const shown = found.slice(-pages * LATEST_MATCHES_SHOWN).reverse();
  const label = t("event.find_matches");
  return [
    h("input", {
      type: "search",
      "aria-label": label,
      placeholder: label,
      hidden: !event.is_partial && event.matches.length <= LATEST_MATCHES_SHOWN,
      oninput,
    }),
    h("div", {}, !sought && event.matches.length > LATEST_MATCHES_SHOWN && ownMatches(scene)),
    ...pairings(scene, shown),
    (event.is_partial || shown.length < found.length) &&
      h("button", { onclick, disabled: Boolean(isLoading) }, t("event.earlier_matches")),
  ];
}

/** @param {Scene} scene */
function ownMatches(scene) {
  const own = scene.event.matches.filter(({ players }) => me && players.includes(me.id));
  if (!scene.event.traits.has_rounds) own.reverse();
  return own.length > 0 && h("details", {}, h("summary", {}, t("event.your_matches")), pairings(scene, own));
}

/** @param {Scene} scene @param {string} key */
export const showAllButton = ({ event, showAll }, key) => event.is_partial && h("button", { onclick: showAll }, t(key));

/** @param {Scene} scene @param {Match[]} matches */
const pairings = (scene, matches) => [
  h(
    "div",
    { class: "pairings" },
    matches.map((match) => matchBox(scene, match)),
  ),
];

/** @param {Match[]} matches */
const roundsOf = (matches) => [...new Set(matches.map((match) => match.round))].sort((one, other) => one - other);

/** @param {Scene} scene @param {Match[]} matches @param {number | undefined} chosen */
function roundPicker(scene, matches, chosen) {
  const section = matches[0]?.section;
  const button = (/** @type {number} */ round) => {
    const onclick = () => {
      scene.rounds[section] = round;
      scene.redraw();
    };
    return h(
      "button",
      { "aria-pressed": String(round === chosen), onclick },
      roundName(scene.event, { section, round }),
    );
  };
  return h("div", { class: "row rounds", "data-chosen": chosen }, roundsOf(matches).map(button));
}

/** Draws the rounds from the chosen one on, so that a large bracket shrinks as it is played. @param {Scene} scene @param {Match[]} all */
function bracket(scene, all) {
  const { section } = all[0];
  const every = roundsOf(all);
  const unfinished = roundsOf(all.filter((match) => match.status !== "over"))[0] ?? Infinity;
  const first = scene.rounds[section] ?? Math.min(unfinished, every.at(-4) ?? every[0]);
  const matches = all.filter((match) => match.round >= first);
  const rounds = roundsOf(matches);
  const rows = placeInRows(matches);
  const x = (/** @type {number} */ round) => rounds.indexOf(round) * STEP.x;
  const y = (/** @type {Match} */ match) => HEADING_PX + (rows.get(match.id) ?? 0) * STEP.y;
  const byId = new Map(matches.map((match) => [match.id, match]));
  const lines = matches.map((match) => {
    const next = byId.get(match.winner_to ?? "");
    const bend = next ? x(next.round) - (STEP.x - BOX.width) / 2 : 0;
    return next
      ? `M${x(match.round) + BOX.width} ${y(match) + BOX.height / 2}H${bend}V${y(next) + BOX.height / 2}H${x(next.round)}`
      : "";
  });
  const size = `width: ${rem((rounds.length - 1) * STEP.x + BOX.width + 2)}; height: ${rem(Math.max(...matches.map(y)) + STEP.y)}`;
  const drawing = h(
    "div",
    { class: "bracket", style: size },
    svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: lines.join("") })),
    h(
      "header",
      {},
      rounds.map((round) => h("h4", { style: `left: ${rem(x(round))}` }, roundName(scene.event, { section, round }))),
    ),
    matches.map((match) => matchBox(scene, match, `left: ${rem(x(match.round) + 1)}; top: ${rem(y(match))}`)),
  );
  const scroller = h(
    "div",
    // The key makes a new scroller when another round is chosen, so that it starts at the top.
    { class: "scroller", "data-key": first, tabindex: 0, role: "group", "aria-label": t("event.bracket") },
    drawing,
  );
  return [every.length > 2 && roundPicker(scene, all, first), scroller];
}

/** @type {WeakMap<Element, string | null>} */
const revealed = new WeakMap();

/** Scrolls to the chosen round and to the reader's match. Each is done once, so a redraw doesn't undo the reader's scrolling. @param {Element} page */
export function reveal(page) {
  for (const frame of page.querySelectorAll(".rounds, .scroller")) {
    const chosen = frame.getAttribute("data-chosen");
    if (revealed.get(frame) === chosen) continue;
    revealed.set(frame, chosen);
    const box = frame.querySelector('[aria-pressed="true"], .mine')?.getBoundingClientRect();
    if (!box) continue;
    const { left, top, width, height } = frame.getBoundingClientRect();
    if (chosen) frame.scrollLeft += box.left - left - (width - box.width) / 2;
    else frame.scrollTop += box.top - top - height / 2;
  }
}
