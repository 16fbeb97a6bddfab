/** The server's time. No page goes by the device's clock, which may be wrong or may jump. */

import { request } from "../net/api.js";
import { boot } from "./boot.js";
import { clockText } from "./text.js";
import { h } from "./ui/dom.js";

const TICK_MS = 250;

const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
let zero = boot.now_ms - (navigation?.responseStart ?? performance.now());

export const serverNow = () => zero + performance.now();

/** @param {string} moment */
export const msUntil = (moment) => Date.parse(moment) - serverNow();

// A sleeping device may stop `performance.now()`.
document.addEventListener("visibilitychange", async () => {
  const answer = document.hidden ? null : await request("GET", "/api/time").catch(() => null);
  if (answer) zero = answer.now_ms - performance.now();
});

/** A clock that counts down by itself for as long as it is on the page. @param {string} moment */
export const timeLeft = (moment) =>
  h("span", { role: "timer", "aria-live": "off", "data-until": moment }, timeLeftText(moment));

/** @param {string} moment */
function timeLeftText(moment) {
  const ms = msUntil(moment) + 999;
  const hours = Math.floor(ms / 3_600_000);
  return hours > 0 ? `${hours}:${clockText(ms % 3_600_000).padStart(5, "0")}` : clockText(ms);
}

setInterval(() => {
  for (const clock of document.querySelectorAll("[data-until]")) {
    const text = timeLeftText(clock.getAttribute("data-until") ?? "");
    if (clock.textContent !== text) clock.textContent = text;
  }
}, TICK_MS);
