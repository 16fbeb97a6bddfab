/** The tournaments in which a player was among the first three. */

import { dateText, t } from "../site/text.js";
import { h } from "../site/ui/dom.js";

/** @param {import("../net/wire.d.ts").Podium[]} podiums */
export const podiumsView = (podiums) =>
  podiums.length > 0 && [
    h("h2", {}, t("club.podiums")),
    h(
      "ul",
      { class: "races" },
      podiums.map(({ tournament, name, place, at }) =>
        h(
          "li",
          {},
          h(
            "a",
            { href: `/tournament/${tournament}` },
            h("strong", {}, name),
            h("span", { class: "about" }, h("span", {}, t(`club.place_${place}`)), h("span", {}, dateText(at))),
          ),
        ),
      ),
    ),
  ];
