/** A tournament in words. */

import { dateText, durationText, t } from "../site/text.js";

/** @import { LogEntry, Match, Summary, Tournament } from "../net/wire.d.ts" */

/** @param {Summary} event */
export const kindText = (event) =>
  `${event.window_s ? `${t("deal.league")} · ` : ""}${event.previous ? `${t("club.play_off")} · ` : ""}${t(`event.format_${event.format}`)} · ${t(`variant.${event.variant}`)}${event.rated ? ` · ${t("account.rated")}` : ""}`;

/** @param {Summary} event */
export function statusText({ status, cancelled, paused, starts_at, started_at, duration_s }) {
  if (cancelled) return t("event.is_cancelled");
  if (status === "open") return starts_at ? t("event.starts", { when: dateText(starts_at) }) : t("event.is_open");
  if (paused) return t("event.is_paused");
  if (status === "over" || !duration_s || !started_at)
    return t(status === "over" ? "event.is_over" : "event.is_running");
  return t("event.runs_until", { when: dateText(Date.parse(started_at) + duration_s * 1000) });
}

/** @param {number} seconds */
function windowText(seconds) {
  const [unit, length] = seconds >= 86400 ? ["day", 86400] : ["hour", 3600];
  const style = /** @type {const} */ ({ style: "unit", unit, unitDisplay: "long", maximumFractionDigits: 2 });
  return seconds < length
    ? durationText(seconds)
    : (seconds / length).toLocaleString(document.documentElement.lang, style);
}

/** How it is played and decided. @param {Tournament} event */
export const termsOf = (event) => [
  t(`event.terms_${event.format}`),
  t(event.traits.has_heats ? "heat.terms_limit" : event.best_of > 1 ? "event.terms_series" : "event.terms_one_race", {
    n: event.best_of,
    time: durationText(/** @type {number} */ (event.time_limit_s)),
  }),
  event.window_s
    ? t("league.terms", { time: windowText(event.window_s) })
    : t(event.traits.has_heats ? "heat.terms_no_show" : "event.terms_no_show", { time: durationText(event.no_show_s) }),
  ...(event.traits.uses_seeding ? [t(`event.terms_seeding_${event.seeding}`)] : []),
];

/** @param {Tournament} event @param {Pick<Match, "section" | "round">} match */
export function roundName(event, { section, round }) {
  if (section === "third") return t("event.third_place");
  if (section === "final") return t(round === 1 ? "event.grand_final" : "event.second_final");
  if (section === "losers") {
    // Byes can empty the first round, which is then not shown.
    const first = event.matches.find((match) => match.section === section && match.round === 1) ? 1 : 2;
    return t("event.round", { n: round - first + 1 });
  }
  const endsInFinal = event.traits.is_bracket && !event.traits.has_losers_bracket;
  const last = endsInFinal ? Math.ceil(Math.log2(event.entrants.length)) : Infinity;
  return t(["event.final", "event.semi_finals", "event.quarter_finals"][last - round] ?? "event.round", { n: round });
}

/** @param {Tournament} event @param {Pick<Match, "players">} match */
export const matchName = (event, match) =>
  match.players.map((player) => event.players[player ?? ""]?.name ?? "…").join(" – ");

/** @param {Tournament} event @param {LogEntry} entry */
export function logText(event, { act, player, match, players, count = 0 }) {
  // An entry that the first release wrote doesn't say who was in the match.
  const about = players ? { players } : event.matches.find(({ id }) => id === match);
  const values = {
    name: event.players[player ?? ""]?.name ?? "",
    match: about ? matchName(event, about) : "…",
    n: count,
  };
  return t(`event.log_${act}`, values);
}

/** A name as it is searched for. Russians type е for ё. @param {string} name */
export const searchKey = (name) => name.trim().normalize().toLowerCase().replaceAll("ё", "е");
