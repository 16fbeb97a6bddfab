import { advance, learn, resume } from "../engine/game.js";
import { isCleared, onFoundations } from "../engine/table.js";
import { RaceClock } from "../net/clock.js";
import { isBeforeStart } from "../net/protocol.js";
import { Socket } from "../net/socket.js";
import { thisBrowser } from "../site/storage.js";

/** @import { Position } from "../engine/game.js" */
/** @import { Ok, Race, Refusal, Rematch, State, ToRacer } from "../net/protocol.js" */

const IDLE_MS = 90_000;
const PROBE_AFTER_MS = 3000;
const HOLDER = "seat";

/**
 * @typedef {object} Listener
 * @property {() => void} changed
 * @property {(move: string | null) => void} hinted
 * @property {(code: string) => void} refused
 */

/** One's own seat. Moves show at once, and are kept until the server has stored them, across any reconnect. */
export class OwnSeat {
  number = -1;
  clock = new RaceClock();
  /** @type {"connecting" | "connected" | "reconnecting" | "closed"} */
  link = "connecting";
  /** Why the link is closed, unless the player left. @type {string | null} */
  closedBy = null;
  /** When on the race's clock this seat will be stopped unless it moves. @type {number | null} */
  idleAtMs = null;
  /** @type {Rematch | null} */
  rematch = null;
  /** @type {Position | null} */
  #stored = null;
  #storedMoves = 0;
  /** @type {{ move: string, position: Position }[]} */
  #unstored = [];
  /** What is said again after a reconnect, until it has happened. @type {"ready" | "leave" | "stop" | "resign" | null} */
  #wish = null;
  /** How many moves had been made when each unanswered hint was asked for. @type {number[]} */
  #hintsAsked = [];
  /** Looking at it again doesn't count as another. @type {{ moves: number, move: string | null } | null} */
  #lastHint = null;
  #isInStep = false;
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
        hasSaidGoodbye: () => this.isLeaving,
        lost: () => this.#lose(),
        closed: (code) => this.#close(code),
      },
      PROBE_AFTER_MS,
    );
    this.#socket = socket;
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

  get isPlaying() {
    const isGivingUp = this.#wish === "stop" || this.#wish === "resign";
    return this.seat?.status === "playing" && this.link !== "closed" && !isGivingUp;
  }

  get isLeaving() {
    return this.#wish === "leave";
  }

  /** @param {string} move */
  move(move) {
    if (!this.#make(move)) return false;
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
    this.#listener.changed();
  }

  askForHint() {
    if (this.#lastHint?.moves === this.moves) return this.#listener.hinted(this.#lastHint.move);
    this.#hintsAsked.push(this.moves);
    this.#send({ t: "hint" });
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
        this.clock.ms = 0;
        break;
      case "ok":
        this.#takeOk(message);
        break;
      case "progress": {
        const { foundation, peak, status } = message;
        Object.assign(this.race.seats[message.seat], { foundation, peak, status });
        if (status !== "playing") this.idleAtMs ??= this.clock.ms + IDLE_MS;
        break;
      }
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
    this.#listener.changed();
  }

  /** @param {State} state */
  #takeState(state) {
    const isNewConnection = !this.#isInStep;
    this.#isInStep = true;
    this.link = "connected";
    this.race = state.race;
    this.number = state.seat;
    this.clock.ms = state.clock_ms;
    this.idleAtMs = state.idle_at_ms ?? null;
    if (!isNewConnection) return;
    const unsent = this.#unstored.slice(Math.max(state.n - this.#storedMoves, 0));
    const wish = this.#wish;
    this.#stored = state.view && resume(this.race.variant, state.view, state.line, this.#stored?.table.faces);
    this.#storedMoves = state.n;
    this.#unstored = [];
    this.#hintsAsked = [];
    this.#wish = null;
    // Nobody is told in between, or a gesture that is waiting would act on a table half way there.
    unsent.every(({ move }) => this.#make(move));
    const isForRoom = wish === "ready" || wish === "leave";
    if (wish && (isForRoom ? isBeforeStart(this.race) : this.isPlaying)) this.say(wish);
  }

  /** Someone may have left since the last state, which renumbers the seats. @param {Race} race */
  #takeRace(race) {
    const { id } = this.seat.player;
    this.race = race;
    this.number = race.seats.findIndex((seat) => seat.player.id === id);
  }

  /** @param {Ok} ok */
  #takeOk(ok) {
    const position = this.#unstored.shift()?.position;
    if (!position) return;
    learn(position, ok.up);
    this.#stored = position;
    this.#storedMoves = ok.n;
    this.seat.foundation = onFoundations(position.table);
    this.seat.peak = Math.max(this.seat.peak, this.seat.foundation);
    if (isCleared(position.table)) this.seat.status = "cleared";
    if (ok.ms > this.clock.ms) this.clock.ms = ok.ms;
    if (this.idleAtMs !== null) this.idleAtMs = Math.max(this.idleAtMs, ok.ms + IDLE_MS);
  }

  /** @param {Refusal} refusal */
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
