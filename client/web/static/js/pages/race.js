/** A race's page: the room, then the table, then the result. */

import "../site/shell.js";
import { request } from "../net/api.js";
import { isBeforeStart, isFinal } from "../net/protocol.js";
import { SoloGame } from "../play/solo.js";
import { countDown } from "../race/countdown.js";
import { goToRace, takeArrival } from "../race/going.js";
import { PlayingView } from "../race/playing.js";
import { seekRival } from "../race/queue.js";
import { Result } from "../race/result.js";
import { roomView } from "../race/room.js";
import { OwnSeat } from "../race/seat.js";
import { boot } from "../site/boot.js";
import { byId, fill, h } from "../site/dom.js";
import { attempt, toast } from "../site/notices.js";
import { ensurePlayer, me } from "../site/player.js";
import { sound } from "../site/sound.js";
import { explain, t } from "../site/text.js";
import { backToEvent } from "../tournament/call.js";

/** @import { Recording } from "../engine/recording.js" */
/** @import { Race } from "../net/protocol.js" */
/** @import { Child } from "../site/dom.js" */

const LOOK_AGAIN_MS = 2000;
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

async function join() {
  await ensurePlayer();
  own ??= new OwnSeat(race, {
    changed: render,
    hinted: (move) => playing?.showHint(move),
    refused: (code) => toast(explain(code)),
  });
}

/** @param {"room" | "table" | "result" | "message"} name */
function show(name) {
  if (document.body.dataset.view === name) return;
  document.body.dataset.view = name;
  for (const view of ["room", "table", "result", "message"]) byId(view).hidden = view !== name;
  if (name === "result") byId(name).querySelector("h1")?.focus();
}

/** @param {string} text @param {Child[]} actions */
function showMessage(text, ...actions) {
  const home = h("a", { class: "button large", href: "/" }, t("site.home"));
  fill(byId("message"), h("h1", { role: "alert" }, text), h("div", { class: "row" }, ...actions, home));
  show("message");
}

/** @param {string} text @param {() => Promise<unknown>} act */
const mainButton = (text, act) => h("button", { class: "primary large", onclick: attempt(act) }, text);

function render() {
  race = own?.race ?? race;
  promised ??= race.commitment;
  const isClosed = own?.link === "closed" && !isFinal(race);
  byId("reconnecting").hidden = own?.link !== "reconnecting" || isFinal(race);
  countDown(race.status === "countdown" && own?.link === "connected" ? own.clock : null);
  if (own && isClosed) {
    showClosed(own.closedBy);
  } else if (race.status === "aborted" && own?.isLeaving) {
    // Leaving a match calls it off.
    goHome();
  } else if (race.status === "aborted") {
    const isMatch = race.origin === "queue";
    showMessage(
      t(
        race.origin !== "room" && race.absent.length
          ? race.started_at
            ? "account.no_first_move"
            : "room.no_show"
          : "error.aborted",
      ),
      backToEvent(race),
      isMatch && mainButton(t("result.new_rival"), () => seekRival(race.variant)),
    );
  } else if (race.status === "over") {
    showResult();
  } else if (own?.position) {
    if (!playing && own.moves === 0) sound("go");
    showTable(own);
  } else if (isBeforeStart(race)) {
    fill(byId("room"), roomView(race, own, join));
    // A practice game goes straight to its table.
    if (!own || race.capacity > 1 || race.countdown_s > 0 || own.link === "reconnecting" || !arrival) show("room");
  } else if (!own) {
    location.replace(`/watch/${race.id}`);
  }
}

/** Asking twice would start the page's loading over. */
function goHome() {
  if (!isGoingHome) location.assign(race.tournament ? `/tournament/${race.tournament}` : "/");
  isGoingHome = true;
}

/** @param {string | null} code */
function showClosed(code) {
  if (code === null) goHome();
  else
    showMessage(
      explain(code),
      code === "replaced" && mainButton(t("room.play_here"), async () => goToRace(race.id, "seated")),
    );
}

/** @param {OwnSeat | SoloGame} game */
function showTable(game) {
  isAtTable = true;
  show("table");
  playing ??= new PlayingView(race, game);
  playing.hand.game = game;
  playing.render();
}

function showResult() {
  if (!result) {
    result = new Result(byId("result"), race, promised, finishTable);
    if (isAtTable) {
      result.noteWitnessed();
      playing?.render();
      for (const dialog of document.querySelectorAll("dialog")) dialog.close();
      sound(own?.seat.status === "cleared" || (own?.seat.place === 1 && race.seats.length > 1) ? "won" : "ended");
      setTimeout(leaveTable, LINGER_MS);
    }
  }
  result.offer(own?.rematch ?? null);
  if (!isAtTable) show("result");
}

function leaveTable() {
  isAtTable = false;
  render();
}

/** @param {Recording} recording */
function finishTable({ positions }) {
  const game = new SoloGame(race.id, positions[positions.length - 1], positions.length - 1);
  game.onChange = () => playing?.render();
  showTable(game);
}

/** Someone without a seat has no socket to hear news on. */
async function lookAgain() {
  if (own || isFinal(race)) return;
  if (!document.hidden) race = await request("GET", `/api/races/${race.id}`).catch(() => race);
  render();
  setTimeout(lookAgain, LOOK_AGAIN_MS);
}

byId("to-result").onclick = leaveTable;
const arrival = takeArrival(race.id);
// In an open tournament, the room's warning comes first.
const isReadyOnArrival =
  race.origin === "queue" || (arrival === "ready" && !(race.tournament && race.spectate === "open"));
if (race.seats.some((seat) => seat.player.id === me?.id && !seat.ghost) || (arrival && isBeforeStart(race))) {
  join().then(() => isReadyOnArrival && own?.say("ready"));
} else {
  setTimeout(lookAgain, LOOK_AGAIN_MS);
}
queueMicrotask(render);
