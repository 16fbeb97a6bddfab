/** What a tournament's race shows above its room, table and result: where it stands, its deadline, and what follows. */

import { request } from "../../net/api.js";
import { kindOf } from "../../net/kinds.js";
import { isFinal } from "../../net/protocol.js";
import { follow } from "../../site/connection.js";
import { briefingsAfter, nextText, reasonText, whenBriefed } from "../../site/inbox/briefings.js";
import { billingView } from "../../site/match_label.js";
import { me } from "../../site/player.js";
import { durationText, t } from "../../site/text.js";
import { msUntil, timeLeft } from "../../site/time.js";
import { attempt } from "../../site/ui/dialogs.js";
import { byId, fill, h } from "../../site/ui/dom.js";

/** @import { Briefing, OpenMatches, Race } from "../../net/wire.d.ts" */

/** This near its deadline, the page follows the race, in case a fault has put it off. */
const NEARLY_DUE_MS = 10_000;
const ENDS_OF_PLAY = ["awaiting_end", "out", "over"];

/** The style sheet shows the second in place of the first while a call is on the page. @param {string} promise */
const untilCalled = (promise) => [
  h("span", { class: "until-called" }, promise),
  h("span", { class: "once-called" }, t("event.is_called")),
];

/** @param {Briefing} briefing */
function ahead(briefing) {
  const { next, break_s } = briefing;
  if (briefing.paused) {
    const promisesRace = ["race", "round", "pairing"].includes(next) || (next === "match" && !briefing.stage);
    return `${t("event.why_paused")} ${promisesRace ? "" : nextText(briefing)}`;
  }
  if (ENDS_OF_PLAY.includes(next)) return nextText(briefing);
  const pause = break_s ? `${t("event.then_break", { time: durationText(break_s) })} ` : "";
  if (next === "round") return untilCalled(`${nextText(briefing)} ${pause}`);
  return [nextText(briefing), " ", ...untilCalled(pause + t("event.will_call"))];
}

export class EventBar {
  #race;
  /** @type {string | null} */
  #readyBy = null;
  /** What the player has chosen on this page. @type {boolean | null} */
  #sitsOut = null;
  /** @type {(() => void) | null} */
  #stopWatching = null;

  /** In a league's run, the player who has no seat in it. */
  #rival = "";

  /** @param {Race} race */
  constructor(race) {
    this.#race = race;
    whenBriefed(() => byId("billing").hidden || this.show(this.#race));
    if (!kindOf(race).apart || race.seats[0]?.player.id !== me?.id || race.seats.length > 1) return;
    follow("my_matches", (/** @type {OpenMatches} */ { matches }) => {
      const open = matches.find((each) => each.tournament === race.tournament && each.match === race.billing?.match);
      this.#rival = open?.rival.name ?? this.#rival;
      if (!byId("billing").hidden) this.show(this.#race);
    });
  }

  /** @param {Race} race */
  show(race) {
    this.#race = race;
    if (race.ready_by && !(this.#readyBy && msUntil(this.#readyBy) > msUntil(race.ready_by))) {
      this.#readyBy = race.ready_by;
    }
    this.#watchDeadline();
    const own = race.seats.find(({ player }) => player.id === me?.id);
    byId("billing").hidden = false;
    document.body.classList.add("in-event");
    fill(
      byId("billing"),
      h("p", { class: "event-name" }, race.tournament_name),
      h("p", { class: "billed" }, billingView(race, me?.id, this.#rival)),
      h(
        "div",
        { class: "row", role: "status" },
        own && (isFinal(race) ? this.#whatFollows() : this.#deadline(own.status === "ready")),
      ),
    );
  }

  /** @param {boolean} isReady */
  #deadline(isReady) {
    if (this.#race.status !== "waiting" || !this.#readyBy) return null;
    if (!this.#race.ready_by && this.#race.seats.every(({ status }) => status === "ready")) return null;
    return [
      h(
        "p",
        {},
        t(
          kindOf(this.#race).apart
            ? "league.you_have"
            : isReady
              ? "event.rival_has"
              : this.#race.heat
                ? "heat.you_have"
                : "event.you_have",
        ),
        " ",
        timeLeft(this.#readyBy),
      ),
      !isReady && this.#race.billing?.may_sit_out && this.#sitOutButton(true),
    ];
  }

  #whatFollows() {
    const briefings = briefingsAfter(this.#race.id);
    if (!briefings) return null;
    const { own, latest } = briefings;
    if (kindOf(this.#race).apart) {
      // Nobody is called in a league, and the page itself says who won.
      return h("p", {}, h("strong", {}, latest.next === "round" ? t("league.then_round") : nextText(latest)));
    }
    const isInPool = ["pairing", "sitting_out"].includes(latest.next) || (latest.next === "match" && !latest.stage);
    const sitsOut = isInPool && (this.#sitsOut ?? latest.next === "sitting_out");
    const next =
      isInPool && !latest.paused
        ? sitsOut
          ? t("event.then_sitting_out")
          : untilCalled(t("event.then_pairing"))
        : ahead(latest);
    const reason = own.reason === "paused" ? null : reasonText(own);
    return [h("p", {}, reason, " ", h("strong", {}, next)), isInPool && this.#sitOutButton(!sitsOut)];
  }

  /** @param {boolean} paused */
  #sitOutButton(paused) {
    const onclick = attempt(async () => {
      await request("POST", `/api/tournaments/${this.#race.tournament}/sit-out`, { paused });
      this.#sitsOut = paused;
      this.show(this.#race);
    });
    return h("button", { onclick }, t(paused ? "event.rest" : "event.come_back"));
  }

  #watchDeadline() {
    if (this.#race.status !== "waiting" || !this.#readyBy) {
      this.#stopWatching?.();
      this.#stopWatching = null;
    } else if (!this.#stopWatching) {
      const take = (/** @type {Race} */ { ready_by }) => {
        this.#readyBy = ready_by ?? this.#readyBy;
        this.show(this.#race);
      };
      const start = () => {
        this.#stopWatching = follow(`race:${this.#race.id}`, take);
      };
      const timer = setTimeout(start, msUntil(this.#readyBy) - NEARLY_DUE_MS);
      this.#stopWatching = () => clearTimeout(timer);
    }
  }
}
