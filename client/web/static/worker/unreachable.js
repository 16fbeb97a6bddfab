/** Offers the solo games that are kept here, and reloads the page as soon as the server answers. */

const PAUSE_MS = 1500;
const PATIENCE_MS = 5000;

async function ask() {
  const answer = await fetch("/api/time", { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  if (answer?.ok) location.reload();
  else askSoon();
}

const askSoon = () => setTimeout(ask, PAUSE_MS * (0.5 + Math.random() / 2));

askSoon();

const games = document.querySelector("nav");
for (const link of games.querySelectorAll("a")) {
  const isUnderWay = JSON.parse(localStorage.getItem(`solo:${link.dataset.variant}`))?.moves > 0;
  link.firstChild.hidden = isUnderWay;
  link.lastChild.hidden = !isUnderWay;
  link.classList.toggle("under-way", isUnderWay);
}
caches.match("/offline.json").then((list) => {
  games.hidden = !list;
});
