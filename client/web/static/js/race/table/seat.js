import { advance, learn, resume } from "../../engine/game.js";
import { isCleared, onFoundations } from "../../engine/table.js";
import { RaceClock } from "../../net/clock.js";
import { kindOf } from "../../net/kinds.js";
import { doneAt, isBeforeStart, isFinal, takeProgress } from "../../net/protocol.js";
import { Socket } from "../../net/socket.js";
import { thisBrowser } from "../../site/device/storage.js";
import { me } from "../../site/player.js";
import { msUntil } from "../../site/time.js";
import { savedTableOf, saveTable } from "./saved_table.js";

/** @import { Position } from "../../engine/game.js" */
/** @import { Ok, Race, Rematch, SeatError, State, ToRacer, View } from "../../net/wire.d.ts" */

const IDLE_MS = 90_000;
const PROBE_AFTER_MS = 3000;
const LONGEST_PAUSE_OF_THE_CLOCK_MS = 1000;
const SLOW_TO_CONNECT_MS = 1500;
const MOST_UNANSWERED_FOR_AUTOPLAY = 3;
const HOLDER = "seat";

/**
 * @typedef {object} Listener
 * @property {() => void} changed
 * @property {(move: string | null) => void} hinted
 * @property {(code: string) => void} refused
 * @property {() => void} wentBack The server has lost moves that it had stored.
 */

/**
 * Whether the server's database has gone back to before a deal or an ending that this page has shown.
 * @param {Race} shown @param {Race} race
 */
const isUndone = (shown, race) =>
  (shown.commitment !== null && shown.commitment !== race.commitment) || (isFinal(shown) && !isFinal(race));

/** One's own seat. Moves show at once, and are kept until the server has stored them, across any reconnect or reload. */
export class OwnSeat {
  number = -1;
  clock = new RaceClock();
  /** @type {"connecting" | "connected" | "reconnecting" | "closed"} */
  link = "connecting";
  /** Why the link is closed, unless the player left. @type {string | null} */
  closedBy = null;
  /** When on the race's clock this seat will be stopped unless it moves. @type {number | null} */
  idleAtMs = null;
  /** @type {number | null} */
  roundTripMs = null;
  /** @type {Rematch | null} */
  rematch = null;
  /** Its play ended while this page was cut off with moves to send. */
  hasLostMoves = false;
  /** @type {Position | null} */
  #stored = null;
  #storedMoves = 0;
  /** The deal, and the moves that lead from it to the stored position. @type {{ deal: View, stored: string[] } | null} */
  #line = null;
  /** On the race's clock, of the last move that this page has made. */
  #lastMoveMs = 0;
  /** @type {{ move: string, position: Position }[]} */
  #unstored = [];
  /** What is said again after a reconnect, until it has happened. @type {"ready" | "leave" | "stop" | "resign" | null} */
  #wish = null;
  /** How many moves had been made when each unanswered hint was asked for. @type {number[]} */
  #hintsAsked = [];
  /** @type {{ moves: number, move: string | null } | null} */
  #lastHint = null;
  #isInStep = false;
  #hasSteppedOut = false;
  #shownMs = 0;
  #listener;
  #socket;

