/** The server said no, or couldn't be reached. */
export class Refused extends Error {
  /** @param {string} code */
  constructor(code) {
    super(code);
    this.code = code;
  }
}

const PATIENCE_MS = 15_000;

/** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function request(method, path, body) {
  let response;
  let answer;
  try {
    response = await fetch(path, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) });
    answer = await response.json();
  } catch {
    throw new Refused("offline");
  }
  if (!response.ok) throw new Refused(answer.error);
  return answer;
}
