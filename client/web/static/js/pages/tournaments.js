import "../site/shell.js";
import { boot } from "../site/boot.js";
import { follow } from "../site/connection.js";
import { t } from "../site/text.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { kindText, statusText } from "../tournament/wording.js";

/** @param {import("../net/wire.d.ts").Summary} event */
function entry(event) {
  const about = [kindText(event), `${t("room.seats", { n: event.entrant_count })} · ${statusText(event)}`];
  const details = h(
    "span",
    { class: "about" },
    about.map((text) => h("span", {}, text)),
  );
  return h("li", {}, h("a", { href: `/tournament/${event.id}` }, h("strong", {}, event.name), details));
}

let events = boot.lists;

/** @param {Partial<typeof events>} changes */
function draw(changes) {
  events = { ...events, ...changes };
  const mine = new Set(events.mine.map(({ id }) => id));
  /** @param {keyof typeof events} kind */
  const listed = (kind) => events[kind].filter(({ id }) => kind === "mine" || !mine.has(id));
  const lists = /** @type {const} */ (["mine", "running", "open", "over"])
    .filter((kind) => listed(kind).length > 0)
    .map((kind) => [h("h2", {}, t(`event.list_${kind}`)), h("ul", { class: "races" }, listed(kind).map(entry))]);
  fill(byId("lists"), lists.length ? lists : h("p", { class: "muted" }, t("event.none_yet")));
}

draw({});
follow("tournaments", ({ open, running, over }) => draw({ open, running, over }));
follow("my_tournaments", ({ mine }) => draw({ mine }));
