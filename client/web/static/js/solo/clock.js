/** The solo game's clock. It runs only while the player is looking at the cards. */

import { keepAwake } from "../site/device/awake.js";
import { onGesture } from "../site/ui/dom.js";

const TICK_MS = 200;
/** A longer gap between ticks means that the device slept. */
const LONGEST_TICK_MS = 2000;
/** After this long without a touch or a key, the player has walked away. */
const LONGEST_THOUGHT_MS = 5 * 60_000;

/** @param {(ms: number) => void} passed Is called often, with the time that counts since the last call. */
export function runClock(passed) {
  let tickedAt = performance.now();
  let touchedAt = tickedAt;
  const touched = () => {
    touchedAt = performance.now();
  };
  onGesture(touched);
  addEventListener("focus", touched);
  setInterval(() => {
    const now = performance.now();
    const isThere = !document.hidden && document.hasFocus() && now - touchedAt < LONGEST_THOUGHT_MS;
    keepAwake("solo", isThere);
    if (isThere && !document.querySelector("dialog[open]")) passed(Math.min(now - tickedAt, LONGEST_TICK_MS));
    tickedAt = now;
  }, TICK_MS);
}
