/** The organiser's form: from its fields to a tournament's terms, and back. */

import { spectatingChosen } from "../site/navigation/to_race.js";

/** @import { Terms } from "../net/wire.d.ts" */

const DAY_S = 24 * 3600;
const WORDS = ["name", "description", "variant", "format", "seeding", "deal", "entry_code"];
const NUMBERS = ["best_of", "rounds", "no_show_s", "max_entrants"];
const TICKS = ["third_place", "check_in", "private", "rated"];

/** @param {HTMLFormElement} form @returns {Record<string, unknown>} */
export function termsIn(form) {
  const fields = new FormData(form);
  const number = (/** @type {string} */ name, unit = 1) => Math.round(Number(fields.get(name)) * unit) || null;
  const start = fields.get("starts_at");
  return {
    ...Object.fromEntries(WORDS.map((name) => [name, fields.get(name)])),
    ...Object.fromEntries(NUMBERS.map((name) => [name, number(name)])),
    ...Object.fromEntries(TICKS.map((name) => [name, fields.has(name)])),
    ...spectatingChosen(fields),
    best_of: number("best_of") ?? 1,
    no_show_s: number("no_show_s") ?? undefined,
    duration_s: number("duration", 60),
    time_limit_s: number("time_limit", 60),
    window_s: number("window", DAY_S),
    break_s: number("break", 60) ?? 0,
    starts_at: start ? new Date(String(start)).toISOString() : null,
    repeat: fields.get("repeat") || null,
    // biome-ignore lint/suspicious/noThenProperty: the protocol names it so, and it is no function.
    then: fields.get("cut") ? { format: fields.get("cut"), top: number("top"), best_of: number("cut_best_of") } : null,
  };
}

/** @param {HTMLFormElement} form @param {Terms & { entry_code: string | null }} terms */
export function showTerms(form, terms) {
  const minutes = (/** @type {number | null | undefined} */ seconds) => (seconds ? +(seconds / 60).toFixed(3) : "");
  /** @type {Record<string, unknown>} */
  const values = {
    ...terms,
    time_limit: minutes(terms.time_limit_s),
    duration: minutes(terms.duration_s) || undefined,
    window: terms.window_s ? +(terms.window_s / DAY_S).toPrecision(6) : "",
    break: minutes(terms.break_s),
    starts_at: terms.starts_at && localTime(new Date(terms.starts_at)),
    watched: terms.spectate,
    cut: terms.then?.format,
    top: terms.then?.top,
    cut_best_of: terms.then?.best_of ?? terms.best_of,
  };
  for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))) {
    const value = values[field.name];
    if (value === undefined) continue;
    if (field.type === "checkbox") field.checked = Boolean(value);
    else if (field.type === "radio") field.checked = field.value === String(value);
    else field.value = String(value ?? "");
    // A program may have set less than the form offers.
    if (field.validity.rangeUnderflow) field.min = field.value;
  }
}

/** As a `datetime-local` field holds it. @param {Date} moment */
export const localTime = (moment) =>
  new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
