/** Keeping what the home page says of its player true, as they play elsewhere and as the day changes. */

import { boot } from "../site/boot.js";
import { follow, whenChanged } from "../site/connection.js";
import { load } from "../site/loading.js";
import { whenReplaced } from "../site/navigation/in_place.js";

/** At midnight every open home page has news, and they mustn't all ask at once. */
const SPREAD_MS = 20_000;
const RETRY_MS = 10_000;

let timer = 0;

/** The server draws these parts, so they are taken from a new copy of the page. */
async function redraw() {
  const answer = await fetch("/").catch(() => null);
  const text = answer?.ok && (await answer.text().catch(() => null));
  const hero = document.querySelector(".hero");
  if (!hero) return;
  if (!text) return redrawIn(RETRY_MS);
  const page = new DOMParser().parseFromString(text, "text/html");
  hero.className = page.querySelector(".hero")?.className ?? hero.className;
  hero.querySelector(".pitch")?.replaceWith(page.querySelector(".pitch") ?? "");
  document.getElementById("welcome")?.remove();
  hero.after(page.getElementById("welcome") ?? "");
  showFollowed();
}

/** @param {number} ms */
function redrawIn(ms) {
  clearTimeout(timer);
  timer = setTimeout(redraw, ms);
}

async function showFollowed() {
  const list = document.getElementById("followed");
  if (!list) return;
  /** @type {typeof import("./followed.js")} */
  const { keepFollowedOnline } = await load(import.meta.resolve("./followed.js"));
  if (list.isConnected) keepFollowedOnline(list);
}

export function keepWelcome() {
  let drawnFor = new Date(boot.now_ms).toISOString().slice(0, 10);
  const stops = [
    whenChanged("my_activity", () => redrawIn(0)),
    follow("today", ({ day }) => {
      if (day !== drawnFor && document.getElementById("welcome")) redrawIn(Math.random() * SPREAD_MS);
      drawnFor = day;
    }),
    () => clearTimeout(timer),
  ];
  for (const stop of stops) whenReplaced(stop);
  showFollowed();
}
