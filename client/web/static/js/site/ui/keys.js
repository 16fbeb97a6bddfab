/** @type {Record<string, string>} */
const SIGNS = { "-": "Minus", "+": "Equal", "=": "Equal", "/": "Slash" };

/**
 * The code that a key would have on an American keyboard. A Latin letter or a sign goes by what it types. A digit, or a
 * letter of another script, goes by its place: a French keyboard's digits need Shift, and a Russian one has no Z.
 * @param {KeyboardEvent} event
 */
export function keyOf({ key = "", code = "" }) {
  if (/^[a-z]$/i.test(key)) return `Key${key.toUpperCase()}`;
  if (key === "?") return "Slash";
  if (code.startsWith("Digit")) return code;
  if (key in SIGNS) return SIGNS[key];
  return code.startsWith("Key") && !/^\p{L}|^\p{M}/u.test(key) ? "" : code;
}
