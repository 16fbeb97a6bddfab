/** Lag credit, in words. */

import { spanText, t } from "../../site/text.js";
import { closeButton, showDialog } from "../../site/ui/dialogs.js";
import { h } from "../../site/ui/dom.js";

/** @import { OwnSeat } from "../table/seat.js" */

/** @param {OwnSeat} own */
export const roundTripText = ({ roundTripMs }) =>
  roundTripMs === null ? "…" : t("credit.ms", { n: Math.max(Math.round(roundTripMs), 1) });

/** @param {OwnSeat} own */
export const showCredit = (own) =>
  showDialog(
    t("credit.title"),
    h("p", {}, t("credit.yours", { trip: roundTripText(own), credit: spanText(own.seat.credit_ms) })),
    h("p", {}, t("credit.explained")),
    h("p", { class: "muted" }, t("credit.limit")),
    closeButton(),
  );

export const creditExplained = () =>
  h("details", { class: "muted" }, h("summary", {}, t("credit.what")), h("p", {}, t("credit.explained")));
