/** The dialog in which a room's maker or an organiser makes and revokes keys. */

import { request } from "../net/api.js";
import { dateText, t } from "../site/text.js";
import { attempt, closeButton, confirmed, showDialog } from "../site/ui/dialogs.js";
import { fill, h, icon } from "../site/ui/dom.js";
import { faultLine, sendShowingFault } from "../site/ui/forms.js";
import { copyBox } from "../site/ui/sharing.js";

/** @import { Keys, KeySummary, NewKey } from "../net/wire.d.ts" */

/** @typedef {[label: string, page: string][]} Pages The pages that a key is for. */

/** @param {string} address The room's or the tournament's, in the API. @param {Pages} pages */
export const keysButton = (address, pages) =>
  h(
    "button",
    { "data-key": "keys", onclick: attempt(() => showKeys(address, pages)) },
    icon("eye"),
    t("commentary.keys"),
  );

/** @param {string} raceId */
export const roomKeysButton = (raceId) =>
  keysButton(`/api/races/${raceId}`, [
    [t("commentary.link"), `/watch/${raceId}`],
    [t("watch.overlay"), `/overlay/${raceId}`],
  ]);

/** @param {string} address @param {Pages} pages */
async function showKeys(address, pages) {
  const [list, links, fault] = [h("ul", { class: "people" }), h("div", { class: "stack" }), faultLine()];
  /** @type {NewKey | null} */
  let made = null;

  /** @param {KeySummary} key */
  function row({ id, maker, created_at }) {
    const onclick = attempt(async () => {
      if (!(await confirmed(t("commentary.key", { id }), t("commentary.revoke_means"), t("commentary.revoke")))) return;
      await sendShowingFault(fault, () => request("DELETE", `${address}/keys/${id}`));
      await refresh();
    });
    const about = h("small", { class: "muted" }, h("bdi", {}, maker.name), ` · ${dateText(created_at)}`);
    return h(
      "li",
      { "data-key": id },
      h("div", {}, t("commentary.key", { id }), about),
      h("button", { type: "button", onclick }, t("commentary.revoke")),
    );
  }

  async function refresh() {
    /** @type {Keys} */
    const { keys } = await request("GET", `${address}/keys`);
    fill(list, keys.map(row));
    links.replaceChildren(...(made && keys.some(({ id }) => id === made?.id) ? linksOf(made, pages) : []));
  }

  const make = attempt(() =>
    sendShowingFault(fault, async () => {
      made = await request("POST", `${address}/keys`);
      await refresh();
    }),
  );
  await refresh();
  showDialog(
    t("commentary.keys"),
    h("p", { class: "muted" }, t("commentary.keys_mean")),
    list,
    links,
    fault,
    h("div", { class: "row" }, h("button", { type: "button", class: "primary", onclick: make }, t("commentary.make"))),
    closeButton(),
  );
}

/** The key goes in the fragment, which a browser never sends to a server. @param {NewKey} made @param {Pages} pages */
const linksOf = ({ id, key }, pages) => [
  h("p", { class: "notice" }, t("commentary.shown_once", { id })),
  ...pages.map(([label, page]) => h("div", {}, label, copyBox(`${location.origin}${page}#key=${key}`, label))),
];
