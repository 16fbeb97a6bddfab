/** Keeping a seated player's attention: the screen stays on, and a hidden tab tells of a guest and of the start. */

import { isFinal } from "../../net/protocol.js";
import { keepAwake } from "../../site/device/awake.js";
import { notify } from "../../site/device/notifications.js";
import { me } from "../../site/player.js";
import { t } from "../../site/text.js";

/** @import { Race } from "../../net/wire.d.ts" */

let hasCountedDown = false;
let hadCompany = false;

/** @param {Race} race @param {boolean} isSeated */
export function holdAttention(race, isSeated) {
  keepAwake("race", isSeated && !isFinal(race));
  const guest = race.seats.find(({ player, ghost }) => player.id !== race.host && !player.level && !ghost);
  if (isSeated && guest && !hadCompany && race.status === "waiting" && race.host === me?.id) {
    notify(t("games.waiting_for_you", { names: guest.player.name }), t(`variant.${race.variant}`), `/race/${race.id}`);
  }
  hadCompany = Boolean(guest);
  if (!isSeated || race.status !== "countdown" || hasCountedDown) return;
  hasCountedDown = true;
  notify(t("site.race_starts"), t(`variant.${race.variant}`), `/race/${race.id}`);
}
