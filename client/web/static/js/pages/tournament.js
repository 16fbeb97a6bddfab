import "../site/shell.js";
import { keepKeyFor } from "../commentary/holding.js";
import { request } from "../net/api.js";
import { keysWarning, peekingWarning } from "../race/room/room.js";
import { boot } from "../site/boot.js";
import { me } from "../site/player.js";
import { dateText, t } from "../site/text.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { shareBox } from "../site/ui/sharing.js";
import {
  announcementsView,
  bookedView,
  breakView,
  linksView,
  organisersView,
  otherTerms,
} from "../tournament/about.js";
import { nextForMe, organiserControls, runningClock } from "../tournament/acts.js";
import { matchesView, reveal, showAllButton } from "../tournament/bracket.js";
import { hasEntered, readInvitation } from "../tournament/entering.js";
import { followEvent } from "../tournament/feed.js";
import { entrantsView, podium, standingsView } from "../tournament/field.js";
import { liveBoardView } from "../tournament/heats.js";
import { unplayedView } from "../tournament/league.js";
import { clubTools } from "../tournament/tools.js";
import { kindText, logText, statusText, termsOf } from "../tournament/wording.js";

/** @import { Child } from "../site/ui/dom.js" */
/** @import { Scene } from "../tournament/scene.js" */

const ADDRESS = `/api/tournaments/${boot.tournament.id}`;

/** @type {Scene} */
const scene = {
  event: boot.tournament,
  get isOrganiser() {
    return this.event.organisers.includes(me?.id ?? "");
  },
  rounds: {},
  finding: { name: "", pages: 1 },
  redraw,
  showAll: () => feed.widen(),
  send: async (path, body, method = "POST") =>
    feed.take(await request(method, `${ADDRESS}/${path}${scene.event.is_partial ? "?excerpt" : ""}`, body)),
};
const feed = followEvent(
  boot.tournament,
  (event) => {
    const hasLeft = hasEntered(scene.event) && !hasEntered(event);
    scene.event = event;
    // The entry may have moved to another device.
    if (hasLeft) readInvitation(scene);
    redraw();
  },
  (isConnected) => byId("reconnecting").toggleAttribute("hidden", isConnected),
);

/** @param {string} key @param {Child[]} content */
const panel = (key, ...content) =>
  h("section", { class: "panel stack", "data-key": key }, h("h2", {}, t(key)), ...content);

function redraw() {
  const { event } = scene;
  const { planned_rounds, rounds } = event;
  keepKeyFor([event.id, event.previous, event.next]);
  const isFreshCopy = event.series && event.status === "open" && !event.starts_at && !event.entrant_count;
  const notices = [
    isFreshCopy && scene.isOrganiser && `${t("club.fresh_copy")} ${event.needs_code ? t("club.same_links") : ""}`,
    event.spectate === "open" && event.status !== "over" && peekingWarning(event.delay_s),
    event.spectate === "commentated" &&
      event.status !== "over" &&
      keysWarning(
        event.organisers.map((id) => event.players[id]),
        event.delay_s ?? 0,
      ),
    planned_rounds && rounds && planned_rounds < rounds && t("event.rounds_cut", { n: planned_rounds, asked: rounds }),
  ];
  const round = event.matches.reduce((last, match) => Math.max(last, match.round), 0);
  const about = [
    kindText(event),
    statusText(event),
    event.traits.takes_rounds &&
      event.status === "running" &&
      `${t("event.round", { n: round })}/${planned_rounds}`.replace(" ", "\u00a0"),
    t("room.seats", { n: event.entrant_count }).replace(" ", "\u00a0"),
  ];
  const hasWinner = event.status === "over" && !event.cancelled && !event.next && event.matches.length > 0;
  const matches = event.matches.length > 0 && matchesView(scene);
  // Once play begins, a long description mustn't push the standings out of sight.
  const isBeforePlay = !event.started_at && !event.previous;
  // The bare link lets nobody into an event that takes a code.
  const isLinkOfUse = event.status === "open" && !event.previous && (scene.isOrganiser || !event.needs_code);
  const unplayed = unplayedView(event);
  const play = [
    event.board && panel("heat.board", liveBoardView(scene)),
    panel("event.standings", standingsView(scene), showAllButton(scene, "event.all_standings")),
    matches && panel(event.traits.has_heats ? "heat.rounds" : "event.matches", matches),
  ];
  fill(
    byId("event"),
    h("div", {}, nextForMe(scene)),
    h("h1", {}, event.name),
    h("p", { class: "muted" }, about.filter(Boolean).join(" · ")),
    h("div", {}, runningClock(event)),
    h("div", { class: "stack" }, breakView(event), bookedView(event), linksView(scene), announcementsView(event)),
    h("div", {}, hasWinner && podium(event)),
    h("p", { class: "typed" }, (isBeforePlay && event.description) || null),
    h("div", { class: "row organising" }, organiserControls(scene)),
    h("div", { class: "row club-tools" }, clubTools(scene)),
    h(
      "div",
      { class: "stack" },
      notices.map((text) => text && h("p", { class: "notice" }, text)),
    ),
    h("div", {}, isLinkOfUse && shareBox(`/tournament/${event.id}`, t("event.link"))),
    h(
      "p",
      { class: "muted" },
      event.status === "open" && event.needs_code && scene.isOrganiser && t("club.link_lacks_code"),
    ),
    h(
      "div",
      { class: "stack" },
      unplayed && panel("league.unplayed", unplayed),
      event.started_at
        ? event.traits.is_bracket
          ? play.reverse()
          : play
        : panel("event.entrants", entrantsView(scene)),
    ),
    panel(
      "event.terms",
      h("p", { class: "typed" }, (!isBeforePlay && event.description) || null),
      organisersView(event),
      termsOf(event).map((text) => h("p", {}, text)),
      h(
        "ul",
        { class: "log muted" },
        otherTerms(event).map((text) => h("li", {}, text)),
      ),
      event.started_at && h("div", { class: "row" }, exportLinks()),
    ),
    event.log.length > 0 &&
      panel(
        "event.log",
        h(
          "ul",
          { class: "log" },
          event.log
            .slice()
            .reverse()
            .map((entry) =>
              h("li", {}, logText(event, entry), " ", h("small", { class: "muted" }, dateText(entry.at))),
            ),
        ),
      ),
  );
  reveal(byId("event"));
}

const exportLinks = () =>
  ["standings", "matches"].flatMap((table) =>
    ["csv", "json"].map((kind) =>
      h(
        "a",
        { class: "button", href: `${ADDRESS}/${table}.${kind}`, download: true },
        `${t(table === "matches" && scene.event.traits.has_heats ? "heat.rounds" : `event.${table}`)}, ${kind.toUpperCase()}`,
      ),
    ),
  );

readInvitation(scene);
addEventListener("hashchange", () => readInvitation(scene));
redraw();
