/** The buttons for running a club's event, and a moderator's. */

import { keysButton } from "../commentary/keys.js";
import { request } from "../net/api.js";
import { boot } from "../site/boot.js";
import { leaveFor } from "../site/navigation/leaving.js";
import { t } from "../site/text.js";
import { attempt, closeButton, confirmed, showDialog } from "../site/ui/dialogs.js";
import { h, icon } from "../site/ui/dom.js";
import { faultLine, sendShowingFault } from "../site/ui/forms.js";
import { copyText, shareBox } from "../site/ui/sharing.js";
import { calendarButton } from "./calendar.js";
import { resultsText } from "./chat.js";
import { showTeam } from "./team.js";
import { showWebhook } from "./webhook.js";
import { kindText } from "./wording.js";

/** @import { Scene } from "./scene.js" */

/** @param {string} key @param {() => unknown} act @param {string} picture */
const button = (key, act, picture) =>
  h("button", { "data-key": key, onclick: attempt(async () => act()) }, icon(picture), t(key));

/** @param {Scene} scene */
export function clubTools(scene) {
  const { event, isOrganiser, send } = scene;
  /** @param {string} key @param {string} page @param {string} picture */
  const link = (key, page, picture) =>
    h("a", { class: "button", href: `/tournament/${event.id}/${page}` }, icon(picture), t(key));
  const placed = event.standings.filter(({ is_absent, is_removed }) => !is_absent && !is_removed);
  const results = () =>
    resultsText(`${event.name}\n${kindText(event)}`, placed, event.players, !event.traits.is_bracket);
  const runAgain = async () =>
    leaveFor(`/tournament/${(await request("POST", `/api/tournaments/${event.id}/copy`)).id}`);
  const moderate = async () =>
    (await confirmed(t("event.cancel"), t("club.moderator_cancel_means"), t("event.cancel"))) && send("cancel");
  return [
    event.status === "over" &&
      !event.cancelled &&
      placed.length > 0 &&
      button("club.copy_results", () => copyText(results()), "copy"),
    (event.window_s ? event.status !== "over" : event.status === "open" && event.starts_at && !event.previous) &&
      calendarButton(`/api/tournaments/${event.id}`),
    ...(isOrganiser
      ? [
          link("club.edit", "edit", "pencil"),
          !event.previous && (event.status !== "over" || event.needs_code) && link("club.roster", "roster", "list"),
          button("club.announce", () => askForAnnouncement(scene), "loud"),
          button("webhook.title", () => showWebhook(event.id), "bolt"),
          button("club.organisers", () => showTeam(scene), "friend"),
          event.spectate === "commentated" &&
            keysButton(`/api/tournaments/${event.id}`, [
              [t("commentary.link"), `/tournament/${event.id}`],
              ...screensOf(event),
            ]),
          button("screen.screens", () => showScreens(scene), "signal"),
          event.status === "over" && button("club.run_again", runAgain, "restart"),
        ]
      : boot.is_moderator
        ? [link("moderation.rename", "edit", "pencil"), !event.cancelled && button("event.cancel", moderate, "cross")]
        : []),
  ];
}

/** @param {Scene["event"]} event @returns {import("../commentary/keys.js").Pages} */
const screensOf = ({ id }) => [
  [t("watch.overlay"), `/tournament/${id}/overlay`],
  [t("screen.projector"), `/tournament/${id}/projector`],
];

/** @param {Scene} scene */
const showScreens = ({ event }) =>
  showDialog(
    t("screen.screens"),
    h("p", { class: "muted" }, t("screen.screens_mean")),
    screensOf(event).map(([label, page]) =>
      h("div", {}, h("a", { href: page, target: "_blank" }, label), shareBox(page, label)),
    ),
    event.spectate === "commentated" && h("p", { class: "notice" }, t("screen.need_a_key")),
    closeButton(),
  );

/** @param {Scene} scene */
function askForAnnouncement({ send }) {
  const fault = faultLine();
  const field = h("textarea", { rows: 4, maxlength: 1000, required: true });
  const close = () => field.closest("dialog")?.close();
  const submit = attempt(async () => {
    if (field.reportValidity())
      await sendShowingFault(fault, () => send("announcements", { text: field.value }).then(close));
  });
  showDialog(
    t("club.announce"),
    h("label", {}, t("club.announce_means"), field),
    fault,
    h(
      "div",
      { class: "row end" },
      h("button", { type: "button", onclick: close }, t("site.cancel")),
      h("button", { class: "primary", onclick: submit }, t("club.send")),
    ),
  );
}
