/** What a tournament's page says besides its results: its organisers' words, its breaks, its cut and its series. */

import { request } from "../net/api.js";
import { linkedName } from "../race/names.js";
import { me } from "../site/player.js";
import { dateText, durationText, t } from "../site/text.js";
import { msUntil, timeLeft } from "../site/time.js";
import { h } from "../site/ui/dom.js";

/** @import { Announcement, Tournament } from "../net/wire.d.ts" */
/** @import { Scene } from "./scene.js" */

const MOST_LISTED = 5;

/** The bracket of this page's cut, as it was when the page's event last changed. @type {Tournament | null} */
let bracket = null;
let bracketAskedFor = -1;

/** @param {Tournament} event */
export const organisersView = ({ organisers, players }) =>
  h(
    "p",
    {},
    t("event.organiser"),
    organisers.map((id, index) => [index ? ", " : " ", linkedName(players[id])]),
  );

/** @param {Tournament} event */
export function announcementsView({ announcements }) {
  /** @param {Announcement} announcement */
  const view = ({ at, text }) =>
    h("div", { class: "notice" }, h("p", { class: "typed" }, text), h("small", { class: "muted" }, dateText(at)));
  const [latest, ...earlier] = [...announcements].reverse();
  return [
    latest && view(latest),
    earlier.length > 0 &&
      h("details", {}, h("summary", {}, t("club.earlier", { n: earlier.length })), earlier.map(view)),
  ];
}

/** The countdown to the reader's own next match, or else to the soonest. @param {Tournament} event */
export function breakView({ breaks, matches, paused, previous, status, starts_at }) {
  const mine = new Set(matches.filter(({ players }) => me && players.includes(me.id)).map(({ id }) => id));
  const own = breaks.find((each) => each.matches.some((id) => mine.has(id)));
  const isPlayOffDue = previous && status === "open";
  const until = isPlayOffDue ? starts_at : !paused && (own ?? breaks[0])?.until;
  const text = t(isPlayOffDue ? "club.play_off_in" : own ? "club.your_break" : "club.break");
  return until && h("p", { class: "notice", "data-key": until }, text, " ", h("strong", {}, timeLeft(until)));
}

/** The matches that are due, and wait for somebody to finish another race. @param {Tournament} event */
export function bookedView({ booked, matches, players }) {
  const unlisted = new Set(booked);
  const waiting = [];
  // A player may have many unfinished matches, and the first is the one that is due.
  for (const match of unlisted.size ? matches : []) {
    const ids = match.players.filter((id) => id !== null);
    if (match.status === "over" || !ids.length || !ids.every((id) => unlisted.has(id))) continue;
    for (const id of ids) unlisted.delete(id);
    waiting.push(ids.map((id) => players[id].name).join(" – "));
  }
  const list = waiting.slice(0, MOST_LISTED).join(", ") + (waiting.length > MOST_LISTED ? "…" : "");
  return waiting.length > 0 && h("p", { class: "notice" }, t("event.booked", { list }));
}

/** @param {Scene} scene */
export function linksView(scene) {
  const { previous, next, series } = scene.event;
  /** @param {string} href @param {string} key */
  const link = (href, key) => h("a", { href }, t(key));
  return [
    next && cutView(scene),
    h(
      "div",
      { class: "row" },
      previous && link(`/tournament/${previous}`, "club.to_qualifying"),
      series && link(`/series/${series}`, "club.to_series"),
    ),
  ];
}

/** @param {Scene} scene */
function cutView({ event, redraw }) {
  if (bracketAskedFor !== event.version) {
    bracketAskedFor = event.version;
    request("GET", `/api/tournaments/${event.next}`).then(
      (answer) => {
        bracket = answer;
        redraw();
      },
      () => {},
    );
  }
  const isThrough = bracket?.status !== "over" && bracket?.entrants.some(({ player }) => player === me?.id);
  const startsAt = bracket?.status === "open" && bracket.starts_at;
  return h(
    "section",
    { class: "next felt" },
    h(
      "div",
      { class: "row" },
      h(
        "p",
        {},
        t(bracket?.cancelled ? "club.play_off_cancelled" : isThrough ? "club.you_are_through" : "club.goes_on"),
        startsAt && msUntil(startsAt) > 0 && [" ", t("club.play_off_in"), " ", timeLeft(startsAt)],
      ),
      h("a", { class: "button gold large", href: `/tournament/${event.next}` }, t("club.to_play_off")),
    ),
  );
}

/** The terms that aren't about how a match is decided. @param {Tournament} event */
export function otherTerms(event) {
  const { then, traits } = event;
  const graded = ["easy", "medium", "hard"].includes(event.deal ?? "");
  const deal = graded ? t("deal.graded", { grade: t(`deal.${event.deal}`) }) : t(`deal.${event.deal}`);
  const isDelayed = event.spectate !== "sealed" && event.delay_s;
  return [
    event.rounds && t("club.terms_rounds", { n: event.rounds }),
    event.duration_s && t("club.terms_duration", { time: durationText(event.duration_s) }),
    event.third_place && t("club.terms_third_place"),
    event.break_s && (traits.has_rounds || then) && t("club.terms_break", { time: durationText(event.break_s) }),
    then &&
      t("club.terms_cut", {
        top: then.top,
        format: t(`event.format_${then.format}`).toLowerCase(),
        n: then.best_of ?? event.best_of ?? 1,
      }),
    t("club.terms_deal", { deal: deal.toLowerCase(), time: durationText(event.countdown_s ?? 0) }),
    t(`club.terms_${event.spectate}${isDelayed ? "_delayed" : ""}`, {
      delay: durationText(event.delay_s ?? 0),
    }),
    t(event.rated ? "club.terms_rated" : "club.terms_unrated"),
    t("club.terms_most", { n: event.max_entrants ?? traits.max_entrants }),
    event.needs_code && t("club.terms_code"),
    event.check_in && t("club.terms_check_in"),
    event.private && t("club.terms_private"),
    event.repeat &&
      t("club.terms_repeat", { how: t(`club.repeat_${event.repeat}`).toLowerCase(), zone: event.time_zone ?? "" }),
  ].flatMap((text) => text || []);
}
