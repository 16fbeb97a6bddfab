/** A race while it runs and its replay afterwards; or a replay from a file. */

import "../site/shell.js";
import { keyTo } from "../commentary/holding.js";
import { Refused, request } from "../net/api.js";
import { kindOf } from "../net/kinds.js";
import { isSeatOf } from "../net/protocol.js";
import { isHiddenRun } from "../race/kinds/duel.js";
import { standings } from "../race/result/standings.js";
import { ownSeatIn } from "../race/review/review.js";
import { boot } from "../site/boot.js";
import { me } from "../site/player.js";
import { explain, t } from "../site/text.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { BadFile, openReplay } from "../watch/file.js";
import { watchLive } from "../watch/live.js";
import { ReplayView } from "../watch/replaying.js";
import { outcome } from "../watch/showing.js";
import { showWinningLine } from "../watch/winning.js";

/** @import { Race, Replay } from "../net/wire.d.ts" */

const RETRY_MS = 2000;

/** @param {Race} race @param {number} chosen */
function showEnd(race, chosen) {
  if (race.status === "over" && !boot.overlay) showReplay(race, chosen);
}

/** The seat that the link asks for, or else the reader's own; -1 for neither. @param {Race} race @param {URLSearchParams} asked */
function seatToShow(race, asked) {
  const wanted = asked.get("player") ?? me?.id;
  return Number(asked.get("seat") ?? race.seats.findIndex((seat) => isSeatOf(race, seat, wanted)));
}

/** @param {Race} race @param {number | null} watchedSeat The one that was chosen, if the race was watched to its end. */
async function showReplay(race, watchedSeat) {
  const wasWatched = watchedSeat !== null;
  let replay;
  try {
    replay = await request("GET", `/api/races/${race.id}/replay`);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (error.code === "no_replay") return showNoReplay(race);
    fill(byId("caption"), explain(error.code));
    setTimeout(showReplay, RETRY_MS, race, watchedSeat);
    return;
  }
  const asked = new URLSearchParams(location.search);
  if (asked.has("line") && (await showWinningLine(replay, Number(asked.get("line"))))) return;
  const view = new ReplayView(replay, race);
  const { playback, stage } = view;
  const reviewing = view.offerReview();
  history.replaceState(null, "", `/replay/${race.id}${location.search}`);
  fill(byId("news"));
  fill(byId("caption"), wasWatched && outcome(race));
  // The first seat is chosen unasked, so only another counts as the spectator's pick.
  const seat = watchedSeat || seatToShow(race, asked);
  if (race.seats[seat]) stage.choose(seat);
  playback.seek(wasWatched ? playback.lengthMs : Math.round(Number(asked.get("t")) * 1000) || 0);
  playback.play(!wasWatched && !asked.has("t"));
  if (!wasWatched && asked.has("move")) reviewing.showMoment(stage.chosen, Math.trunc(Number(asked.get("move"))) || 0);
}

/** @param {Race} race */
function showNoReplay(race) {
  const { isDaily, sealed } = kindOf(race);
  const sealedBy = sealed ?? (race.heat?.is_sealed && "heat.sealed");
  const board = `/daily/${race.variant}?day=${race.started_at?.slice(0, 10)}`;
  byId("theatre").hidden = true;
  byId("theatre").before(
    h(
      "section",
      { class: "page panel stack" },
      h("h1", {}, t(`variant.${race.variant}`)),
      h("p", { class: "notice" }, sealedBy ? t(sealedBy) : explain("no_replay")),
      !isHiddenRun(race) && standings(race),
      h(
        "div",
        { class: "row" },
        isDaily && h("a", { class: "button primary", href: board }, t("deal.board")),
        race.tournament && h("a", { class: "button primary", href: `/tournament/${race.tournament}` }, t("event.back")),
        h("a", { class: "button", href: "/" }, t("site.home")),
      ),
    ),
  );
}

/** @param {File | undefined} file */
async function showFile(file) {
  if (!file || byId("opener").hidden) return;
  try {
    const replay = await openReplay(file);
    keep(replay);
    showOpened(replay).playback.play(true);
  } catch (error) {
    fill(byId("file-fault"), error instanceof BadFile ? error.message : t("file.not_text"));
  }
}

/** In the tab's history, so that a reload or the way back from the solo game finds it. @param {Replay} replay */
function keep(replay) {
  try {
    history.replaceState({ replay }, "", "/replay?opened");
  } catch {
    // A browser may refuse so large a state, and the file must then be chosen again.
  }
}

/** @param {Replay} replay */
function showOpened(replay) {
  byId("opener").hidden = true;
  byId("theatre").hidden = false;
  fill(byId("caption"), t("file.verified"));
  const view = new ReplayView(replay, null);
  const own = ownSeatIn(replay);
  if (own >= 0) view.stage.choose(own);
  view.offerReview();
  return view;
}

if (boot.race) {
  byId("theatre").hidden = false;
  const isHeld = keyTo(boot.race) === null ? boot.is_held : boot.is_held_for_key;
  // A race that was called off after its deal has a replay too, for whoever asks for that.
  const wasCutShort = boot.race.status === "aborted" && boot.race.seed && location.pathname.startsWith("/replay/");
  if ((boot.race.status === "over" || wasCutShort) && !boot.overlay && !isHeld) showReplay(boot.race, null);
  else watchLive(boot.race, showEnd);
} else if (history.state?.replay) {
  showOpened(history.state.replay).playback.seek(0);
} else {
  const picker = /** @type {HTMLInputElement} */ (byId("file"));
  // The input is emptied, so that the same file can be chosen again once it is put right.
  picker.onchange = () => showFile(picker.files?.[0]).then(() => Object.assign(picker, { value: "" }));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    showFile(event.dataTransfer?.files[0]);
  });
}
