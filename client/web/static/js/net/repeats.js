/** The keys by which the server knows a change that is asked for again. A change keeps its key until it succeeds. */

/** By path and method. The server tells bodies apart, so no password is kept here. @type {Record<string, string>} */
let keys = {};
let store = () => {};

/** @param {string | null} saved What `save` was last given. @param {(text: string) => void} save */
export function keepKeys(saved, save) {
  keys = JSON.parse(saved ?? "{}");
  store = () => save(JSON.stringify(keys));
  store();
}

/** @param {string} method @param {string} path */
export function keyFor(method, path) {
  keys[`${path} ${method}`] ??= crypto.getRandomValues(new Uint32Array(8)).join("-").padEnd(32, "-");
  store();
  return keys[`${path} ${method}`];
}

/**
 * After a change, an earlier one to the same kind of thing is meant afresh: enter, withdraw, and enter again.
 * @param {string} path All keys are forgotten without one.
 */
export function forgetKeys(path = "") {
  const kind = /^\/api\/(me\/)?[^/]+/.exec(path)?.[0] ?? "";
  for (const change in keys) if (change.startsWith(kind)) delete keys[change];
  store();
}
