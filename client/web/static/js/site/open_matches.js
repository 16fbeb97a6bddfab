/** A player's open matches in leagues: what is said of them, and going to play one. */

import { Refused, request } from "../net/api.js";
import { boot } from "./boot.js";
import { markRead, showUnread } from "./inbox/unread.js";
import { goToRace } from "./navigation/to_race.js";
import { dateText, loadLaterPhrases, t } from "./text.js";
import { attempt } from "./ui/dialogs.js";
import { fill, h } from "./ui/dom.js";

/** @import { MatchNews, OpenMatch, OpenMatches } from "../net/wire.d.ts" */

/** @type {Record<string, string>} */
const NEWS = {
  opened: "league.to_play",
  nearly_due: "league.nearly_due",
  extended: "league.extended",
  new_deal: "league.new_deal",
};

/** @param {string} tournament @param {string} match */
async function play(tournament, match) {
  try {
    goToRace((await request("POST", `/api/tournaments/${tournament}/matches/${match}/play`)).id, "seated");
  } catch (error) {
    if (!(error instanceof Refused && error.code === "already_racing")) throw error;
    /** @type {OpenMatches} */
    const { matches } = await request("GET", "/api/me/matches");
    const race = matches.find((each) => each.tournament === tournament)?.race;
    if (!race) throw error;
    goToRace(race, "seated");
  }
}

/** @param {{ tournament: string, match: string }} open @param {string} style */
export const playButton = ({ tournament, match }, style, key = "event.play") =>
  h("button", { class: style, "data-key": key, onclick: attempt(() => play(tournament, match)) }, t(key));

/** @param {string} key @param {Pick<OpenMatch, "rival" | "due_at">} open */
export const matchText = (key, { rival, due_at }, n = 1) =>
  t(key, { name: `\u2068${rival.name}\u2069`, when: dateText(due_at), n });

/** @param {OpenMatch} open */
function stateText(open) {
  if (open.paused || !open.deal) return matchText(open.paused ? "league.paused" : "league.played", open);
  return matchText(open.best_of > 1 ? "league.to_play_deal" : "league.to_play", open, open.deal);
}

/** @param {OpenMatch} open */
const eventLink = ({ tournament, name }) => h("a", { href: `/tournament/${tournament}` }, h("bdi", {}, name));

/** @param {HTMLElement} element @param {OpenMatch[]} matches */
export async function showOpenMatches(element, matches) {
  await loadLaterPhrases();
  element.hidden = matches.length === 0;
  const row = (/** @type {OpenMatch} */ open) =>
    h(
      "li",
      { class: "game", "data-key": open.tournament },
      h("span", {}, eventLink(open), h("small", {}, stateText(open))),
      Boolean(open.deal) && !open.paused && playButton(open, "primary"),
    );
  fill(element, h("h2", {}, t("league.yours")), h("ul", { class: "games" }, matches.map(row)));
}

/** @param {MatchNews} news */
export async function showMatchNews(news) {
  await loadLaterPhrases();
  const { id, reason, match } = news;
  const isOnThisPage = document.getElementById("open-matches") || boot.tournament?.id === match.tournament;
  if (!isOnThisPage) return showUnread(id, h("p", {}, eventLink(match), `: ${matchText(NEWS[reason], match)}`));
  // The page says it, but that counts only in a tab that is in view.
  if (document.hidden) document.addEventListener("visibilitychange", () => showMatchNews(news), { once: true });
  else markRead(id);
}
