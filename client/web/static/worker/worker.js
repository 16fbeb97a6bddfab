/**
 * The service worker. It keeps a copy of the solo game, all of one release, and shows that only when the server doesn't
 * answer. The server puts `FILES` before it: the page for when it can't be reached, with that page's style and script.
 */

const LIST = "/offline.json";
const PATIENCE_MS = 4000;
const COPY_PATIENCE_MS = 30_000;
const LEFT_AFTER_MS = 2000;
const TYPES = { html: "text/html", css: "text/css", js: "text/javascript" };

function ownFile(path, status = 200) {
  const headers = {
    "content-type": `${TYPES[path.split(".").pop()]}; charset=utf-8`,
    "content-security-policy": "default-src 'self'",
    "cache-control": "no-store",
  };
  return new Response(FILES[path], { status, headers });
}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The newest copy that is whole. Its list is stored last. */
async function wholeCopy() {
  for (const name of (await caches.keys()).reverse()) {
    if (await caches.match(LIST, { cacheName: name })) return name;
  }
  return null;
}

/** Storage that fails must not keep a page from loading. */
const fromCopy = (path) =>
  wholeCopy()
    .then((cacheName) => cacheName && caches.match(path, { cacheName, ignoreVary: true }))
    .catch(() => null);

/** The files of the copy, once they are known. The browser fetches any other by itself, through its own cache. */
let keptFiles = null;

async function noteKeptFiles() {
  const list = await fromCopy(LIST);
  keptFiles = new Set(list ? (await list.json()).files : []);
}

/** Rejects, and leaves the old copy in use, if anything fails or comes from another release. */
async function makeCopy(name) {
  if ((await wholeCopy()) === name) return;
  const ask = (path, headers) => fetch(path, { headers, signal: AbortSignal.timeout(COPY_PATIENCE_MS) });
  const list = await ask(LIST);
  const { static: release, files, pages } = await list.clone().json();
  await caches.delete(name);
  const copy = await caches.open(name);
  const keep = async (path) => {
    const isPage = pages.includes(path);
    const response = await ask(path, isPage ? { "offline-copy": "1" } : {});
    const isOfRelease = !isPage || (await response.clone().text()).includes(release);
    if (!response.ok || !isOfRelease) throw new Error(`${path} can't be kept`);
    await copy.put(path, response);
  };
  // One at a time, so that they never crowd out a racer's moves.
  for (const path of [...files, ...pages]) await keep(path);
  await copy.put(LIST, list);
  await noteKeptFiles();
  for (const other of await caches.keys()) if (other !== name) await caches.delete(other);
}

async function isWanted(when) {
  if (when === "kept") return (await wholeCopy()) !== null;
  if (when !== "left") return true;
  await pause(LEFT_AFTER_MS);
  return (await clients.matchAll({ includeUncontrolled: true })).every((tab) => tab.visibilityState !== "visible");
}

async function pageOrExcuse(request, path) {
  const asked = fetch(request).catch(() => null);
  const copy = await fromCopy(path);
  // On a train, a request more often hangs than fails.
  const hasWayOut = copy || (path === "/" && (await fromCopy(LIST)));
  const response = await (hasWayOut ? Promise.race([asked, pause(copy ? PATIENCE_MS : 2 * PATIENCE_MS)]) : asked);
  if (response?.status < 500) return response;
  // A node's own page for an outage reloads itself. A proxy's doesn't.
  const isFromAProxy = response?.status >= 502 && !response.headers.has("refresh");
  return copy || (response && !isFromAProxy ? response : ownFile("/unreachable.html", 503));
}

async function bringToFront({ path, from }) {
  const tabs = await clients.matchAll({ type: "window", includeUncontrolled: true });
  const tab = tabs.find(({ url }) => new URL(url).pathname === path) ?? tabs.find(({ url }) => url === from);
  await (tab ? tab.focus() : clients.openWindow(path));
}

noteKeptFiles();
addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

addEventListener("fetch", (event) => {
  const { url, mode, method } = event.request;
  const { pathname, search } = new URL(url);
  if (mode !== "navigate") {
    if (pathname in FILES) event.respondWith(ownFile(pathname));
    // A file's path names its release, so what is kept under it is never out of date.
    else if (!search && (keptFiles?.has(pathname) ?? pathname.startsWith("/static/")))
      event.respondWith(fromCopy(pathname).then((kept) => kept || fetch(event.request)));
  } else if (method === "GET" && !pathname.startsWith("/api/")) {
    event.respondWith(pageOrExcuse(event.request, pathname));
  }
});

let copying = Promise.resolve();

addEventListener("message", (event) => {
  const { name, when } = event.data;
  const inTurn = () => {
    copying = copying.then(() => makeCopy(name)).catch(() => {});
    return copying;
  };
  event.waitUntil(isWanted(when).then((is) => is && inTurn()));
});

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(bringToFront(event.notification.data));
});
