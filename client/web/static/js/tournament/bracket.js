/** The matches: a drawn bracket for a knock-out, and otherwise one round at a time. */

import { h, svg } from "../site/dom.js";
import { t } from "../site/text.js";
import { matchBox } from "./match.js";
import { isKnockOut } from "./shapes.js";
import { roundName } from "./wording.js";

/** @import { Match, Scene } from "./shapes.js" */

const BOX = { width: 216, height: 58 };
const STEP = { x: 240, y: 66 };
const HEADING_PX = 26;
const LATEST_IN_AN_ARENA = 60;

/** @param {Scene} scene */
export function matchesView(scene) {
  const { event } = scene;
  const inSection = (/** @type {string} */ section) => event.matches.filter((match) => match.section === section);
  if (event.format === "arena") return pairings(scene, event.matches.slice(-LATEST_IN_AN_ARENA).reverse());
  if (!isKnockOut(event)) {
    const present = event.matches.find((match) => match.status !== "over") ?? event.matches.at(-1);
    const round = scene.rounds.main ?? present?.round;
    return [
      roundPicker(scene, event.matches, round),
      pairings(
        scene,
        event.matches.filter((match) => match.round === round),
      ),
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
      (event.format === "double" || key === "event.third_place") && h("h3", {}, t(key)),
      draw(scene, matches),
    );
  return [
    titled("event.winners", inSection("main"), bracket),
    titled("event.losers", inSection("losers"), bracket),
    titled("event.grand_final", inSection("final"), pairings),
    titled("event.third_place", inSection("third"), pairings),
  ];
}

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

/** From the chosen round on, so that a large bracket shrinks as it is played. @param {Scene} scene @param {Match[]} all */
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
  const size = `width: ${(rounds.length - 1) * STEP.x + BOX.width + 2}px; height: ${Math.max(...matches.map(y)) + STEP.y}px`;
  const drawing = h(
    "div",
    { class: "bracket", style: size },
    svg("svg", { width: 1, height: 1, "aria-hidden": "true" }, svg("path", { d: lines.join("") })),
    h(
      "header",
      {},
      rounds.map((round) => h("h4", { style: `left: ${x(round)}px` }, roundName(scene.event, { section, round }))),
    ),
    matches.map((match) => matchBox(scene, match, `left: ${x(match.round) + 1}px; top: ${y(match)}px`)),
  );
  const scroller = h(
    "div",
    // Keyed, so that another first round starts at its beginning.
    { class: "scroller", "data-key": first, tabindex: 0, role: "group", "aria-label": t("event.bracket") },
    drawing,
  );
  return [every.length > 2 && roundPicker(scene, all, first), scroller];
}

/** @type {WeakMap<Element, string | null>} */
const revealed = new WeakMap();

/** Scroll to the chosen round and to the reader's place, once each: after that the scrolling is theirs. @param {Element} page */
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

/** A match is level with the middle of those that feed it. @param {Match[]} matches */
function placeInRows(matches) {
  /** @type {Map<string | null, Match[]>} */
  const feeders = new Map(matches.map((match) => [match.id, []]));
  /** @type {Map<string, number>} */
  const rows = new Map();
  for (const match of matches) feeders.get(match.winner_to)?.push(match);
  let nextRow = 0;
  /** @param {Match} match @returns {number} */
  function place(match) {
    const before = (feeders.get(match.id) ?? []).map(place);
    const row = before.length ? (before[0] + before[before.length - 1]) / 2 : nextRow++;
    rows.set(match.id, row);
    return row;
  }
  matches.filter((match) => !feeders.has(match.winner_to)).forEach(place);
  return rows;
}
