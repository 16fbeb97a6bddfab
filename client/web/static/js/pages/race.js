/** A race's page: the room, then the table, then the result. */

import "../site/shell.js";
import { request } from "../net/api.js";
import { kindOf } from "../net/kinds.js";
import { isBeforeStart, isFinal } from "../net/protocol.js";
import { duelTerms, isHiddenRun } from "../race/kinds/duel.js";
import { EventBar } from "../race/kinds/event.js";
import { boardOf, followHeat, isHeatOutdated } from "../race/kinds/heat.js";
import { narrate } from "../race/narration.js";
import { NEXT, nextKey } from "../race/next_race.js";
import { celebrate } from "../race/result/celebration.js";
import { Result } from "../race/result/result.js";
import { isWin, whyAborted } from "../race/result/standings.js";
import { holdAttention } from "../race/room/attention.js";
import { countDown } from "../race/room/countdown.js";
import { seekRival } from "../race/room/queue.js";
import { roomView } from "../race/room/room.js";
import { OwnSeat } from "../race/table/seat.js";
import { PlayingView } from "../race/table/view.js";
import { boot } from "../site/boot.js";
import { follow } from "../site/connection.js";
import { sound } from "../site/device/sound.js";
import { backToEvent } from "../site/inbox/calls.js";
import { goToRace, takeArrival } from "../site/navigation/to_race.js";
import { ensurePlayer, me } from "../site/player.js";
import { explain, loadLaterPhrases, t } from "../site/text.js";
import { attempt, toast } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";

/** @import { Race } from "../net/wire.d.ts" */
/** @import { Child } from "../site/ui/dom.js" */

/** Long enough to see the last cards land. */
const LINGER_MS = 700;

/** @type {Race} */
let race = boot.race;
let promised = race.commitment;
/** @type {OwnSeat | null} */
let own = null;
/** @type {PlayingView | null} */
let playing = null;
/** @type {Result | null} */
let result = null;
let isAtTable = false;
let isGoingHome = false;
/** Whether the seat went to another player with its entry. Null until asked. @type {boolean | null} */
let hasMoved = null;
/** @type {(() => void) | null} */
let unfollow = null;
const eventBar = race.tournament ? new EventBar(race) : null;

async function join() {
  await ensurePlayer();
  own ??= new OwnSeat(race, {
    changed: render,
    hinted: (move) => playing?.showHint(move),
    refused: (code) => toast(explain(code)),
    wentBack: () => toast(t("table.went_back")),
  });
}

/** @param {"room" | "table" | "result" | "message"} name */
function show(name) {
  if (document.body.dataset.view === name) return;
  document.body.dataset.view = name;
  for (const view of ["room", "table", "result", "message"]) byId(view).hidden = view !== name;
  if (name === "result" || name === "message") byId(name).querySelector("h1")?.focus();
}

/** @param {string} text @param {Child[]} actions */
function showMessage(text, ...actions) {
  const home = h("a", { class: "button large", href: "/" }, t("site.home"));
  fill(byId("message"), h("h1", { role: "alert", tabindex: -1 }, text), h("div", { class: "row" }, ...actions, home));
  show("message");
}

/** @param {string} text @param {() => Promise<unknown>} act */
const mainButton = (text, act) => h("button", { class: "primary large", onclick: attempt(act) }, text);

function render() {
  race = own?.race ?? race;
  promised ??= race.commitment;
  followIfNeeded();
  eventBar?.show(race);
  narrate(race, me?.id);
  own?.noteDoneElsewhere(boardOf(race)?.first_done_ms ?? null);
  const isClosed = own?.link === "closed" && !isFinal(race);
  byId("reconnecting").hidden = own?.link !== "reconnecting" || isFinal(race);
  holdAttention(race, Boolean(own?.seat) && !isClosed);
  countDown(race.status === "countdown" && own?.link === "connected" ? own.clock : null);
  // A rival who had been given up on may come after all.
  if (race.status === "countdown") document.querySelector(".seeking")?.closest("dialog")?.close();
  if (own && isClosed) {
    showClosed(own.closedBy);
  } else if (race.status === "aborted" && own?.isLeaving) {
    // Leaving a match calls it off.
    goHome();
  } else if (race.status === "aborted") {
    const seek = attempt(() => seekRival(race.variant));
    showMessage(
      whyAborted(race),
      backToEvent(race),
      kindOf(race).offersRival &&
        h("button", { class: "primary large", ...NEXT, onclick: seek }, t("result.new_rival"), nextKey()),
    );
  } else if (isHiddenRun(race)) {
    showMessage(t(kindOf(race).sealed ?? ""), backToEvent(race));
  } else if (race.status === "over") {
    showResult();
  } else if (own?.position) {
    if (!playing && own.moves === 0) sound("go");
    showTable(own);
  } else if (isBeforeStart(race)) {
    fill(byId("room"), roomView(race, own, join));
    // A race against the clock goes straight to its table.
    const isAlone = race.capacity === 1 && race.countdown_s === 0 && !race.heat && !race.awaits_deal;
    if (!own || !isAlone || own.link === "reconnecting" || arrival !== "ready") show("room");
  } else if (!own) {
    location.replace(`/watch/${race.id}`);
  } else if (own.link === "reconnecting") {
    showMessage(t("table.on_its_way"));
  }
}

