/** The dialog in which an organiser gives the address of a chat, tries it, and sees why a post failed. */

import { request } from "../net/api.js";
import { dateText, t } from "../site/text.js";
import { attempt, showDialog, toast } from "../site/ui/dialogs.js";
import { fill, h } from "../site/ui/dom.js";
import { faultLine, sendShowingFault } from "../site/ui/forms.js";

/** @import { Webhook } from "../net/wire.d.ts" */

/** @param {Webhook} webhook */
const outcomeView = ({ tried_at, failure }) => [
  tried_at && tried_at !== failure?.at && h("p", { class: "good" }, t("webhook.arrived", { when: dateText(tried_at) })),
  failure &&
    h(
      "p",
      { class: tried_at === failure.at ? "bad" : "muted" },
      t("webhook.failed", { when: dateText(failure.at) }),
      " ",
      t(`webhook.${failure.cause}`, { status: String(failure.status) }),
    ),
  failure?.answer && h("p", { class: "typed muted" }, h("code", {}, failure.answer)),
];

/** @param {string} id */
export async function showWebhook(id) {
  const path = `/api/tournaments/${id}`;
  /** @type {Webhook} */
  const saved = await request("GET", `${path}/webhook`);
  const [fault, outcome] = [faultLine(), h("div", { role: "status" }, outcomeView(saved))];
  const field = h("input", { inputmode: "url", maxlength: 2000, autocomplete: "off", spellcheck: "false" });
  field.value = saved.webhook_url ?? "";

  async function save() {
    await request("PATCH", path, { webhook_url: field.value });
    if (!field.value.trim()) return remove();
    fill(outcome, h("p", {}, t("webhook.saved")));
    /** @type {Webhook} */
    const tried = await request("POST", `${path}/webhook/trial`);
    const hasWaited = tried.tried_at === saved.tried_at;
    saved.tried_at = tried.tried_at;
    fill(outcome, hasWaited && h("p", {}, t("webhook.waiting")), outcomeView(tried));
    outcome.scrollIntoView({ block: "nearest" });
  }

  function remove() {
    field.closest("dialog")?.close();
    toast(t("webhook.removed"));
  }

  const submit = attempt(() => sendShowingFault(fault, save));
  const clear = attempt(() => request("PATCH", path, { webhook_url: null }).then(remove));
  showDialog(
    t("webhook.title"),
    h("p", { class: "muted" }, t("webhook.means")),
    h("label", {}, t("webhook.address"), field),
    fault,
    outcome,
    h(
      "details",
      {},
      h("summary", {}, t("webhook.where")),
      ["discord", "telegram", "slack"].map((chat) => h("p", { class: "typed" }, t(`webhook.${chat}`))),
    ),
    h(
      "div",
      { class: "row end" },
      h("button", { class: "primary", onclick: submit }, t("webhook.try")),
      saved.webhook_url && h("button", { type: "button", onclick: clear }, t("room.remove")),
      h("button", {}, t("site.close")),
    ),
  );
}
