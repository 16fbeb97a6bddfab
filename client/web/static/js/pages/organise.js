import "../site/shell.js";
import { request } from "../net/api.js";
import { boot } from "../site/boot.js";
import { leaveFor } from "../site/navigation/leaving.js";
import { explainSpectating } from "../site/navigation/to_race.js";
import { ensurePlayer } from "../site/player.js";
import { t } from "../site/text.js";
import { attempt } from "../site/ui/dialogs.js";
import { byId, fill } from "../site/ui/dom.js";
import { sendShowingFault } from "../site/ui/forms.js";
import { showTerms, termsIn } from "../tournament/form.js";

/** @import { Cut } from "../net/wire.d.ts" */

const form = /** @type {HTMLFormElement} */ (byId("terms"));
/** The tournament that is being edited, if any. */
const edited = boot.tournament;
let isLimitTyped = false;

/** @param {Element} part @param {boolean} isOffered */
function offer(part, isOffered) {
  part.toggleAttribute("hidden", !isOffered);
  // After Back, a browser gives no old value to a field that is disabled while the page loads.
  if (document.readyState !== "complete") return;
  for (const field of part.querySelectorAll("input, select")) field.toggleAttribute("disabled", !isOffered);
}

function showFieldsThatApply() {
  const chosen = (/** @type {string | null} */ name) =>
    /** @type {HTMLInputElement} */ (form.elements.namedItem(name ?? "")).value;
  const traits = boot.formats[chosen("format")];
  fill(byId("format-terms"), t(`event.terms_${chosen("format")}`));
  const has = (/** @type {string | null} */ trait) => Boolean(traits[/** @type {keyof typeof traits} */ (trait)]);
  for (const part of form.querySelectorAll("[data-trait]")) offer(part, has(part.getAttribute("data-trait")));
  for (const part of form.querySelectorAll("[data-unless]")) offer(part, !has(part.getAttribute("data-unless")));
  for (const part of form.querySelectorAll("[data-needs]")) offer(part, chosen(part.getAttribute("data-needs")) !== "");
  const isLeague = has("takes_window") && chosen("window") !== "";
  for (const part of form.querySelectorAll("[data-league]"))
    offer(part, part.getAttribute("data-league") === String(isLeague));
  const isSealed = isLeague || new FormData(form).has("rated");
  for (const input of form.querySelectorAll("input")) {
    if (input.name === "watched" && isSealed) input.checked = input.value === "sealed";
    if (input.name === "watched") input.disabled = isSealed && !input.checked;
  }
  explainSpectating(form);
  const most = String(traits.max_entrants);
  const limit = /** @type {HTMLInputElement} */ (form.elements.namedItem("max_entrants"));
  Object.assign(limit, { max: most, placeholder: most });
  // A limit that was only the old format's own gives way to a lower one.
  const isFormats = edited && edited.max_entrants === boot.formats[edited.format].max_entrants;
  if (isFormats && !isLimitTyped) limit.value = String(Math.min(Number(edited.max_entrants), traits.max_entrants));
  const rounds = { max: String(traits.max_rounds), placeholder: t(traits.has_heats ? "home.usual" : "event.enough") };
  Object.assign(form.elements.namedItem("rounds") ?? {}, rounds);
}

/** An edit sends only what was changed here, so it can't undo what a co-organiser has changed meanwhile. */
async function save() {
  const terms = Object.entries(termsIn(form));
  const asked = Object.fromEntries(
    edited ? terms.filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(atFirst[name])) : terms,
  );
  const [cut, firstCut] = /** @type {(Cut | null)[]} */ ([asked.then, atFirst.then]);
  // The form shows a number for a play-off whose matches are simply as long as the others.
  if (cut && edited?.then && cut.best_of === firstCut?.best_of) Object.assign(cut, { best_of: edited.then.best_of });
  // An event keeps its clock, wherever its editor is.
  if (asked.repeat && !edited?.repeat && (edited?.time_zone ?? "UTC") === "UTC")
    asked.time_zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  await ensurePlayer();
  const { id } = await request(edited ? "PATCH" : "POST", `/api/tournaments${edited ? `/${edited.id}` : ""}`, asked);
  await leaveFor(`/tournament/${id}`);
}

if (edited) showTerms(form, { ...edited, entry_code: boot.entry_code });
showFieldsThatApply();
const atFirst = termsIn(form);

form.addEventListener("input", ({ target }) => {
  isLimitTyped ||= target === form.elements.namedItem("max_entrants");
  // Left until the field loses the focus, the form would change shape under the next press.
  if (target === form.elements.namedItem("window")) showFieldsThatApply();
});
form.onchange = showFieldsThatApply;
form.onsubmit = attempt(() => sendShowingFault(byId("fault"), save));
form.addEventListener(
  "invalid",
  ({ target }) => /** @type {Element} */ (target).closest("details")?.setAttribute("open", ""),
  true,
);
// After Back, the browser puts the old values in the fields once this script has run, and reports no change.
addEventListener("pageshow", () => setTimeout(showFieldsThatApply));
