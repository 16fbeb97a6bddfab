/** Who came where, and why. */

import { VARIANTS } from "../../engine/variants.js";
import { reportButton } from "../../ladder/reporting.js";
import { kindOf } from "../../net/kinds.js";
import { byPlace, doneAt, isSeatOf } from "../../net/protocol.js";
import { me } from "../../site/player.js";
import { exactTimeText, scoreText, spanText, t } from "../../site/text.js";
import { h } from "../../site/ui/dom.js";
import { linkedName, seatColour, shortened } from "../names.js";

/** @import { PlacedSeat } from "../../net/protocol.js" */
/** @import { Race, Seat } from "../../net/wire.d.ts" */

/** The protocol calls a seat unfinished even if it has won, as when its rivals resign. @param {Seat} seat @param {Seat[]} seats */
export function statusText(seat, seats) {
  const hasWon = seats.length > 1 && seats.every((each) => (each === seat) === (each.place === 1));
  return t(seat.status === "unfinished" && hasWon ? "status.won" : `status.${seat.status}`);
}

/** First place alone, or with no rival a cleared table. @param {Race} race @param {Seat | undefined} own */
export const isWin = ({ seats }, own) =>
  seats.length > 1 ? seats.every((each) => (each === own) === (each.place === 1)) : own?.status === "cleared";

/** @param {Race} race @param {Seat | undefined} own @param {string | null} [place] What to say in place of who won. */
export function headline(race, own, place) {
  const isCutShort = (/** @type {Seat} */ seat) =>
    seat.status === "unfinished" && doneAt(seat) >= race.time_limit_s * 1000;
  // A bot or a ghost plays on to the limit in an instant, once the people are done.
  const ranOut =
    own?.status !== "cleared" && race.seats.some((seat) => isCutShort(seat) && !seat.player.level && !seat.ghost);
  if (ranOut && race.seats.length === 1 && !place) return t("result.time_up");
  const text = place ?? outcome(race, own);
  return ranOut ? t("result.time_up_and", { headline: text }) : text;
}

/** @param {Race} race @param {Seat | undefined} own */
function outcome(race, own) {
  const [first, second] = byPlace(race);
  if (!second) return t(first.status === "cleared" ? "result.cleared" : "result.game_over");
  if (second.place === 1 && (!own || own.place === 1)) return t("result.tie");
  if (own?.place === 1) return t("result.you_won");
  return second.place === 1
    ? t("result.tie_above")
    : t(first.ghost ? "watch.ghost_wins" : "result.winner", { name: shortened(first.player.name) });
}

/** @param {Race} race */
export function reason(race) {
  const [first, second] = byPlace(race);
  const digits = digitsFor(race);
  const time = exactTimeText(first.time_ms, digits);
  if (!second) {
    return first.status === "cleared"
      ? t("result.why_solo", { time })
      : t("result.why_cards", { n: first.peak, all: VARIANTS[race.variant].cards });
  }
  if (first.status === "resigned") return t("result.why_all_resigned");
  if (second.place === 1) return t("result.why_tie");
  if (second.status === "cleared") return whyFaster(first, second, digits);
  if (first.status === "cleared") return t("result.why_cleared", { time });
  if (second.status === "resigned") {
    if (race.seats.length === 2 && isSeatOf(race, second, me?.id)) return t("result.why_you_resigned");
    return race.seats.length > 2
      ? t("result.why_resigned")
      : t("result.why_one_resigned", { name: shortened(second.player.name) });
  }
  return first.peak > second.peak
    ? t("result.why_more", { n: first.peak, other: second.peak })
    : t("result.why_sooner", { n: first.peak });
}

/** @param {PlacedSeat} first @param {PlacedSeat} second @param {number} digits */
function whyFaster(first, second, digits) {
  const unitMs = 10 ** (3 - digits);
  // From the times as they are shown, so that the sum comes out.
  const marginMs = (Math.floor(second.time_ms / unitMs) - Math.floor(first.time_ms / unitMs)) * unitMs;
  const [time, other] = [first, second].map(({ time_ms }) => exactTimeText(time_ms, digits));
  return t("result.why_faster", { time, other, margin: spanText(marginMs, digits) });
}

/** Why the seat that was seen to clear first didn't win; null if it did. @param {Race} race */
export function howCreditDecided(race) {
  const [first, second] = byPlace(race);
  if (second?.place !== 2 || second.status !== "cleared") return null;
  const moreCreditMs = first.credit_ms - second.credit_ms;
  const earlierMs = doneAt(first) - doneAt(second);
  if (earlierMs <= 0) return null;
  const digits = Math.max(digitsFor(race), digitsToShow(earlierMs));
  return t("result.by_credit", {
    winner: shortened(first.player.name),
    loser: shortened(second.player.name),
    earlier: spanText(earlierMs, digits),
    more: spanText(moreCreditMs, digits),
  });
}

