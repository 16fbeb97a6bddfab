/** What follows a league's run or result: the rival's run, the result, and the match's next deal. */

import { isSeatOf } from "../../net/protocol.js";
import { follow } from "../../site/connection.js";
import { playButton } from "../../site/open_matches.js";
import { me } from "../../site/player.js";
import { t } from "../../site/text.js";
import { h } from "../../site/ui/dom.js";
import { headline, reason } from "../result/standings.js";

/** @import { OpenMatch, OpenMatches, Race } from "../../net/wire.d.ts" */

export class LeagueRace {
  /** The race's match, while the player has more of it to play. @type {OpenMatch | undefined} */
  #toPlay;
  /** The race that places this run, once it is over. @type {Race | null} */
  #result = null;
  #isResultFollowed = false;
  #changed;

  /** @param {Race} race @param {() => void} changed */
  constructor({ id, tournament, billing }, changed) {
    this.#changed = changed;
    follow("my_matches", (/** @type {OpenMatches} */ { matches }) => {
      const open = matches.find((each) => each.tournament === tournament && each.match === billing?.match);
      // The league may not yet have heard that this run is over.
      this.#toPlay = open?.deal && !open.paused && open.race !== id ? open : undefined;
      changed();
    });
  }

  /** For a run. @param {Race} race */
  notice({ seats, seed, billing }) {
    if (seats.length > 1) return null;
    if (billing?.result && !this.#isResultFollowed) this.#followResult(billing.result);
    const result = this.#result;
    const own = result?.seats.find((seat) => isSeatOf(result, seat, me?.id));
    const waiting = t(seed === null ? "league.waits" : billing?.result ? "league.placed" : "league.waited");
    return h(
      "p",
      { class: "notice" },
      result ? [h("strong", {}, headline(result, own)), h("br"), reason(result)] : waiting,
    );
  }

  /** @param {Race} race */
  buttons({ tournament }) {
    const link = (/** @type {string} */ href, /** @type {string} */ key, /** @type {unknown} */ isFirst) =>
      h("a", { class: `button large ${isFirst ? "primary" : ""}`, href, "data-key": key }, t(key));
    return [
      this.#result && link(`/race/${this.#result.id}`, "table.to_result", true),
      this.#toPlay && playButton(this.#toPlay, `large ${this.#result ? "" : "primary"}`, "league.next_deal"),
      link(`/tournament/${tournament}`, "event.back", !this.#result && !this.#toPlay),
    ];
  }

  /** @param {string} id */
  #followResult(id) {
    this.#isResultFollowed = true;
    follow(`race:${id}`, (/** @type {Race} */ result) => {
      this.#result = result.status === "over" ? result : null;
      this.#changed();
    });
  }
}
