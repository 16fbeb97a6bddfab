/** Keeping the screen on while the player waits or races. Optional: Navigator.wakeLock, WakeLock, WakeLockSentinel. */

import { onGesture } from "../ui/dom.js";

/** @type {Set<string>} */
const reasons = new Set();
/** @type {WakeLockSentinel | null} */
let lock = null;
let changing = Promise.resolve();

/** The screen stays on for as long as any reason holds. @param {string} reason @param {boolean} holds */
export function keepAwake(reason, holds) {
  if (reasons.has(reason) === holds) return;
  if (holds) reasons.add(reason);
  else reasons.delete(reason);
  update();
}

function update() {
  changing = changing.then(takeOrRelease).catch(() => {});
}

async function takeOrRelease() {
  const isHeld = lock?.released === false;
  if (reasons.size === 0) await lock?.release();
  else if (!isHeld && !document.hidden) lock = await navigator.wakeLock?.request("screen");
}

// A hidden tab loses its lock, and Safari grants the first one only after a gesture.
document.addEventListener("visibilitychange", update);
onGesture(update);
