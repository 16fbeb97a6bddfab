import { request } from "../net/api.js";
import { ensurePlayer } from "../site/player.js";
import { t } from "../site/text.js";
import { toast } from "../site/ui/dialogs.js";
import { h } from "../site/ui/dom.js";
import { askFor } from "../site/ui/forms.js";

/** For a player's play in a race, or with no race, their name. @param {string} player @param {string | null} race */
export function reportButton(player, race) {
  const title = t(race ? "moderation.report_race" : "moderation.report_name");
  const send = async (/** @type {string} */ note) => {
    await ensurePlayer();
    await request("POST", "/api/reports", { player, race, note });
    setTimeout(toast, 0, t("moderation.reported"));
  };
  const onclick = () => askFor(title, t("moderation.note"), { maxlength: 500 }, t("moderation.report"), send);
  return h("button", { class: race && "plain", onclick }, race ? t("moderation.report") : title);
}