/** Asking twice would start the page's loading over. */
function goHome() {
  if (!isGoingHome) location.assign(race.tournament ? `/tournament/${race.tournament}` : "/");
  isGoingHome = true;
}

/** @param {string | null} code */
function showClosed(code) {
  if (code === "replaced" && race.tournament && hasMoved === null) findWhetherMoved().then(render, () => {});
  if (code === null) goHome();
  else if (hasMoved) showMessage(t("club.moved_away"), backToEvent(race));
  else
    showMessage(
      code === "unapproachable" ? t("room.not_for_you") : explain(code),
      code === "replaced" && mainButton(t("room.play_here"), async () => goToRace(race.id, "seated")),
      code === "removed" && race.host === me?.id && mainButton(t("room.join"), async () => goToRace(race.id, "seated")),
    );
}

/** The socket is closed in the same way when another tab takes the seat. */
async function findWhetherMoved() {
  hasMoved = false;
  /** @type {Race} */
  const { seats } = await request("GET", `/api/races/${race.id}`);
  hasMoved = !seats.some(({ player }) => player.id === me?.id);
}

/** @param {OwnSeat} game */
function showTable(game) {
  isAtTable = true;
  show("table");
  playing ??= new PlayingView(race.variant, game);
  playing.render();
}

function showResult() {
  if (!result) {
    result = new Result(byId("result"), race, promised, own?.hasLostMoves);
    if (isAtTable) {
      result.noteWitnessed();
      playing?.render();
      // Someone who is looking for their next rival goes on with that.
      for (const dialog of document.querySelectorAll("dialog")) if (!dialog.querySelector(".seeking")) dialog.close();
      sound(own?.seat.status === "cleared" || (own?.seat.place === 1 && race.seats.length > 1) ? "won" : "ended");
      if (isWin(race, own?.seat)) celebrate();
      setTimeout(leaveTable, LINGER_MS);
    }
  }
  if (race.heat) result.update(race);
  result.offer(own?.rematch ?? null);
  if (!isAtTable) show("result");
}

/** Someone without a seat has no race's socket to hear news on, and a race of a heat is placed after its own end. */
function followIfNeeded() {
  if (isFinal(race) ? race.status === "over" && isHeatOutdated(race) : !own && !isJoining) {
    unfollow ??= follow(`race:${race.id}`, (latest) => {
      if (own && !isFinal(race)) return;
      race = structuredClone(latest);
      if (own) own.race = race;
      render();
    });
  } else {
    unfollow?.();
    unfollow = null;
  }
}

function leaveTable() {
  isAtTable = false;
  render();
}

// What is said of a rematch's invitations goes by how long they have been unanswered.
if (boot.invited) setInterval(() => race.status === "waiting" && render(), 1000);
if (race.heat && (race.heat.is_sealed || !isFinal(race))) followHeat(race, render);
const arrival = takeArrival(race.id);
// Where somebody else decides who sees the cards, the room's warning comes first.
const mustBeWarned = race.spectate === "commentated" || (race.tournament && race.spectate === "open");
const isReadyOnArrival = kindOf(race).isQueued || (arrival === "ready" && !mustBeWarned);
const isJoining =
  race.seats.some((seat) => seat.player.id === me?.id && !seat.ghost) || Boolean(arrival && isBeforeStart(race));
if (race.billing?.deal) loadLaterPhrases().then(start);
else start();

function start() {
  byId("countdown").append(h("p", { class: "terms" }, duelTerms(race)));
  if (isJoining) join().then(() => isReadyOnArrival && own?.say("ready"));
  queueMicrotask(render);
}
