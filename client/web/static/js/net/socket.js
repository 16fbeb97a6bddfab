import { readJson } from "./reading.js";

/** @import { Error as Refusal } from "./wire.d.ts" */

const REPLACED = 4410;
const FINAL_CLOSES = [4401, 4403, 4404, 4409, REPLACED];
const STRAY_LIFE_MS = 60_000;
const ANSWER_WITHIN_MS = 5000;
const LONGEST_PAUSE_MS = 2000;
const TIME_A_TRIP_EVERY_MS = 5000;
const TRIPS_KEPT = 3;

/**
 * @template Message
 * @typedef {object} Listener
 * @property {(message: Message) => void} heard
 * @property {() => void} [opened]
 * @property {(roundTripMs: number) => void} [timed] If given, the connection's round trip is measured.
 * @property {() => boolean} [hasSaidGoodbye] Otherwise a normal close is a proxy's doing.
 * @property {() => void} [lost] Another try follows.
 * @property {(code: string | null) => void} [closed] For good, with the error's code if there was one.
 */

/**
 * A websocket that comes back by itself. After a sleep or a change of network a dead one still looks open, so
 * silence is probed.
 * @template Message
 */
export class Socket {
  /** @type {WebSocket | null} */
  #wire = null;
  #timer = 0;
  #failures = 0;
  #isProbing = false;
  #isAnswered = false;
  #isUnreachable = false;
  /** Ends the request that asks whether the server is back. @type {AbortController | null} */
  #asking = null;
  /** A try that was given up unanswered may still reach the server until then, and replace a later one. */
  #strayUntil = 0;
  /** When the ping that is unanswered was sent. @type {number | null} */
  #pingedAt = null;
  #nextPingAt = 0;
  /** @type {number[]} */
  #tripsMs = [];
  #stop = new AbortController();
  #url;
  #listener;
  #quietMs;

  /** @param {string} path @param {Listener<Message>} listener @param {number} quietMs Silence before a probe. */
  constructor(path, listener, quietMs = 15_000) {
    this.#url = location.origin.replace("http", "ws") + path;
    this.#listener = listener;
    this.#quietMs = quietMs;
    const options = { signal: this.#stop.signal };
    addEventListener("online", () => this.#wake(), options);
    addEventListener("offline", () => this.#probe(), options);
    addEventListener("pagehide", () => this.close(), options);
    document.addEventListener("visibilitychange", () => document.hidden || this.#wake(), options);
    this.reopen();
  }

  /** Does nothing while there is no connection. @param {{ t: string } & Record<string, unknown>} message */
  send(message) {
    if (this.#wire?.readyState === WebSocket.OPEN) this.#wire.send(JSON.stringify(message));
  }

  close() {
    this.#stop.abort();
    this.#hangUp();
  }

  reopen() {
    this.#hangUp();
    if (this.#stop.signal.aborted) return;
    const wire = new WebSocket(this.#url);
    /** @type {Refusal | null} */
    let refusal = null;
    let hasOpened = false;
    this.#wire = wire;
    this.#isAnswered = false;
    this.#pingedAt = null;
    this.#tripsMs = [];
    this.#expectAnAnswer(2 * ANSWER_WITHIN_MS);
    wire.onopen = () => {
      hasOpened = true;
      this.#awaitSilence();
      this.#listener.opened?.();
    };
    wire.onmessage = ({ data }) => {
      const message = readJson(data);
      refusal = message.t === "error" ? message : null;
      if (refusal?.reason) refusal.code = refusal.reason;
      this.#isAnswered = true;
      if (!refusal) this.#failures = 0;
      this.#awaitSilence();
      if (message.t === "pong") this.#takePong();
      else this.#listener.heard(message);
      if (this.#listener.timed && this.#pingedAt === null && this.#wantsATrip()) this.#ping();
    };
    wire.onclose = ({ code }) => {
      this.#isUnreachable = !hasOpened;
      const isAsked = code === 1000 && this.#listener.hasSaidGoodbye?.();
      if (!isAsked && !FINAL_CLOSES.includes(code)) return this.#retry();
      if (code === REPLACED && performance.now() < this.#strayUntil) {
        this.#strayUntil = 0;
        return this.#retry();
      }
      this.close();
      this.#listener.closed?.(refusal?.code ?? null);
    };
  }

  #wantsATrip() {
    return this.#tripsMs.length < TRIPS_KEPT || performance.now() >= this.#nextPingAt;
  }

  #ping() {
    this.#pingedAt ??= performance.now();
    this.send({ t: "ping" });
  }

  /** The least of the last few is reported, since a busy page hears a pong late. */
  #takePong() {
    if (this.#pingedAt === null) return;
    this.#tripsMs = [...this.#tripsMs.slice(1 - TRIPS_KEPT), performance.now() - this.#pingedAt];
    this.#pingedAt = null;
    this.#nextPingAt = performance.now() + TIME_A_TRIP_EVERY_MS;
    this.#listener.timed?.(Math.min(...this.#tripsMs));
  }

  #wake() {
    if (this.#wire) this.#probe();
    else this.#reconnect();
  }

  /** Firefox holds a new socket back for longer after each one that failed, up to a minute. It doesn't so hold a request. */
  async #reconnect() {
    if (!this.#isUnreachable) return this.reopen();
    this.#hangUp();
    this.#asking = new AbortController();
    const { signal } = this.#asking;
    this.#after(ANSWER_WITHIN_MS, () => this.#retry());
    const answer = await fetch("/api/time", { signal, cache: "no-store" }).catch(() => null);
    if (signal.aborted) return;
    // A proxy answers for a server that is down.
    this.#isUnreachable = !answer || answer.status >= 500;
    if (this.#isUnreachable) this.#retry();
    else this.reopen();
  }

  #awaitSilence() {
    this.#isProbing = false;
    this.#after(this.#quietMs, () => this.#probe());
  }

  #probe() {
    if (!this.#wire || this.#isProbing) return;
    this.#ping();
    this.#expectAnAnswer(ANSWER_WITHIN_MS);
  }

  /** @param {number} ms */
  #expectAnAnswer(ms) {
    this.#isProbing = true;
    this.#after(ms, () => {
      if (!this.#isAnswered) this.#strayUntil = performance.now() + STRAY_LIFE_MS;
      this.#retry();
    });
  }

  /** Reconnect after a pause with jitter, so that a restarted node isn't met by everyone at once. */
  #retry() {
    this.#hangUp();
    const pause = Math.min(200 * 2 ** this.#failures++, LONGEST_PAUSE_MS);
    this.#after(pause * (0.5 + Math.random() / 2), () => this.#reconnect());
    this.#listener.lost?.();
  }

  #hangUp() {
    clearTimeout(this.#timer);
    this.#asking?.abort();
    if (!this.#wire) return;
    this.#wire.onopen = this.#wire.onmessage = this.#wire.onclose = null;
    this.#wire.close();
    this.#wire = null;
  }

  /** @param {number} ms @param {() => void} act */
  #after(ms, act) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(act, ms);
  }
}
