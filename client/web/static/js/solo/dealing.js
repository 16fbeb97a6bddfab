/** Choosing a deal, from the game's own list or as the player asks. */

import { dealNumber } from "../engine/deal.js";
import { VARIANTS } from "../engine/variants.js";
import { request } from "../net/api.js";
import { seedIn } from "../race/room/seed_field.js";
import { t } from "../site/text.js";
import { attempt } from "../site/ui/dialogs.js";
import { byId, fill } from "../site/ui/dom.js";
import { sendShowingFault } from "../site/ui/forms.js";
import { randomText, SoloGame } from "./game.js";
import { keep, recall } from "./saved.js";
import { SEEDS } from "./seeds.js";

/** @import { SavedGame } from "./saved.js" */

const LONGEST_SEED = 64;

/** The one spelling that the server gives it too, or null if it can be no seed. @param {string | null} typed */
export function cleanSeed(typed) {
  const seed = (typed ?? "").trim().toLowerCase().normalize();
  return seed && [...seed].length <= LONGEST_SEED && !/[\p{Cc}\p{Cs}]/u.test(seed) ? seed : null;
}

/** @param {string} variant @param {string} seed @param {string} kind */
const gameOn = (variant, seed, kind) => /** @type {SoloGame} */ (SoloGame.dealt(variant, seed, kind));

/** A list is gone through from a random place, so no deal comes again before all the others. @param {string} variant */
export function nextDeal(variant, kind = recall("kind") ?? "fair") {
  const numbers = SEEDS[variant]?.[kind];
  if (!numbers) return gameOn(variant, randomText(), "any");
  const name = `place:${variant}:${kind}`;
  const place = ((recall(name) ?? Math.floor(Math.random() * numbers.length)) + 1) % numbers.length;
  keep(name, place);
  return gameOn(variant, `solo-${numbers[place]}`, kind);
}

/** @param {string} variant @param {SavedGame} saved */
export function describeDeal(variant, { kind, seed }) {
  const number = dealNumber(VARIANTS[variant], seed);
  if (kind === "position") return t("solo.from_position");
  if (number) return t("deal.numbered", { number });
  if (kind === "fair") return t("deal.is_fair");
  if (kind === "daily") return t("solo.is_daily");
  if (kind === "seed") return t("deal.chosen");
  return kind === "any" ? t("deal.unproved") : t("deal.proved", { grade: t(`deal.${kind}`).toLowerCase() });
}

/** Returns the way to open the dialog. @param {string} variant @param {(game: SoloGame) => void} begin */
export function dealByForm(variant, begin) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("dealing"));
  const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));
  const [kind, seedField, day] = ["kind", "seed", "day"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));
  const showFields = () => {
    fill(byId("dealing-fault"));
    for (const field of [seedField, day]) {
      field.disabled = kind.value !== field.dataset.kind;
      field.closest("label")?.toggleAttribute("hidden", field.disabled);
    }
  };
  const seedTyped = () => {
    const seed = cleanSeed(seedIn(seedField, VARIANTS[variant]));
    if (!seed && !seedField.validity.customError) seedField.setCustomValidity(t("error.bad_seed"));
    return seed;
  };
  const pastDaily = async () => {
    const daily = await request("GET", `/api/daily/${variant}?day=${day.value}`).catch((error) => {
      if (error.code !== "not_found" && error.code !== "malformed") throw error;
    });
    if (!daily?.seed) fill(byId("dealing-fault"), t("solo.no_daily"));
    return daily?.seed;
  };
  const deal = async () => {
    const isChosen = kind.value === "seed" || kind.value === "daily";
    const seed = isChosen && (kind.value === "seed" ? seedTyped() : await pastDaily());
    if ((isChosen && !seed) || !dialog.open) return;
    if (!isChosen) keep("kind", kind.value);
    dialog.close();
    begin(seed ? gameOn(variant, seed, kind.value) : nextDeal(variant, kind.value));
  };
  kind.onchange = showFields;
  seedField.oninput = seedTyped;
  form.onsubmit = attempt(() => sendShowingFault(byId("dealing-fault"), deal));
  return (/** @type {SoloGame} */ left) => {
    kind.value = recall("kind") ?? "fair";
    showFields();
    byId("leaving").hidden = !left.isPlaying || !left.counts;
    fill(byId("own-seed"), left.saved.seed);
    dialog.showModal();
  };
}
