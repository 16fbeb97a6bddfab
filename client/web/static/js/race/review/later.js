/** The table's page stays light by fetching the review, with its phrases and its styles, only for a result. */

import { load, loadStyles } from "../../site/loading.js";
import { loadLaterPhrases } from "../../site/text.js";

/** @import { Recording } from "../../engine/recording.js" */
/** @import { Coach } from "../result/coach.js" */

/** @type {import("./review.js").Review | null | undefined} */
let review;

/**
 * The review of the page's race. It is null until it has come, and the coach's `changed` is then called.
 * @param {Recording[] | null} recordings @param {number} number @param {Coach} coach
 */
export function reviewOnceLoaded(recordings, number, coach) {
  if (recordings && review === undefined) loadReview(recordings, coach);
  return review?.folded(number);
}

/** @param {Recording[]} recordings @param {Coach} coach */
async function loadReview(recordings, coach) {
  review = null;
  /** @type {[typeof import("./review.js"), unknown, unknown]} */
  const [{ Review }] = await Promise.all([
    load(import.meta.resolve("./review.js")),
    loadLaterPhrases(),
    loadStyles(import.meta.resolve("../../../css/later/review.css")),
  ]);
  review = new Review(recordings, coach, coach.changed);
  coach.changed();
}
