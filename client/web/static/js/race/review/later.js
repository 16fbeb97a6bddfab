/** The table's page stays light by fetching the review, with its phrases and its styles, only for a result. */

import { h } from "../../site/dom.js";
import { language } from "../../site/text.js";

/** @import { Recording } from "../../engine/recording.js" */
/** @import { Coach } from "../coach.js" */

/** @type {import("./review.js").Review | null | undefined} */
let review;

/**
 * The review of the page's race. It is null until it has come, and the coach's `changed` is then called.
 * @param {Recording[] | null} recordings @param {number} number @param {Coach} coach
 */
export function reviewOnceLoaded(recordings, number, coach) {
  if (recordings && review === undefined) load(recordings, coach);
  return review?.folded(number);
}

/** @param {Recording[]} recordings @param {Coach} coach */
async function load(recordings, coach) {
  review = null;
  const file = (/** @type {string} */ path) => new URL(`../../../${path}`, import.meta.url).href;
  // The result stands without it.
  const [module] = await Promise.all([
    import("./review.js"),
    added(h("script", { src: file(`phrases/${language}-rest.js`) })),
    added(h("link", { rel: "stylesheet", href: file("css/later/review.css") })),
  ]).catch(() => []);
  if (module) review = new module.Review(recordings, coach, coach.changed);
  coach.changed();
}

/** @param {HTMLElement} element */
const added = (element) =>
  new Promise((onload, onerror) => document.head.append(Object.assign(element, { onload, onerror })));
