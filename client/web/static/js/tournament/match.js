import { Refused, request } from "../net/api.js";
import { nameOf } from "../race/names.js";
import { me } from "../site/player.js";
import { t } from "../site/text.js";
import { timeLeft } from "../site/time.js";
import { attempt, closeButton, confirmed, showDialog, toast } from "../site/ui/dialogs.js";
import { fill, h, icon } from "../site/ui/dom.js";
import { scoreMark } from "./layout.js";
import { dueText, extension, isOpen } from "./league.js";
import { matchName, roundName } from "./wording.js";

/** @import { Match, Race } from "../net/wire.d.ts" */
/** @import { Scene } from "./scene.js" */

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
      isOpen(match) && match.played.includes(player) && h("small", { class: "muted" }, t("league.has_played")),
      h("span", {}, scoreMark(match, index)),
    );
  };
  return h(
    "div",
    { class: `match ${match.live_race ? "live" : ""}`, style, "data-key": match.id },
    match.players.map(side),
    detailsControl(scene, match),
  );
}

/** A link to the match's only race, or a button for a dialog if there is more to see or do. @param {Scene} scene @param {Match} match */
function detailsControl(scene, match) {
  const name = matchName(scene.event, match);
  if (match.outcome === "bye" || match.players.includes(null)) return null;
  if (
    scene.isOrganiser ||
    isOpen(match) ||
    match.races.length > 1 ||
    (match.outcome && !["played", "tie"].includes(match.outcome))
  ) {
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

/** Whom the race waits for. The event's document doesn't say, so the line is filled in later. @param {string} raceId */
function latecomers(raceId) {
  const line = h("p", { role: "status" });
  const show = (/** @type {Race} */ { seats, ready_by }) => {
    const names = seats.filter(({ status }) => status === "waiting").map(({ player }) => player.name);
    if (ready_by && names.length)
      fill(line, t("event.not_ready", { names: names.join(", ") }), " ", t("event.rival_has"), " ", timeLeft(ready_by));
  };
  request("GET", `/api/races/${raceId}`).then(show, () => {});
  return line;
}

/** @param {Scene} scene @param {Match} match */
function showMatch({ event, isOrganiser, send }, match) {
  const correction = (/** @type {string} */ text, /** @type {string} */ act, /** @type {object} */ body) => {
    const onclick = attempt(async ({ target }) => {
      if (!(await confirmed(text, t("event.correction_means"), t("event.confirm")))) return;
      try {
        await send(`matches/${match.id}/${act}`, body);
      } catch (error) {
        if (!(error instanceof Refused && error.details.match)) throw error;
        const { tournament, match: laterId } = error.details;
        /** @type {Scene["event"]} */
        const its = tournament ? await request("GET", `/api/tournaments/${tournament}`) : event;
        const later = its.matches.find(({ id }) => id === laterId);
        if (!later) throw error;
        return toast(t("event.depends", { match: matchName(its, later), round: roundName(its, later) }));
      }
      /** @type {Element} */ (target).closest("dialog")?.close();
    });
    return h("button", { type: "button", onclick }, text);
  };
  const isFeatured = event.featured === match.id;
  const feature = attempt(async ({ target }) => {
    await send("featured", { match: isFeatured ? null : match.id }, "PUT");
    /** @type {Element} */ (target).closest("dialog")?.close();
  });
  const raceLink = (/** @type {string} */ race, /** @type {number} */ index) =>
    h(
      "a",
      { class: "button", href: `/watch/${race}` },
      icon(race === match.live_race ? "eye" : "play"),
      t("event.race_n", { n: index + 1 }),
    );
  const bracketName =
    event.traits.has_losers_bracket &&
    match.section !== "final" &&
    t(match.section === "main" ? "event.winners" : "event.losers");
  const present = match.players.filter(
    (id) => !event.entrants.some(({ player, withdrawn }) => player === id && withdrawn),
  );
  // Somebody who has since withdrawn may still have been the rightful winner.
  const isContested = match.outcome !== null && !["forfeit", "no_show"].includes(match.outcome);
  showDialog(
    matchName(event, match),
    h(
      "p",
      { class: "muted" },
      [
        bracketName,
        event.traits.has_rounds && roundName(event, match),
        isOpen(match) && dueText(event, match),
        match.outcome && t(`event.outcome_${match.outcome}`),
      ]
        .filter(Boolean)
        .join(" · "),
    ),
    match.live_race && latecomers(match.live_race),
    h("div", { class: "row" }, match.races.map(raceLink)),
    isOrganiser && isOpen(match) && extension(send, match),
    isOrganiser &&
      !event.window_s &&
      match.status !== "over" &&
      h("button", { type: "button", onclick: feature }, t(isFeatured ? "screen.unfeature" : "screen.feature")),
    isOrganiser &&
      !event.cancelled && [
        ...(isContested ? match.players : present).map((winner) =>
          correction(t("event.award", { name: event.players[winner ?? ""].name }), "award", { winner }),
        ),
        match.status !== "pending" && present.length === 2 && correction(t("event.replay"), "replay", {}),
      ],
    closeButton(),
  );
}
