import { forgetKey, keyTo } from "../commentary/holding.js";
import { roomKeysButton } from "../commentary/keys.js";
import { boot } from "../site/boot.js";
import { me } from "../site/player.js";
import { durationText, explain, t } from "../site/text.js";
import { byId, fill, h, icon } from "../site/ui/dom.js";
import { announce } from "../site/ui/speech.js";
import { delayMsOf, Showing, showsCards } from "./showing.js";

/** @import { Race } from "../net/wire.d.ts" */

/** @param {string} text */
const wordsOf = (text) => text.split(/\d/)[0];

/** Follow a race on the watch page or its overlay, to its end. @param {Race} race @param {(race: Race, chosen: number) => void} ended */
export function watchLive(race, ended, warning = "") {
  const delayed = delayMsOf(race) ? t("watch.is_delayed", { delay: durationText(race.delay_s) }) : "";
  const terms = showsCards(race) ? delayed : t("watch.is_sealed");
  const key = keyTo(race);
  const href = `/overlay/${race.id}${key === null ? "" : `#${new URLSearchParams({ key })}`}`;
  const managesKeys = race.spectate === "commentated" && race.host !== null && race.host === me?.id;
  const showing = new Showing(race, byId("stage"), {
    shown({ clock, news, hasStarted }) {
      fill(byId("watch-clock"), clock);
      // Seconds that count down are no news.
      if (wordsOf(news) !== wordsOf(byId("news").textContent ?? "")) announce(news);
      fill(byId("news"), news || null);
      const overlay = h("a", { href }, t("watch.overlay"));
      fill(
        byId("caption"),
        `${warning} ${hasStarted ? terms : t("watch.not_started")}`.trim(),
        overlay,
        managesKeys && roomKeysButton(race.id),
      );
    },
    ended(final) {
      fill(byId("audience"));
      fill(byId("caption"));
      ended(final, showing.chosen);
    },
    counted: (n) => fill(byId("audience"), icon("eye"), t("watch.watching", { n })),
    connected: (isConnected) => byId("reconnecting").toggleAttribute("hidden", isConnected),
    refused(code) {
      showing.close();
      for (const id of ["stage", "watch-clock", "audience", "news"]) fill(byId(id));
      fill(byId("caption"), explain(code ?? "offline"));
      // An overlay doesn't go on as the public, since it would jump ahead of its stream's delay.
      if (code !== "wrong_key" || key === null || boot.overlay) return;
      forgetKey(race.tournament);
      watchLive(race, ended, explain(code));
    },
  });
}
