import "../site/shell.js";
import { request } from "../net/api.js";
import { spectatingChosen } from "../race/going.js";
import { byId, fill } from "../site/dom.js";
import { attempt } from "../site/notices.js";
import { ensurePlayer } from "../site/player.js";
import { t } from "../site/text.js";

const form = /** @type {HTMLFormElement} */ (byId("terms"));

function showFieldsOfFormat() {
  const format = String(new FormData(form).get("format"));
  fill(byId("format-terms"), t(`event.terms_${format}`));
  for (const label of form.querySelectorAll("label[data-for]")) {
    const isOff = label.getAttribute("data-for") !== format;
    label.toggleAttribute("hidden", isOff);
    label.querySelector("input")?.toggleAttribute("disabled", isOff);
  }
  const isRated = new FormData(form).has("rated");
  for (const input of form.querySelectorAll("input")) {
    if (input.name === "watched" && isRated) input.checked = input.value === "sealed";
    if (input.name === "watched") input.disabled = isRated && !input.checked;
  }
  const most = format === "round_robin" ? "32" : "1024";
  Object.assign(form.elements.namedItem("max_entrants") ?? {}, { max: most, placeholder: most });
}

form.onchange = showFieldsOfFormat;
form.onsubmit = attempt(async () => {
  const fields = new FormData(form);
  const number = (/** @type {string} */ name, unit = 1) => Number(fields.get(name)) * unit || undefined;
  const start = String(fields.get("starts_at"));
  await ensurePlayer();
  const { id } = await request("POST", "/api/tournaments", {
    ...Object.fromEntries(["name", "variant", "format", "seeding", "deal"].map((name) => [name, fields.get(name)])),
    ...Object.fromEntries(["best_of", "rounds", "no_show_s", "max_entrants"].map((name) => [name, number(name)])),
    ...Object.fromEntries(["third_place", "check_in", "private", "rated"].map((name) => [name, fields.has(name)])),
    ...spectatingChosen(fields),
    duration_s: number("duration", 60),
    time_limit_s: number("time_limit", 60),
    starts_at: start ? new Date(start).toISOString() : null,
  });
  location.assign(`/tournament/${id}`);
});
showFieldsOfFormat();
