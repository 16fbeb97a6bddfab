/**
 * Turning the home page into a race's page without loading a new document. Firefox and WebKit let a document sound only
 * after a gesture of its own, so a new one would count down in silence.
 */

import { readJson } from "../../net/reading.js";
import { boot } from "../boot.js";
import { byId, h } from "../ui/dom.js";
import { arrive } from "./leaving.js";

const PATIENCE_MS = 3000;

let givesWay = false;
/** Leaving makes requests fail, and recovering from that would call the leaving off. */
let isLeaving = false;
/** @type {(() => void)[]} */
const stops = [];

// The home page and its race share a document in the history, even after a reload, so Back and Forward load nothing.
addEventListener("popstate", () => {
  const showsRace = document.querySelector("main > #room") !== null;
  if (showsRace !== location.pathname.startsWith("/race/")) location.reload();
});

/** Let a race take this page's place. */
export function giveWayToRaces() {
  givesWay = true;
}

/** Whatever keeps drawing in the home page's `main`, or keeps a socket for it, must stop then. @param {() => void} stop */
export const whenReplaced = (stop) => stops.push(stop);

/** @param {Document} page */
const entryOf = (page) => new URL(page.getElementById("entry")?.getAttribute("src") ?? "", location.href);

/** Rejects, having changed nothing, unless the page is of this release and for this reader. @param {string} path */
async function fetchPage(path) {
  const address = new URL(path, location.href);
  address.searchParams.set("in_place", "");
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const isSameRelease = entryOf(page).href === new URL("race.js", entryOf(document)).href;
  if (!response.ok || !isSameRelease || page.documentElement.lang !== document.documentElement.lang) {
    throw new Error(`${path} needs a document of its own`);
  }
  return page;
}

/** Goes there in the ordinary way if this page can't give way, or anything fails. @param {string} path */
export function enterInPlace(path) {
  if (!givesWay) return location.assign(path);
  givesWay = false;
  addEventListener("beforeunload", () => {
    isLeaving = true;
  });
  fetchPage(path).then(
    (page) => {
      history.pushState(null, "", path);
      replaceWith(page);
      arrive();
    },
    () => isLeaving || location.assign(path),
  );
}

/** @param {Document} page */
function replaceWith(page) {
  const entry = entryOf(page).href;
  Object.assign(boot, readJson(page.getElementById("boot")?.textContent ?? ""));
  for (const stop of stops) stop();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.body.append(byId("toast"));
  document.title = page.title;
  // An account's settings may have been changed on another device since this document was loaded.
  Object.assign(document.documentElement.dataset, page.documentElement.dataset);
  document.head.append(...page.querySelectorAll("link[rel=modulepreload]"));
  page.querySelector("noscript")?.remove();
  document.querySelector("main")?.replaceWith(page.querySelector("main") ?? "");
  byId("settings").replaceChildren(...page.querySelectorAll("#settings > *"));
  scrollTo(0, 0);
  const script = h("script", { type: "module", src: entry, onerror: () => isLeaving || location.reload() });
  document.head.append(script);
}
