/** What a race's page says of a duel, or of any race whose players race at different times. */

import { kindOf } from "../../net/kinds.js";
import { follow } from "../../site/connection.js";
import { t } from "../../site/text.js";
import { h } from "../../site/ui/dom.js";
import { shortened } from "../names.js";

/** @import { Race } from "../../net/wire.d.ts" */

/** Whom the racer is up against; null unless they race apart. @param {Race} race */
export function duelTerms(race) {
  const [{ seats, started_at }, { apart }] = [race, kindOf(race)];
  if (!apart) return null;
  if (seats.length === 1) return t((started_at && apart.dealt) || apart.alone);
  return started_at ? t("duel.against", { name: shortened(seats[1].player.name) }) : t("duel.against_someone");
}

/** Whether it is a waiting run whose figures are kept from this reader. @param {Race} race */
export const isHiddenRun = (race) => kindOf(race).apart && race.status === "over" && !race.seats[0].place;

/** For the result of one's own run. @param {Race} race */
export const runNotice = ({ seed }) =>
  h(
    "p",
    { class: "notice" },
    t(seed === null ? "duel.waits" : "duel.waited"),
    " ",
    h("a", { href: "/duels" }, t("duel.yours")),
  );

/** Waits for a run to be answered or to expire. @param {Race} race @param {(race: Race) => void} opened */
export function followRun(race, opened) {
  const stop = follow(`race:${race.id}`, (/** @type {Race} */ now) => {
    if (!now.seed) return;
    stop();
    opened(now);
  });
}
