/** Reloads the page as soon as the server answers. */

const PAUSE_MS = 1500;
const PATIENCE_MS = 5000;

async function ask() {
  const answer = await fetch("/api/time", { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  if (answer?.ok) location.reload();
  else askSoon();
}

const askSoon = () => setTimeout(ask, PAUSE_MS * (0.5 + Math.random() / 2));

askSoon();