  /** @param {Race} race @param {Listener} listener */
  constructor(race, listener) {
    this.race = race;
    this.#listener = listener;
    /** @type {Socket<ToRacer>} */
    const socket = new Socket(
      `/ws/race/${race.id}`,
      {
        heard: (message) => this.#hear(message),
        timed: (ms) => {
          this.roundTripMs = ms;
        },
        hasSaidGoodbye: () => this.isLeaving,
        lost: () => this.#lose(),
        closed: (code) => this.#close(code),
      },
      PROBE_AFTER_MS,
    );
    this.#socket = socket;
    this.#restore();
    setTimeout(() => this.link === "connecting" && race.status === "running" && this.#lose(), SLOW_TO_CONNECT_MS);
    document.addEventListener("visibilitychange", () => this.#noteVisibility());
    // A tab that is offline when another takes the seat gets no word from the server, and would take it back.
    thisBrowser.set(HOLDER, `${race.id} ${Math.random()}`);
    addEventListener("storage", ({ key, newValue }) => {
      if (key === HOLDER && newValue?.startsWith(race.id) && this.link !== "closed") this.#close("replaced");
    });
  }

  get position() {
    return this.#unstored.at(-1)?.position ?? this.#stored;
  }

  get moves() {
    return this.#storedMoves + this.#unstored.length;
  }

  get seat() {
    return this.race.seats[this.number];
  }

  /** This seat's clock, which a clear stops. It stands still for a new credit, where stepping back would flicker. */
  get seatMs() {
    const { status, done_ms, credit_ms } = this.seat;
    if (status === "cleared" && done_ms !== null) return done_ms;
    const ms = this.clock.ms - credit_ms;
    if (ms > this.#shownMs || ms < this.#shownMs - LONGEST_PAUSE_OF_THE_CLOCK_MS) this.#shownMs = ms;
    return this.#shownMs;
  }

  get isPlaying() {
    const isGivingUp = this.#wish === "stop" || this.#wish === "resign";
    return this.seat?.status === "playing" && this.link !== "closed" && !isGivingUp;
  }

  /** Moves that were held up would arrive in a burst; and in a rated race, the first move shows that the racer is there. */
  get mayAutoplay() {
    return (
      this.#isInStep && this.#unstored.length <= MOST_UNANSWERED_FOR_AUTOPLAY && !(this.race.rated && this.moves === 0)
    );
  }

  get isLeaving() {
    return this.#wish === "leave";
  }

  /** @param {string} move */
  move(move) {
    if (!this.#make(move)) return false;
    this.#keep();
    this.#listener.changed();
    return true;
  }

  /** @param {string} move */
  #make(move) {
    const position = this.isPlaying && this.position && advance(this.position, move);
    if (!position) return false;
    this.#unstored.push({ move, position });
    this.#send({ t: "move", n: this.moves, m: move });
    return true;
  }

  /** @param {"ready" | "leave" | "stop" | "resign"} wish */
  say(wish) {
    this.#wish = wish;
    this.#send({ t: wish });
    this.#keep();
    this.#listener.changed();
  }

  /** A phone keeps the socket open for a while after its owner has switched to another app. */
  #noteVisibility() {
    if (this.link === "closed" || !matchMedia("(pointer: coarse)").matches) return;
    if (document.hidden && this.race.status === "waiting" && this.race.host === me?.id) {
      this.#hasSteppedOut = true;
      this.#send({ t: "away" });
    } else if (!document.hidden && this.#hasSteppedOut) {
      this.#hasSteppedOut = this.#isInStep = false;
      this.#socket.reopen();
    }
  }

  /** In a heat, idleness counts from the first who is done in any of its races. @param {number | null} ms */
  noteDoneElsewhere(ms) {
    if (ms !== null) this.idleAtMs ??= Math.max(ms, this.#lastMoveMs) + IDLE_MS;
  }

  /** Returns false if there is no connection to ask over. */
  askForHint() {
    if (this.#lastHint?.moves === this.moves) {
      this.#listener.hinted(this.#lastHint.move);
    } else if (this.#isInStep) {
      this.#hintsAsked.push(this.moves);
      this.#send({ t: "hint" });
    } else {
      return false;
    }
    return true;
  }

  #keep() {
    const { position } = this;
    if (!this.#line || !position || this.link === "closed") return;
    if (this.seat.status !== "playing") return saveTable(this.race, null);
    saveTable(this.race, {
      ...this.#line,
      player: this.seat.player.id,
      faces: position.table.faces,
      n: this.#storedMoves,
      unstored: this.#unstored.map(({ move }) => move),
      wish: this.#wish === "stop" || this.#wish === "resign" ? this.#wish : null,
    });
  }

  /** Go on from the table that this browser last showed, as if only the connection had been lost. */
  #restore() {
    const { race } = this;
    const kept = savedTableOf(race);
    const number = race.seats.findIndex(({ player, ghost }) => player.id === me?.id && !ghost);
    if (!kept || kept.player !== me?.id || race.seats[number]?.status !== "playing") return;
    this.number = number;
    this.clock.ms = -msUntil(race.started_at ?? "");
    this.#line = { deal: kept.deal, stored: kept.stored };
    this.#stored = resume(
      race.variant,
      kept.deal,
      { deal: kept.deal, moves: kept.stored.map((move) => [move, []]) },
      kept.faces,
    );
    this.#storedMoves = kept.n;
    kept.unstored.every((move) => this.#make(move));
    this.#wish = kept.wish;
    queueMicrotask(() => this.#listener.changed());
  }

  /** @param {{ t: string } & Record<string, unknown>} message */
  #send(message) {
    if (this.#isInStep) this.#socket.send(message);
  }

  /** @param {ToRacer} message */
  #hear(message) {
    switch (message.t) {
      case "state":
        this.#takeState(message);
        break;
      case "start":
        this.#takeRace(message.race);
        this.#stored = resume(this.race.variant, message.view, null);
        this.#line = { deal: message.view, stored: [] };
        this.clock.ms = 0;
        break;
      case "ok":
        this.#takeOk(message);
        break;
      case "progress":
        takeProgress(this.race, message);
        if (message.status !== "playing") this.idleAtMs ??= doneAt(this.race.seats[message.seat]) + IDLE_MS;
        break;
      case "hint":
        this.#lastHint = { moves: this.#hintsAsked.shift() ?? -1, move: message.m };
        if (this.#lastHint.moves === this.moves) this.#listener.hinted(message.m);
        break;
      case "done":
        this.seat.status = message.status;
        break;
      case "end":
        this.#takeRace(message.race);
        this.#unstored = [];
        break;
      case "rematch":
        this.rematch = message;
        break;
      case "error":
        this.#takeRefusal(message);
    }
    if (message.t !== "progress") this.#keep();
    this.#listener.changed();
  }

  /** @param {State} state */
  #takeState(state) {
    const isNewConnection = !this.#isInStep;
    if (isUndone(this.race, state.race)) {
      this.#socket.close();
      return location.reload();
    }
    this.#isInStep = true;
    this.link = "connected";
    this.race = state.race;
    this.number = state.seat;
    this.clock.ms = state.clock_ms;
    this.idleAtMs = state.idle_at_ms ?? null;
    if (!isNewConnection) return;
    const hasGoneBack = state.n < this.#storedMoves;
    const arrived = state.n - this.#storedMoves;
    const expected = arrived === 0 ? this.#stored : this.#unstored[arrived - 1]?.position;
    this.#stored = state.view && resume(this.race.variant, state.view, state.line, this.#stored?.table.faces);
    this.#line = state.view && {
      deal: state.line?.deal ?? state.view,
      stored: state.line?.moves.map(([move]) => move) ?? [],
    };
    // If the server has lost moves, or the seat has been played elsewhere, what this page did since then goes.
    const isAsLeft =
      !hasGoneBack && JSON.stringify(expected?.table.piles) === JSON.stringify(this.#stored?.table.piles);
    const unsent = isAsLeft ? this.#unstored.slice(arrived) : [];
    const wish = isAsLeft ? this.#wish : null;
    this.#storedMoves = state.n;
    this.#unstored = [];
    this.#hintsAsked = [];
    this.#lastHint = null;
    this.#wish = null;
    this.hasLostMoves ||= unsent.length > 0 && !this.isPlaying;
    if (hasGoneBack) this.#listener.wentBack();
    // Nobody is told in between, or a gesture that is waiting would act on a table half way there.
    unsent.every(({ move }) => this.#make(move));
    // The host must leave this page to send its link.
    const { host, status, capacity } = this.race;
    if (host === me?.id && status === "waiting" && kindOf(this.race).isRoom && capacity > 1) this.#send({ t: "hold" });
    const isForRoom = wish === "ready" || wish === "leave";
    if (this.#hasSteppedOut && wish !== "leave" && this.race.status === "waiting") {
      this.#wish = wish;
      this.#send({ t: "away" });
    } else if (wish && (isForRoom ? isBeforeStart(this.race) : this.isPlaying)) {
      this.say(wish);
    }
  }

  /** Someone may have left since the last state, which renumbers the seats. @param {Race} race */
  #takeRace(race) {
    const { id } = this.seat.player;
    this.race = race;
    this.number = race.seats.findIndex((seat) => seat.player.id === id);
  }

  /** @param {Ok} ok */
  #takeOk(ok) {
    const oldest = this.#unstored.shift();
    if (!oldest) return;
    const { move, position } = oldest;
    this.#line?.stored.push(move);
    learn(position, ok.up);
    this.#stored = position;
    this.#storedMoves = ok.n;
    this.seat.foundation = onFoundations(position.table);
    this.seat.peak = Math.max(this.seat.peak, this.seat.foundation);
    this.seat.credit_ms = ok.credit_ms;
    if (isCleared(position.table)) Object.assign(this.seat, { status: "cleared", done_ms: ok.ms });
    const raceMs = ok.ms + ok.credit_ms;
    this.#lastMoveMs = raceMs;
    if (raceMs > this.clock.ms) this.clock.ms = raceMs;
    if (this.idleAtMs !== null) this.idleAtMs = Math.max(this.idleAtMs, raceMs + IDLE_MS);
  }

  /** @param {SeatError} refusal */
  #takeRefusal({ code, request }) {
    if (request === "hint") this.#hintsAsked.shift();
    if (request === "move") this.#unstored = [];
    if (!request || code === "not_playing" || code === "already_started") return;
    this.#listener.refused(code);
    if (request !== "move") return;
    // This table and the server's disagree. A new connection starts from the server's.
    this.#isInStep = false;
    this.#socket.reopen();
  }

  #lose() {
    this.#isInStep = false;
    this.link = "reconnecting";
    this.roundTripMs = null;
    if (this.#hintsAsked.splice(0).length) this.#listener.refused("offline");
    this.#listener.changed();
  }

  /** @param {string | null} code */
  #close(code) {
    this.#socket.close();
    this.#isInStep = false;
    this.link = "closed";
    this.closedBy = code;
    this.#listener.changed();
  }
}
