import { t } from "../site/text.js";
import { closeButton, showDialog } from "../site/ui/dialogs.js";
import { h, icon } from "../site/ui/dom.js";
import { copyBox } from "../site/ui/sharing.js";

/** @param {string} api The path of an event or a series in the API. */
export function calendarButton(api) {
  const path = `${api}/calendar.ics`;
  const onclick = () =>
    showDialog(
      t("calendar.add"),
      h("p", { class: "muted" }, t("calendar.means")),
      copyBox(location.origin + path, t("calendar.address")),
      h(
        "div",
        { class: "row" },
        h("a", { class: "button primary", href: `webcal://${location.host}${path}` }, t("calendar.follow")),
        h("a", { class: "button", href: path, download: true }, icon("download"), t("calendar.download")),
      ),
      closeButton(),
    );
  return h("button", { "data-key": "calendar.add", onclick }, icon("download"), t("calendar.add"));
}
