import { h } from "./dom.js";

/** @import { Leaf } from "./dom.js" */

/**
 * A table of figures, whose second column is a name.
 * @param {string} label @param {string[]} headings @param {{ key: string, isMine: boolean, cells: Leaf[] }[]} rows
 */
export function sheet(label, headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((heading) => h(heading ? "th" : "td", {}, heading)),
  );
  const body = rows.map(({ key, isMine, cells }) =>
    h(
      "tr",
      { class: isMine && "mine", "data-key": key },
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  const table = h("table", { class: "sheet" }, h("thead", {}, head), h("tbody", {}, body));
  return h("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label }, table);
}
