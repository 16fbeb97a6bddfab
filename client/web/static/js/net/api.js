import { readJson } from "./reading.js";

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

/** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function request(method, path, body) {
  let response;
  let answer;
  try {
    response = await fetch(path, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) });
    answer = readJson(await response.text());
  } catch {
    throw new Refused("offline");
  }
  if (!response.ok) throw new Refused(answer.reason ?? answer.error, answer);
  return answer;
}
