import { typedNumber } from "../../engine/deal.js";
import { language, t } from "../../site/text.js";

/** @import { Variant } from "../../engine/variants.js" */

/**
 * The seed that a field asks for. Where deals are numbered, a number in any usual spelling means that deal, and one
 * that no deal has makes the field invalid.
 * @param {HTMLInputElement} field @param {Variant} variant
 */
export function seedIn(field, { numberedDeals: deals }) {
  const typed = field.value.trim();
  const number = deals && typedNumber(typed, deals.prefix);
  const isKnown = !deals || number === null || (number >= 1 && number <= deals.last);
  field.setCustomValidity(isKnown ? "" : t("home.no_such_deal", { last: deals.last.toLocaleString(language) }));
  return deals && number ? deals.prefix + number : typed || null;
}
