/**
 * The service worker. It stores nothing, so it can't serve a file of another release. The server puts `FILES` before
 * it: the page for when the server can't be reached, with that page's style and script.
 */

const TYPES = { html: "text/html", css: "text/css", js: "text/javascript" };

function ownFile(path, status = 200) {
  const headers = {
    "content-type": `${TYPES[path.split(".").pop()]}; charset=utf-8`,
    "content-security-policy": "default-src 'self'",
    "cache-control": "no-store",
  };
  return new Response(FILES[path], { status, headers });
}

async function pageOrExcuse(request) {
  const response = await fetch(request).catch(() => null);
  // A node's own page for an outage reloads itself. A proxy's doesn't.
  const isFromAProxy = response?.status >= 502 && !response.headers.has("refresh");
  return response && !isFromAProxy ? response : ownFile("/unreachable.html", 503);
}

async function bringToFront({ path, from }) {
  const tabs = await clients.matchAll({ type: "window", includeUncontrolled: true });
  const tab = tabs.find(({ url }) => new URL(url).pathname === path) ?? tabs.find(({ url }) => url === from);
  await (tab ? tab.focus() : clients.openWindow(path));
}

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

addEventListener("fetch", (event) => {
  const { url, mode, method } = event.request;
  const { pathname } = new URL(url);
  if (mode !== "navigate") {
    if (pathname in FILES) event.respondWith(ownFile(pathname));
  } else if (method === "GET" && !pathname.startsWith("/api/")) {
    event.respondWith(pageOrExcuse(event.request));
  }
});

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(bringToFront(event.notification.data));
});
