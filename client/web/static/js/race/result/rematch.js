/** The offer of a rematch, on the result and at a table that is being finished. It stands while someone is in its room. */

import { request } from "../../net/api.js";
import { follow } from "../../site/connection.js";
import { thisTab } from "../../site/device/storage.js";
import { goToRace, offerToMakeSpace, RESULT_SEEN } from "../../site/navigation/to_race.js";
import { me } from "../../site/player.js";
import { t } from "../../site/text.js";
import { attempt } from "../../site/ui/dialogs.js";
import { h } from "../../site/ui/dom.js";
import { shortened } from "../names.js";

/** @import { Player, Race, Rematch } from "../../net/wire.d.ts" */

const FOLLOW_AFTER_S = 5;
const MISSES_FORGIVEN = 3;
const LOOK_EVERY_MS = 1000;

/** @param {string} raceId */
export async function goToRematch(raceId) {
  goToRace((await request("POST", `/api/races/${raceId}/rematch`).catch(offerToMakeSpace)).id, "ready");
}

export class RematchOffer {
  /** @type {string | null} */
  #roomId = null;
  /** Who wants the rematch, or did. @type {Player | null} */
  #rival = null;
  /** @type {"none" | "open" | "withdrawn" | "started" | "declined"} */
  #state = "none";
  #secondsLeft = 0;
  /** How many looks in a row have found nobody who wants it. */
  #misses = 0;
  #stopFollowing = () => {};
  #race;
  #mayFollow;
  #changed;

  /** @param {Race} race @param {() => boolean} mayFollow Whether the player is free to be taken there. @param {() => void} changed */
  constructor(race, mayFollow, changed) {
    this.#race = race;
    this.#mayFollow = mayFollow;
    this.#changed = changed;
  }

  /** @param {Rematch | null} rematch */
  take(rematch) {
    if (!rematch || rematch.race === this.#roomId) return;
    this.#roomId = rematch.race;
    this.#state = "none";
    this.#secondsLeft = this.#misses = 0;
    this.#rival = null;
    this.#follow(rematch);
  }

  /** The room is followed as a topic, since opening its socket would take a seat. @param {Rematch} rematch */
  #follow({ race: roomId, by }) {
    /** @type {Race | null} */
    let room = null;
    let timer = 0;
    const look = () => {
      if (!room || document.hidden) return;
      this.#see(room, by);
      if (room.status !== "waiting" && room.status !== "countdown") this.#stopFollowing();
    };
    const unfollow = follow(`race:${roomId}`, (latest) => {
      room = latest;
      if (timer) return;
      timer = setInterval(look, LOOK_EVERY_MS);
      look();
    });
    this.#stopFollowing();
    this.#stopFollowing = () => {
      unfollow();
      clearInterval(timer);
    };
  }

  /** @param {Race} room @param {string} by */
  #see(room, by) {
    if (this.#state === "declined") return;
    const there = room.seats.find(({ player, away }) => player.id !== me?.id && !player.level && !away)?.player;
    const asker = this.#race.seats.find(({ player }) => player.id === by && by !== me?.id)?.player;
    const isWanted = room.status !== "aborted" && (there || (asker && room.invited[by] === "asked"));
    // Someone who is on their way to the room, or reloading it, is for a moment in neither place.
    this.#misses = isWanted ? 0 : this.#misses + 1;
    const isOff = room.status === "aborted" || room.invited[by] === "declined" || this.#misses > MISSES_FORGIVEN;
    this.#rival = there ?? this.#rival ?? asker ?? null;
    // The others have been told that this player isn't coming.
    if (room.invited[me?.id ?? ""] === "declined") this.#state = "declined";
    else if (room.started_at) this.#state = "started";
    else if (isWanted) this.#state = "open";
    else if (isOff) this.#state = "withdrawn";
    this.#count(room.id, this.#state === "open" && Boolean(there));
    this.#changed();
  }

  /** Only a player who saw the race end is taken along, once, and only to someone who is there. @param {string} roomId @param {boolean} isAwaited */
  #count(roomId, isAwaited) {
    if (isAwaited && thisTab.get(RESULT_SEEN) === this.#race.id) {
      thisTab.set(RESULT_SEEN, null);
      this.#secondsLeft = FOLLOW_AFTER_S;
    } else if (!isAwaited || !this.#mayFollow()) {
      this.#secondsLeft = 0;
    } else if (this.#secondsLeft > 0 && --this.#secondsLeft === 0) {
      goToRace(roomId, "seated");
    }
  }

  async #decline() {
    this.#stay();
    await request("POST", `/api/races/${this.#roomId}/leave`);
    this.#state = "declined";
    this.#changed();
  }

  #stay() {
    this.#secondsLeft = 0;
    this.#changed();
  }

  view() {
    if (!this.#rival || this.#state === "none" || this.#state === "declined") return null;
    const name = shortened(this.#rival.name);
    const said = { open: "result.rematch_offered", withdrawn: "result.rematch_off", started: "result.rematch_begun" };
    const isCounting = this.#secondsLeft > 0;
    const button = (/** @type {string} */ key, /** @type {() => Promise<void>} */ act) =>
      h("button", { "data-key": key, onclick: attempt(act) }, t(key));
    return h(
      "div",
      { class: "notice row rematch" },
      h("span", {}, t(said[this.#state], { name })),
      isCounting && h("span", { "aria-hidden": "true" }, t("result.rematch_in", { n: this.#secondsLeft })),
      isCounting && button("result.stay", async () => this.#stay()),
      this.#state === "open" && !isCounting && button("result.no_rematch", () => this.#decline()),
    );
  }
}