/** Enough decimals to show by how much a time decided a place. @param {Race} race */
function digitsFor(race) {
  const seats = byPlace(race).filter(({ peak, status }) => peak && status !== "resigned");
  const gaps = seats
    .slice(1)
    .map((seat, n) => (seat.peak === seats[n].peak ? seat.time_ms - seats[n].time_ms : Infinity));
  return digitsToShow(Math.min(...gaps));
}

/** @param {number} gapMs */
const digitsToShow = (gapMs) => (gapMs < 10 ? 3 : gapMs < 1000 ? 2 : 1);

/** @param {Race} race */
export function whyAborted(race) {
  const [{ absent, started_at, tournament, heat, seats }, { apart, isRoom }] = [race, kindOf(race)];
  if (apart) return t(started_at ? apart.void : apart.undealt);
  if (heat && absent.length) return t("heat.missed");
  if (tournament && absent.length && !started_at && me && seats.some(({ player }) => player.id === me?.id)) {
    return t(absent.includes(me.id) ? "event.lost_by_forfeit" : "event.won_by_forfeit");
  }
  if (!isRoom && absent.length) {
    const key = started_at ? "account.no_first_move" : "room.no_show";
    if (me && absent.includes(me.id)) return t(`${key}_own`);
    const missing = absent.length === 1 && seats.find(({ player }) => player.id === absent[0]);
    return missing ? t(`${key}_by`, { name: shortened(missing.player.name) }) : t(key);
  }
  if (!started_at) return t("error.aborted");
  // A tournament also calls off a race that a correction or a withdrawal has made needless.
  return t(tournament ? "result.event_aborted" : "result.our_fault");
}

/** @param {Race} race */
const creditDigits = (race) => Math.max(digitsFor(race), 2);

/** Credit that would read as zero is left out. @param {Race} race @param {Seat} seat */
const showsCredit = (race, { credit_ms, player }) =>
  !player.level && credit_ms / 1000 >= 0.5 / 10 ** creditDigits(race);

/** @param {Race} race */
export const hasCredit = (race) => race.seats.some((seat) => showsCredit(race, seat));

/** @param {Race} race */
export function standings(race) {
  const digits = digitsFor(race);
  const rows = byPlace(race).map((seat) => {
    const figures = {
      cards: seat.peak,
      time: seat.peak ? exactTimeText(seat.time_ms, digits) : "–",
      moves: seat.moves,
      score: scoreText(seat.score),
      hints: seat.hints,
      undos: seat.undos,
    };
    return h(
      "li",
      { style: seatColour(race.seats.indexOf(seat)) },
      race.seats.length > 1 && h("span", { class: `place place-${seat.place}` }, seat.place),
      h(
        "div",
        { class: "who" },
        linkedName(seat.player, seat.ghost && !isSeatOf(race, seat, me?.id)),
        h(
          "div",
          { class: "row" },
          h(
            "span",
            { class: "muted" },
            statusText(seat, race.seats),
            showsCredit(race, seat) && ` · ${creditText(seat, creditDigits(race))}`,
          ),
          ratingChange(seat),
          isReportable(race, seat) && reportButton(seat.player.id, race.id),
        ),
      ),
      h(
        "dl",
        {},
        Object.entries(figures).map(([name, value]) =>
          h("div", {}, h("dt", {}, t(`figure.${name}`)), h("dd", {}, value)),
        ),
      ),
    );
  });
  return h("ul", { class: "standings" }, rows);
}

/** @param {Seat} seat @param {number} digits */
const creditText = ({ credit_ms }, digits) => t("credit.of_seat", { credit: spanText(credit_ms, digits) });

/** @param {Race} race @param {Seat} seat */
const isReportable = (race, seat) =>
  seat.player.id !== me?.id && !seat.player.level && isSeatOf(race, seat, seat.player.id);

/** @param {Seat} seat */
export function ratingChange({ rating, rating_change: change }) {
  if (rating === null || change === null) return null;
  const sign = change < 0 ? "−" : "+";
  return h(
    "span",
    { class: `change ${change < 0 ? "bad" : "good"}`, title: t("ladder.rating") },
    `${rating} (${sign}${Math.abs(change)})`,
  );
}
