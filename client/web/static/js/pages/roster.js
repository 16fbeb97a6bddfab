import "../site/shell.js";
import { Refused, request } from "../net/api.js";
import { linkedName, tag } from "../race/names.js";
import { boot } from "../site/boot.js";
import { follow } from "../site/connection.js";
import { explain, t } from "../site/text.js";
import { attempt, confirmed, toast } from "../site/ui/dialogs.js";
import { byId, fill, h, icon } from "../site/ui/dom.js";
import { copyBox, copyText } from "../site/ui/sharing.js";

/** @import { Invitation, InvitationList, PastedTable, RosterPreview } from "../net/wire.d.ts" */

const ADDRESS = `/api/tournaments/${boot.id}`;
const TYPING_PAUSE_MS = 400;
const REFRESH_PAUSE_MS = 1000;
const LONGEST_LIST = 10;
const MOST_PARTS = 10;

const names = /** @type {HTMLTextAreaElement} */ (byId("names"));
/** How the organiser has said that the text is to be read. @type {{ columns?: number[], has_headings?: boolean, across?: boolean }} */
let reading = {};
let typingTimer = 0;
let refreshTimer = 0;

/** A code goes after the `#`, which a browser sends neither to the server nor as a referrer. @param {string} code */
const linkWith = (code) => `${location.origin}/tournament/${boot.id}#code=${encodeURIComponent(code)}`;

/** @param {InvitationList} roster */
function show({ entry_code, invitations, is_closed }) {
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
  const toggle = attempt(async () => show(await request("PATCH", `${ADDRESS}/roster`, { is_closed: !is_closed })));
  byId("gate").hidden = byId("paste").hidden || !(is_closed || invitations.length);
  fill(
    byId("gate"),
    h("p", {}, t(is_closed ? (invitations.length ? "club.closed" : "club.closed_and_empty") : "club.not_closed")),
    h("div", { class: "row" }, h("button", { onclick: toggle }, t(is_closed ? "club.open_up" : "club.close_up"))),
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
  const renew = attempt(async () => {
    if (!(await confirmed(t("club.renew", { name }), t("club.renew_means"), t("club.renew_it")))) return;
    show(await request("POST", `${ADDRESS}/invitations/${id}/renew`));
    toast(t("club.renewed", { name }));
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
      player && h("div", { class: has_entered && "good" }, tag(t(has_entered ? "club.has_come" : "event.withdrawn"))),
    ),
    button(t("club.copy_link", { name }), "copy", () => copyText(linkWith(code))),
    button(t("club.renew", { name }), "restart", renew),
    button(t("club.strike", { name }), "cross", strike),
  );
}

/** @param {string} key @param {string[]} items */
function warning(key, items) {
  const list = items.slice(0, LONGEST_LIST).join(", ") + (items.length > LONGEST_LIST ? "…" : "");
  return items.length > 0 && h("p", { class: "notice" }, t(key, { list }));
}

/** @param {RosterPreview} preview */
const namesView = (preview) => [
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
  if (error.code === "malformed") return h("p", { class: "notice" }, t("club.pick_columns"));
  const cause = error.code === "too_many" ? t("club.roster_full", { limit }) : explain(error.code);
  return h("p", { class: "bad" }, line ? t("club.bad_line", { line }) : cause);
}

/** The first rows, with a tick above each column. A name's parts come in the order in which they are ticked. @param {PastedTable} table */
function tableView({ rows, columns, has_headings }) {
  const width = Math.max(0, ...rows.map((cells) => cells.length));
  const indexes = Array.from({ length: width }, (_, index) => index);
  const picked = reading.across ? indexes : columns;
  /** @param {string} label @param {boolean} checked @param {typeof reading} change */
  function tick(label, checked, change) {
    const onchange = () => {
      reading = { columns: reading.across ? [] : columns, has_headings, across: reading.across, ...change };
      showPreview();
    };
    return h("label", { class: "tick" }, h("input", { type: "checkbox", checked, onchange }), label);
  }
  const head = indexes.map((index) => {
    const others = reading.across ? [] : columns.filter((each) => each !== index);
    const change = {
      columns: picked.includes(index) ? others : [...others, index].slice(0, MOST_PARTS),
      across: false,
    };
    return h("th", {}, tick(t("club.column", { n: index + 1 }), picked.includes(index), change));
  });
  const body = rows.map((cells, number) =>
    h(
      "tr",
      { class: has_headings && number === 0 && "headings" },
      indexes.map((index) => h("td", { class: picked.includes(index) && "picked" }, h("bdi", {}, cells[index]))),
    ),
  );
  return [
    width > 1 &&
      h(
        "div",
        { class: "scroller", tabindex: 0, role: "group", "aria-label": t("club.pasted_table") },
        h("table", { class: "pasted" }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
      ),
    rows.length > 1 && tick(t("club.has_headings"), has_headings, { has_headings: !has_headings }),
    width > 1 && tick(t("club.across"), Boolean(reading.across), { across: !reading.across, has_headings: false }),
  ];
}

async function showPreview() {
  const [text, asked] = [names.value, reading];
  /** @returns {Promise<RosterPreview>} */
  const read = (more = {}) => request("POST", `${ADDRESS}/roster/preview`, { text, ...asked, ...more });
  if (!text.trim()) return fill(byId("preview"));
  let table, view;
  try {
    const preview = await read();
    table = preview.table;
    view = table.columns.length ? namesView(preview) : h("p", { class: "notice" }, t("club.pick_columns"));
  } catch (error) {
    view = faultView(error);
    const bare = await read({ columns: [], across: false }).catch(() => null);
    table = bare && { ...bare.table, columns: asked.columns ?? [] };
  }
  if (text !== names.value || asked !== reading) return;
  fill(byId("preview"), h("div", { class: "stack", hidden: !table }, table && tableView(table)), view);
  // The attribute doesn't move a tick that has been pressed.
  for (const box of byId("preview").querySelectorAll("input")) box.checked = box.hasAttribute("checked");
}

names.oninput = () => {
  reading = {};
  // Its button would add names that nobody has looked at.
  byId("preview").querySelector(".primary")?.remove();
  clearTimeout(typingTimer);
  typingTimer = setTimeout(showPreview, TYPING_PAUSE_MS);
};
byId("paste").onsubmit = attempt(async () => {
  show(await request("POST", `${ADDRESS}/roster`, { text: names.value, ...reading }));
  names.value = "";
  fill(byId("preview"));
  toast(t("club.added"));
  scrollTo(0, 0);
});

// Only organisers may read the roster, so it is no topic. Each change to it is a change to the tournament.
follow(`excerpt:${boot.id}`, () => {
  if (refreshTimer) return;
  refreshTimer = setTimeout(() => {
    refreshTimer = 0;
    request("GET", `${ADDRESS}/roster`).then(show, () => {});
  }, REFRESH_PAUSE_MS);
});
show(boot.roster);
