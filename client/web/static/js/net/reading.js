/** Reading the server's JSON. It names the house's bots in English, and here they get the page's language. */

const HOUSE_ID = /^bt([emh])\d$/;
/** @type {Record<string, string>} */
const NAME_KEYS = { e: "bot.easy_name", m: "bot.medium_name", h: "bot.hard_name" };

/** A player has its id in `id`, and a replay's seat in `player`. @param {string} _ @param {any} value */
function withHouseName(_, value) {
  const level = typeof value?.name === "string" && HOUSE_ID.exec(value.id ?? value.player)?.[1];
  if (level) value.name = value.name.replace(/^\S+/, Reflect.get(window, "phrases")[NAME_KEYS[level]]);
  return value;
}

/** @param {string} text */
export const readJson = (text) => JSON.parse(text, text.includes('"bt') ? withHouseName : undefined);
