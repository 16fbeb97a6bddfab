import { nameOf } from "../race/names.js";
import { h, icon } from "../site/dom.js";
import { attempt, closeButton, confirmed, showDialog } from "../site/notices.js";
import { me } from "../site/player.js";
import { t } from "../site/text.js";
import { matchName, roundName } from "./wording.js";

/** @import { Match, Scene } from "./shapes.js" */

/** @param {Scene} scene @param {Match} match @param {string} [style] */
export function matchBox(scene, match, style) {
  const { event } = scene;
  const side = (/** @type {string | null} */ player, /** @type {number} */ index) => {
    if (!player) return h("div", { class: "side nobody" }, match.status === "over" ? t("event.outcome_bye") : "…");
    const result = match.status !== "over" || match.outcome === "tie" ? "" : match.winner === player ? "won" : "lost";
    return h(
      "div",
      { class: `side ${result} ${player === me?.id ? "mine" : ""}` },
      nameOf(event.players[player]),
      h("span", {}, mark(match, index)),
    );
  };
  return h(
    "div",
    { class: `match ${match.live_race ? "live" : ""}`, style, "data-key": match.id },
    match.players.map(side),
    way(scene, match),
  );
}

/** @param {Match} match @param {number} index */
function mark({ status, outcome, winner, players, wins }, index) {
  if (status === "pending" || outcome === "bye") return "";
  if (outcome === "tie" && wins[index] === 0) return "½";
  if (status === "running" || outcome === "played" || outcome === "tie") return wins[index];
  return winner === players[index] ? "✓" : "–";
}

/** Straight to its one race, or to a dialog where there is more to see or do. @param {Scene} scene @param {Match} match */
function way(scene, match) {
  const name = matchName(scene.event, match);
  if (match.outcome === "bye" || match.players.includes(null)) return null;
  if (scene.isOrganiser || match.races.length > 1 || (match.outcome && !["played", "tie"].includes(match.outcome))) {
    return h(
      "button",
      { class: "plain", "aria-label": name, title: t("watch.more"), onclick: () => showMatch(scene, match) },
      icon("list"),
    );
  }
  const label = t(match.live_race ? "watch.link" : "watch.see_replay");
  const link = {
    class: "button plain",
    href: `/watch/${match.races[0]}`,
    "aria-label": `${label}: ${name}`,
    title: label,
  };
  return match.races.length > 0 && h("a", link, icon(match.live_race ? "eye" : "play"));
}

/** @param {Scene} scene @param {Match} match */
function showMatch({ event, isOrganiser, send }, match) {
  const correction = (/** @type {string} */ text, /** @type {string} */ act, /** @type {object} */ body) => {
    const onclick = attempt(async ({ target }) => {
      if (!(await confirmed(text, t("event.correction_means"), t("event.confirm")))) return;
      await send(`matches/${match.id}/${act}`, body);
      /** @type {Element} */ (target).closest("dialog")?.close();
    });
    return h("button", { type: "button", onclick }, text);
  };
  const raceLink = (/** @type {string} */ race, /** @type {number} */ index) =>
    h(
      "a",
      { class: "button", href: `/watch/${race}` },
      icon(race === match.live_race ? "eye" : "play"),
      t("event.race_n", { n: index + 1 }),
    );
  const half =
    event.format === "double" &&
    match.section !== "final" &&
    t(match.section === "main" ? "event.winners" : "event.losers");
  const present = match.players.filter(
    (id) => !event.entrants.some(({ player, withdrawn }) => player === id && withdrawn),
  );
  showDialog(
    matchName(event, match),
    h(
      "p",
      { class: "muted" },
      [half, event.format !== "arena" && roundName(event, match), match.outcome && t(`event.outcome_${match.outcome}`)]
        .filter(Boolean)
        .join(" · "),
    ),
    h("div", { class: "row" }, match.races.map(raceLink)),
    isOrganiser &&
      !event.cancelled && [
        ...present.map((winner) =>
          correction(t("event.award", { name: event.players[winner ?? ""].name }), "award", { winner }),
        ),
        match.status !== "pending" && present.length === 2 && correction(t("event.replay"), "replay", {}),
      ],
    closeButton(),
  );
}
