/** The player's own duels. */

import "../site/shell.js";
import { seekRival } from "../race/room/queue.js";
import { boot } from "../site/boot.js";
import { follow } from "../site/connection.js";
import { endingText } from "../site/inbox/duels.js";
import { dateText, t } from "../site/text.js";
import { attempt } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";

/** @import { Duel } from "../net/wire.d.ts" */

/** @param {Duel} duel */
function entry(duel) {
  const { race, result, status, variant, rated, asked_at, expires_at, playing } = duel;
  const game = t(`variant.${variant}`) + (rated ? ` · ${t("account.rated")}` : "");
  const about = [game, dateText(asked_at)].map((text) => h("span", {}, text));
  const waiting =
    playing || !expires_at ? t("duel_list.playing") : t("duel_list.waiting", { until: dateText(expires_at) });
  return h(
    "li",
    {},
    h(
      "a",
      { href: `/race/${result ?? race}` },
      h("span", { class: "about" }, about),
      h("span", {}, status === "waiting" ? waiting : endingText(duel)),
    ),
  );
}

/** @param {Duel[]} duels */
const show = (duels) =>
  fill(byId("duels"), duels.length ? h("ul", { class: "races" }, duels.map(entry)) : h("p", {}, t("duel_list.empty")));

show(boot.duels);
follow("my_duels", ({ duels }) => show(duels));
byId("race").onclick = attempt(() => seekRival(byId("race").dataset.variant ?? ""));
