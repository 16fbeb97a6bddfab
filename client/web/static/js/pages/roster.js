import "../site/shell.js";
import { Refused, request } from "../net/api.js";
import { linkedName, tag } from "../race/names.js";
import { boot } from "../site/boot.js";
import { follow } from "../site/connection.js";
import { explain, t } from "../site/text.js";
import { attempt, confirmed, toast } from "../site/ui/dialogs.js";
import { byId, fill, h, icon } from "../site/ui/dom.js";
import { copyBox, copyText } from "../site/ui/sharing.js";

/** @import { Invitation, InvitationList, RosterPreview } from "../net/wire.d.ts" */

const ADDRESS = `/api/tournaments/${boot.id}`;
const TYPING_PAUSE_MS = 400;
const REFRESH_PAUSE_MS = 1000;
const LONGEST_LIST = 10;

const names = /** @type {HTMLTextAreaElement} */ (byId("names"));
let typingTimer = 0;
let refreshTimer = 0;

/** A code goes after the `#`, which a browser sends neither to the server nor as a referrer. @param {string} code */
const linkWith = (code) => `${location.origin}/tournament/${boot.id}#code=${encodeURIComponent(code)}`;

/** @param {InvitationList} roster */
function show({ entry_code, invitations }) {
  const missing = invitations.filter((each) => !each.has_entered).map(({ name }) => name);
  const come = invitations.length - missing.length;
  const all = () => copyText(invitations.map(({ name, code }) => `${name}: ${linkWith(code)}`).join("\n"));
  const csv = `${ADDRESS}/roster/links.csv?scheme=${location.protocol.slice(0, -1)}`;
  fill(
    byId("invitations"),
    invitations.length > 0 &&
      h(
        "section",
        { class: "panel stack" },
        h("h2", {}, t("club.come", { come, all: invitations.length })),
        come > 0 && warning("club.not_come", missing),
        h("p", { class: "muted" }, t("club.links_mean")),
        h(
          "div",
          { class: "row club-tools" },
          h("button", { onclick: all }, icon("copy"), t("club.copy_links")),
          h("a", { class: "button", href: csv, download: true }, icon("download"), t("club.links_csv")),
        ),
        h("ul", { class: "people" }, invitations.map(invitationView)),
      ),
  );
  byId("invitations").hidden = !invitations.length;
  fill(
    byId("entry-code"),
    entry_code &&
      h(
        "section",
        { class: "panel stack" },
        h("h2", {}, t("club.field_entry_code"), ": ", h("bdi", {}, entry_code)),
        h("p", { class: "muted" }, t("club.entry_code_means")),
        copyBox(linkWith(entry_code), t("club.link_with_code")),
      ),
  );
}

/** @param {Invitation} invitation */
function invitationView({ id, name, code, player, has_entered }) {
  const strike = attempt(async () => {
    if (await confirmed(t("club.strike", { name }), t("club.strike_means"), t("room.remove")))
      show(await request("DELETE", `${ADDRESS}/invitations/${id}`));
  });
  /** @param {string} label @param {string} picture @param {(event: Event) => unknown} onclick */
  const button = (label, picture, onclick) =>
    h("button", { class: "plain", "aria-label": label, title: label, onclick }, icon(picture));
  return h(
    "li",
    { "data-key": id },
    h(
      "div",
      {},
      player?.name === name ? linkedName(player) : h("strong", {}, h("bdi", {}, name)),
      player?.name !== name && h("small", { class: "muted" }, player ? linkedName(player) : code),
    ),
    h("span", { class: has_entered && "good" }, player && tag(t(has_entered ? "club.has_come" : "event.withdrawn"))),
    button(t("club.copy_link", { name }), "copy", () => copyText(linkWith(code))),
    button(t("club.strike", { name }), "cross", strike),
  );
}

/** @param {string} key @param {string[]} items */
function warning(key, items) {
  const list = items.slice(0, LONGEST_LIST).join(", ") + (items.length > LONGEST_LIST ? "…" : "");
  return items.length > 0 && h("p", { class: "notice" }, t(key, { list }));
}

/** @param {RosterPreview} preview */
const previewView = (preview) => [
  warning("club.doubled", preview.doubled),
  warning("club.skipped", preview.skipped),
  preview.names.length > 0 &&
    h(
      "ol",
      { class: "previewed", tabindex: 0, "aria-label": t("club.preview") },
      preview.names.map((name) => h("li", {}, name)),
    ),
  preview.names.length > 0 &&
    h("div", { class: "row end" }, h("button", { class: "primary" }, t("club.add_names", { n: preview.names.length }))),
];

/** @param {unknown} error */
function faultView(error) {
  if (!(error instanceof Refused)) throw error;
  const { line, limit = 0 } = error.details;
  const cause = error.code === "too_many" ? t("club.roster_full", { limit }) : explain(error.code);
  return h("p", { class: "bad" }, line ? t("club.bad_line", { line }) : cause);
}

async function showPreview() {
  const text = names.value;
  const view =
    text.trim() && (await request("POST", `${ADDRESS}/roster/preview`, { text }).then(previewView, faultView));
  if (text === names.value) fill(byId("preview"), view);
}

names.oninput = () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(showPreview, TYPING_PAUSE_MS);
};
byId("paste").onsubmit = attempt(async () => {
  show(await request("POST", `${ADDRESS}/roster`, { text: names.value }));
  names.value = "";
  fill(byId("preview"));
  toast(t("club.added"));
  scrollTo(0, 0);
});

// Only organisers may read the roster, so it is no topic. Each change to it is a change to the tournament.
follow(`tournament:${boot.id}`, () => {
  if (refreshTimer) return;
  refreshTimer = setTimeout(() => {
    refreshTimer = 0;
    request("GET", `${ADDRESS}/roster`).then(show, () => {});
  }, REFRESH_PAUSE_MS);
});
show(boot.roster);
