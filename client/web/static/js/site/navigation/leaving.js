/** While the next page loads, this one still takes presses. A control that led away must not act again. */

import { forgetKeys, keepKeys } from "../../net/repeats.js";
import { thisTab } from "../device/storage.js";

const LONGEST_LOAD_MS = 10_000;
const UNANSWERED = "unanswered";

// A reload is one way to try again. On any other page, a press is meant afresh.
const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
keepKeys(entry?.type === "reload" ? thisTab.get(UNANSWERED) : null, (text) => thisTab.set(UNANSWERED, text));

/** Pending while the page is on its way out. @type {Promise<unknown>} */
export let leaving = Promise.resolve();
/** Ends that wait, for a page that has changed in place. @type {(value?: unknown) => void} */
export let arrive = () => {};

export function beginLeaving() {
  forgetKeys();
  leaving = new Promise((resolve) => {
    arrive = resolve;
    // The reader may stop the loading, or come back to this page.
    setTimeout(resolve, LONGEST_LOAD_MS);
    addEventListener("pageshow", resolve, { once: true });
  });
}

/** @param {string} address */
export function leaveFor(address) {
  beginLeaving();
  location.assign(address);
  return leaving;
}
