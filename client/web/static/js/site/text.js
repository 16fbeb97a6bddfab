/** The page's language. */

import { boot } from "./boot.js";
import { load } from "./loading.js";

export const language = document.documentElement.lang;

/** The server makes a script of each language's translations, which the page loads first. */
const PHRASES = /** @type {Record<string, string | Record<string, string>>} */ (Reflect.get(window, "phrases"));
const PLURALS = new Intl.PluralRules(language);

/** @param {string} key @param {Record<string, string | number>} values `n` chooses among plural forms. */
export function t(key, values = {}) {
  const phrase = PHRASES[key];
  if (!phrase) throw new Error(`no translation of ${key}`);
  const form = typeof phrase === "string" ? phrase : (phrase[PLURALS.select(Number(values.n))] ?? phrase.other);
  return form.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** @param {string} code */
export function explain(code) {
  // A page that arrived knowing its player proves that cookies work. So the cookie has gone since, as on logging out.
  const key = `error.${code === "unauthorized" && boot.me ? "logged_out" : code}`;
  return t(key in PHRASES ? key : "error.server_fault");
}

/** A flag, or a character with its marks, its skin tone and whatever is joined to it. */
const LETTER = /\p{RI}{2}|.(?:[\p{M}\p{Emoji_Modifier}\u{e0020}-\u{e007f}]|\u200d.?)*/gsu;

/** Splits a text only where a reader sees a new letter begin. @param {string} text */
export const lettersOf = (text) => text.normalize().match(LETTER) ?? [];

/** With a true minus, which is as wide as a digit. @param {number} score */
export const scoreText = (score) => String(score).replace("-", "−");

/** Such as 4:07. @param {number} ms */
export function clockText(ms) {
  const seconds = Math.floor(Math.max(ms, 0) / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** Such as 4:07.25, for a time that decides a place. @param {number} ms */
export function exactTimeText(ms, digits = 1) {
  const point = (0.5).toLocaleString(language)[1];
  return (
    clockText(ms) +
    point +
    String(ms % 1000)
      .padStart(3, "0")
      .slice(0, digits)
  );
}

/** Such as 8.6 s. @param {number} ms */
export const spanText = (ms, digits = 1) =>
  t("credit.s", {
    n: (ms / 1000).toLocaleString(language, { minimumFractionDigits: digits, maximumFractionDigits: digits }),
  });

/** @param {number} seconds */
export const durationText = (seconds) =>
  seconds % 60 || !seconds ? t("site.seconds", { n: seconds }) : t("site.minutes", { n: seconds / 60 });

const DATES = new Intl.DateTimeFormat(language, {
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
});

/** In the reader's time zone, which it names. @param {string | number} moment */
export const dateText = (moment) => DATES.format(new Date(moment));

/** The lightest pages come without the phrases that few of their visitors need. */
export const loadLaterPhrases = () => load(import.meta.resolve(`../../phrases/${language}-rest.js`));
