import { readJson } from "./reading.js";
import { forgetKeys, keyFor } from "./repeats.js";

/** The server said no, or couldn't be reached. */
export class Refused extends Error {
  /** @param {string} code @param {Partial<import("./wire.d.ts").Problem>} details */
  constructor(code, details = {}) {
    super(code);
    this.code = code;
    this.details = details;
  }
}

const PATIENCE_MS = 15_000;
/** Before each further try of a change. */
const PAUSES_MS = [200, 800];

/** @type {Map<string, Promise<any>>} */
const underWay = new Map();
/** How many changes the server has made for this page. */
export let changesMade = 0;

/**
 * A change is made once, if it is asked for again while under way, or after its answer was lost.
 * @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>}
 */
export function request(method, path, body) {
  const options = { method, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) };
  if (method === "GET") return send(path, options);
  const asked = `${method} ${path} ${options.body}`;
  const answer = underWay.get(asked) ?? change(path, options).finally(() => underWay.delete(asked));
  underWay.set(asked, answer);
  return answer;
}

/** @param {string} path @param {RequestInit & { method: string }} options */
async function change(path, options) {
  const headers = { "idempotency-key": keyFor(options.method, path) };
  for (let tries = 0; ; tries++) {
    try {
      const answer = await send(path, { ...options, headers });
      forgetKeys(path);
      changesMade++;
      return answer;
    } catch (error) {
      const { code } = /** @type {Refused} */ (error);
      // The player is told to check, so their next press is meant.
      if (code === "outcome_unknown") forgetKeys(path);
      if (!["offline", "unavailable"].includes(code) || tries === PAUSES_MS.length) throw error;
      await new Promise((resolve) => setTimeout(resolve, PAUSES_MS[tries]));
    }
  }
}

/** @param {string} path @param {RequestInit} options */
async function send(path, options) {
  let response;
  let answer;
  try {
    response = await fetch(path, options);
    answer = readJson(await response.text());
  } catch {
    throw new Refused("offline");
  }
  if (!response.ok) throw new Refused(answer.reason ?? answer.error, answer);
  return answer;
}
