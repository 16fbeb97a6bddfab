/** A whole event for a stream: the featured race while there is one, and else the bracket or the standings. */

import { nameOf, seatColour } from "../race/names.js";
import { followScreen, readRace } from "../screen/feed.js";
import { pictureView, stateText, strapView } from "../screen/picture.js";
import { leadersOf, leadersView } from "../screen/runners.js";
import { stageText } from "../site/match_label.js";
import { explain, t } from "../site/text.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { Showing } from "../watch/showing.js";

/** @import { Race, Screen, ShownMatch } from "../net/wire.d.ts" */

/** How long the winner stays named. */
const RESULT_MS = 5000;
/** A runner stays on at least this long before a new leader takes their place. */
const RUNNER_MS = 15_000;

/** @type {{ match: ShownMatch, showing: Showing, endedAt: number | null } | null} */
let onAir = null;
/** The screen may go on listing a race for a moment after its end has been shown. @type {string | null} */
let lastEnded = null;
let fault = "";
let onAirSince = 0;

/**
 * A race is left before its end only for the organiser's pick, for the final after the match for third place, or for a
 * round's new leader.
 * @param {Screen} screen @param {string[]} leaders
 */
function wantedMatch({ live, racing, featured }, leaders) {
  const on = live.filter(({ live_race }) => live_race !== lastEnded && racing.includes(live_race ?? ""));
  const [leading] = leaders.flatMap((leader) => on.filter(({ players }) => players[0] === leader));
  const best = on.find(({ id }) => id === featured) ?? leading ?? on[0];
  if (!onAir) return best;
  if (onAir.endedAt !== null) return performance.now() - onAir.endedAt < RESULT_MS ? onAir.match : best;
  const isBetter =
    best?.id === featured || onAir.match.section === "third" || (leading && performance.now() - onAirSince > RUNNER_MS);
  return best && isBetter && best.id !== onAir.match.id ? best : onAir.match;
}

/** @param {Screen} screen @param {Race} race @param {boolean} isOver Whether the end has been shown. */
function platesView({ ratings, best_of }, { seats, billing }, isOver) {
  const winners = isOver ? seats.filter(({ place }) => place === 1) : [];
  return seats.map((seat, number) => {
    const hasWon = seats.length > 1 && winners.length === 1 && winners[0] === seat;
    return h(
      "div",
      { class: `plate ${hasWon ? "won" : ""}`, style: seatColour(number) },
      nameOf(seat.player),
      h("small", { class: "rating", title: t("screen.rating") }, ratings[seat.player.id]),
      best_of > 1 && h("b", { class: "wins" }, (billing?.wins[number] ?? 0) + Number(hasWon)),
    );
  });
}

/** @param {Screen} screen @param {ShownMatch} match @param {Race} race */
function putOnAir(screen, match, race) {
  const series = screen.best_of > 1 && t("screen.best_of", { n: screen.best_of });
  const about = [stageText(match), series, t(`variant.${race.variant}`)].filter(Boolean).join(" · ");
  const showing = new Showing(race, byId("stage"), {
    shown({ clock, news }) {
      fill(byId("strap"), strapView(screen, about, h("span", { role: "timer" }, clock)));
      fill(byId("news"), news || null);
      showRace(true);
    },
    ended(final) {
      fill(byId("plates"), platesView(screen, final, true));
      lastEnded = race.id;
      onAir = { match, showing, endedAt: performance.now() };
    },
    refused(code) {
      fault = explain(code ?? "offline");
      lastEnded = race.id;
      takeOffAir();
    },
  });
  fill(byId("plates"), platesView(screen, race, false));
  onAir = { match, showing, endedAt: null };
  onAirSince = performance.now();
}

function takeOffAir() {
  onAir?.showing.close();
  onAir = null;
  showRace(false);
}

/** @param {boolean} isShown */
function showRace(isShown) {
  byId("featured").hidden = !isShown;
  byId("overview").hidden = isShown;
}

followScreen(async (screen) => {
  const leaders = fault ? [] : await leadersOf(screen);
  // A key that is wrong for one race stays so, and asking again for each would only flicker.
  const match = fault
    ? undefined
    : wantedMatch(
        screen,
        leaders.map(({ player }) => player),
      );
  fill(
    byId("overview"),
    pictureView(screen, () => undefined),
  );
  if (match?.live_race !== onAir?.match.live_race) {
    const race = match?.live_race && (await readRace(match.live_race));
    takeOffAir();
    if (match && race) putOnAir(screen, match, race);
  }
  byId("featured").classList.toggle("heat", screen.traits.has_heats);
  fill(byId("runners"), screen.traits.has_heats && leadersView(leaders, screen, onAir?.match.players[0]));
  if (byId("featured").hidden) fill(byId("strap"), strapView(screen, stateText(screen), fault));
});
