/**
 * Fetching what a page needs later, through a bad connection or an upgrade. A browser never asks twice for a module that
 * failed, so nothing is imported until it and all that it imports are in the browser's cache.
 *
 * This imports nothing: it runs first on every page, and `assets.py` also sends it to the pages of release 0.1.0.
 */

/** The digest of this page's files. */
export const release = new URL(import.meta.url).pathname.split("/")[2];

const IMPORT = /^(?:import|export) (?:[^";]+ from )?"([^"]+)";/gm;
const STAND_IN = "/* stand-in */";
const PATIENCE_MS = 15_000;
/** In a rolling upgrade the nodes of two releases answer in turn, so one refusal proves nothing. */
const REFUSALS = 8;
const BETWEEN_RELOADS_MS = 30_000;
/** A race, a replay, a dialog (which may show a secret only once), or a press that is unanswered. */
const UNDER_WAY = ":is(#room, #countdown, #table, #transport):not([hidden], [data-saved]), dialog[open], [aria-busy]";

/** @type {Map<string, Promise<any>>} */
const modules = new Map();
let willReload = false;

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {string} tag @param {object} properties */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** @param {string} url */
const ask = (url) => fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);

/** Tries until the file has come. @param {string} url @returns {Promise<string>} */
export async function fetchFile(url) {
  for (let tries = 1, refusals = 0; ; tries++) {
    const answer = await ask(url);
    const text = answer?.ok ? await answer.text().catch(() => null) : null;
    const isRefused = answer?.status === 404 || text?.startsWith(STAND_IN);
    if (text !== null && !isRefused) return text;
    refusals = isRefused ? refusals + 1 : 0;
    if (refusals === REFUSALS) leaveRelease();
    const isUnsure = isRefused && refusals < REFUSALS;
    await pause(isUnsure ? 100 : Math.min(250 * tries, 10_000));
  }
}

const preloaded = () => [...document.querySelectorAll("link")].filter(({ rel }) => rel === "modulepreload");

/** @param {string} url @param {Set<string>} seen */
async function fetchModule(url, seen) {
  if (seen.has(url)) return;
  seen.add(url);
  const imports = [...(await fetchFile(url)).matchAll(IMPORT)];
  await Promise.all(imports.map(([, path]) => fetchModule(new URL(path, url).href, seen)));
}

/**
 * Imports a module, however long that takes. It never rejects.
 * @param {string} url From `import.meta.resolve`. @returns {Promise<any>}
 */
export function load(url) {
  const loaded =
    modules.get(url) ??
    fetchModule(url, new Set(preloaded().map(({ href }) => href)))
      .then(() => import(url))
      .catch((error) => {
        reportError(error);
        reloadForFiles();
        return new Promise(() => {});
      });
  modules.set(url, loaded);
  return loaded;
}

/** Adds a style sheet, however long that takes. @param {string} href */
export async function loadStyles(href) {
  await fetchFile(href);
  await new Promise((onload) =>
    document.head.append(make("link", { rel: "stylesheet", href, onload, onerror: reloadForFiles })),
  );
}

/** A choice outside a form that is sent takes effect at once, and so isn't lost. @param {Element} field */
function isFilledIn(field) {
  const isSent = Boolean(field.closest("form")?.querySelector("button"));
  if (field instanceof HTMLSelectElement) {
    const first = [...field.options].find((option) => option.defaultSelected) ?? field.options[0];
    return isSent && first?.selected === false;
  }
  const { type, checked, defaultChecked, value, defaultValue } = /** @type {HTMLInputElement} */ (field);
  return type === "radio" || type === "checkbox" ? isSent && checked !== defaultChecked : value !== defaultValue;
}

const wouldLoseSomething = () =>
  document.querySelector(UNDER_WAY) ||
  [...document.querySelectorAll(":is(input, textarea, select):not(dialog *)")].some(isFilledIn);

/** How often this tab has reloaded itself from this release, after adding `more`. */
function reloads(more = 0) {
  try {
    const count = Number(sessionStorage.getItem(`reloads:${release}`)) + more;
    sessionStorage.setItem(`reloads:${release}`, String(count));
    return count;
  } catch {
    return 1;
  }
}

/** Reloads as soon as the server answers and nothing would be lost. */
export async function reloadWhenSafe(beforehand = () => {}) {
  if (willReload) return;
  willReload = true;
  // A reload would call the leaving off.
  let isLeaving = false;
  addEventListener("beforeunload", () => {
    isLeaving = true;
  });
  while (wouldLoseSomething() || !(await ask("/api/time"))?.ok || wouldLoseSomething()) await pause(500);
  if (isLeaving) return;
  beforehand();
  location.reload();
}

/** A reload that brought the same release back didn't help, so each next one waits twice as long. */
async function reloadForFiles() {
  await pause((2 ** reloads() - 1) * BETWEEN_RELOADS_MS - performance.now());
  await reloadWhenSafe(() => reloads(1));
}

/** For when the server no longer has this page's release: says so, and reloads as soon as that loses nothing. */
export function leaveRelease() {
  reloadForFiles();
  const phrases = Reflect.get(window, "phrases");
  if (!phrases || document.getElementById("outdated")) return;
  const notice = make("div", { id: "outdated", className: "notice row apart" });
  notice.append(
    make("div", { textContent: phrases["site.updated"] }),
    make("button", { textContent: phrases["site.reload"], onclick: () => location.reload() }),
  );
  document.getElementById("announcements")?.prepend(notice);
}

// The page's own files may have failed too.
addEventListener(
  "error",
  ({ target }) => {
    if (!(target instanceof HTMLScriptElement) || document.readyState === "complete") return;
    const files = [target.src, ...preloaded().map(({ href }) => href)];
    Promise.all(files.map(fetchFile)).then(reloadForFiles);
  },
  { capture: true },
);
for (const link of document.querySelectorAll("link")) {
  if (link.rel === "stylesheet" && !hasRules(link)) loadStyles(link.href);
}

/** @param {HTMLLinkElement} link */
function hasRules({ sheet }) {
  try {
    return Boolean(sheet?.cssRules.length);
  } catch {
    return false;
  }
}
