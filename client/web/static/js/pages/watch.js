/** A race while it runs and its replay afterwards; or a replay from a file. */

import "../site/shell.js";
import { Refused, request } from "../net/api.js";
import { headline, reason, standings } from "../race/standings.js";
import { boot } from "../site/boot.js";
import { byId, fill, h } from "../site/dom.js";
import { explain, t } from "../site/text.js";
import { BadFile, openReplay } from "../watch/file.js";
import { LiveRace } from "../watch/live.js";
import { ReplayView } from "../watch/replaying.js";
import { showWinningLine } from "../watch/winning.js";

/** @import { Race } from "../net/protocol.js" */

const RETRY_MS = 2000;

/** @param {Race} race @param {boolean} wasWatched */
async function showReplay(race, wasWatched) {
  let replay;
  try {
    replay = await request("GET", `/api/races/${race.id}/replay`);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (error.code === "no_replay") return showNoReplay(race);
    fill(byId("caption"), explain(error.code));
    setTimeout(showReplay, RETRY_MS, race, wasWatched);
    return;
  }
  const asked = new URLSearchParams(location.search);
  if (asked.has("line") && (await showWinningLine(replay, Number(asked.get("line"))))) return;
  const { playback, stage } = new ReplayView(replay, race);
  history.replaceState(null, "", `/replay/${race.id}${location.search}`);
  const unseenMs = wasWatched && race.spectate === "open" ? race.delay_s * 1000 : 0;
  fill(byId("caption"), wasWatched && !unseenMs && `${headline(race, undefined)} · ${reason(race)}`);
  const seat = Number(asked.get("seat") ?? race.seats.findIndex(({ player }) => player.id === asked.get("player")));
  if (race.seats[seat]) stage.choose(seat);
  // A delayed spectator has yet to see the finish, and plays on from where the delay had reached.
  if (wasWatched) playback.seek(playback.lengthMs - unseenMs);
  else playback.seek(Math.round(Number(asked.get("t")) * 1000) || 0);
  playback.play(wasWatched ? unseenMs > 0 : !asked.has("t"));
}

/** @param {Race} race */
function showNoReplay(race) {
  const isDaily = race.origin === "daily";
  const board = `/daily/${race.variant}?day=${race.started_at?.slice(0, 10)}`;
  byId("theatre").hidden = true;
  byId("theatre").before(
    h(
      "section",
      { class: "page panel stack" },
      h("h1", {}, t(`variant.${race.variant}`)),
      h("p", { class: "notice" }, isDaily ? t("deal.sealed") : explain("no_replay")),
      standings(race),
      h(
        "div",
        { class: "row" },
        isDaily && h("a", { class: "button primary", href: board }, t("deal.board")),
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
    byId("opener").hidden = true;
    byId("theatre").hidden = false;
    fill(byId("caption"), t("file.verified"));
    new ReplayView(replay, null).playback.play(true);
  } catch (error) {
    fill(byId("file-fault"), error instanceof BadFile ? error.message : t("file.not_text"));
  }
}

if (boot.race) {
  byId("theatre").hidden = false;
  if (boot.race.status === "over" && !boot.overlay) showReplay(boot.race, false);
  else new LiveRace(boot.race, (race) => race.status === "over" && !boot.overlay && showReplay(race, true));
} else {
  const picker = /** @type {HTMLInputElement} */ (byId("file"));
  // Emptied, so that the same file can be chosen again once it is put right.
  picker.onchange = () => showFile(picker.files?.[0]).then(() => Object.assign(picker, { value: "" }));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    showFile(event.dataTransfer?.files[0]);
  });
}
