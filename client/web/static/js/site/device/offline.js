/** The service worker, and the copy of the solo game that it keeps. Plain HTTP and private windows have neither. */

import { boot } from "../boot.js";
import { release } from "../loading.js";
import { me } from "../player.js";

export const isOfflineCopy = Boolean(boot.is_copy);

let hasAsked = false;

/** @param {"now" | "kept" | "left"} when At once, only to renew a copy, or only if the player has left the site. */
function askForCopy(when) {
  if (isOfflineCopy || boot.overlay) return;
  const { lang, dataset } = document.documentElement;
  // A page holds its player and settings, so a copy is named by them. A guest's settings are read from the cookies.
  const { variant, clock, ...settings } = dataset;
  const name = [release, lang, me?.id, me?.account && Object.values(settings)].join(" ");
  navigator.serviceWorker?.ready.then(({ active }) => active?.postMessage({ name, when }));
}

/** The copy waits for the first move, so that a first visit is light. */
export function keepOfflineCopy() {
  if (!hasAsked) askForCopy("now");
  hasAsked = true;
}

export function startWorker() {
  navigator.serviceWorker?.register(`/worker.js?language=${document.documentElement.lang}`).catch(() => {});
  if (matchMedia("(display-mode: standalone)").matches) keepOfflineCopy();
  else if (!boot.race) askForCopy("kept");
  addEventListener("appinstalled", keepOfflineCopy);
  addEventListener("online", () => askForCopy(hasAsked ? "now" : "kept"));
  document.addEventListener("visibilitychange", () => document.hidden && askForCopy("left"));
}
