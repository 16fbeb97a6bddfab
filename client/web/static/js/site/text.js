/** The page's language. */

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
export const explain = (code) => t(`error.${code}` in PHRASES ? `error.${code}` : "error.server_fault");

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
