import { cardName } from "../board/card.js";
import { describeMove, describeTable } from "../board/piles.js";
import { Recording } from "../engine/recording.js";
import { VARIANTS } from "../engine/variants.js";
import { byPlace, isSeatOf } from "../net/protocol.js";
import { gameText, seatColour, shortened } from "../race/names.js";
import { progressChart } from "../race/result/chart.js";
import { Coach } from "../race/result/coach.js";
import { leaveFor } from "../site/navigation/leaving.js";
import { raceGhost, soloAddress } from "../site/navigation/to_race.js";
import { me } from "../site/player.js";
import { clockText, language, t } from "../site/text.js";
import { attempt, closeButton, showDialog } from "../site/ui/dialogs.js";
import { byId, fill, h, icon } from "../site/ui/dom.js";
import { keyOf } from "../site/ui/keys.js";
import { shareBox } from "../site/ui/sharing.js";
import { announce } from "../site/ui/speech.js";
import { Playback } from "./playback.js";
import { Reviewing } from "./reviewing.js";
import { recordedRunner, Stage } from "./stage.js";
import { turningMarks } from "./turning.js";

/** @import { Race, Replay } from "../net/wire.d.ts" */

const JUMP_MS = 5000;

/**
 * The seat that "Where was it lost?" is about: the chosen one, unless it won, and then the best placed that lost with
 * its table uncleared. A reader who won without clearing may still be asking about their own game.
 * @param {Race} race @param {number} chosen
 */
function loserBeside(race, chosen) {
  const seat = race.seats[chosen];
  if (seat.status !== "cleared" && (seat.place !== 1 || isSeatOf(race, seat, me?.id))) return chosen;
  const loser = byPlace(race).find(({ status, place }) => status !== "cleared" && place !== 1);
  return loser ? race.seats.indexOf(loser) : chosen;
}

/** A replay on the page, with its controls. */
export class ReplayView {
  /** What each seat was last drawn with, since most frames change nothing. @type {string[]} */
  #drawn = [];
  /** @type {Coach | null} */
  #coach = null;
  #coached = -1;
  /** The seat and the count of its moves that were last spoken of. */
  #spoken = { seat: -1, count: 0 };
  /** @type {Reviewing | null} */
  #reviewing = null;
  #slider;
  #replay;
  #race;

  /** @param {Replay} replay @param {Race | null} race None for a file, which this server may not have. */
  constructor(replay, race) {
    this.#replay = replay;
    this.#race = race;
    this.recordings = replay.seats.map((seat) => new Recording(replay, seat));
    this.playback = new Playback(this.recordings, () => this.#render());
    byId("transport").hidden = false;
    byId("x-ray").hidden = VARIANTS[replay.variant].isOpen;
    fill(byId("now-showing"), gameText(replay));
    this.stage = new Stage(byId("stage"), replay.variant, replay.seats.length, true);
    this.stage.choose(
      Math.max(
        replay.seats.findIndex((seat) => seat.place === 1),
        0,
      ),
    );
    this.#slider = h("input", { type: "range", max: this.playback.lengthMs, "aria-label": t("watch.moment") });
    this.#slider.oninput = () => this.playback.seek(this.#slider.valueAsNumber);
    const chart = progressChart(this.recordings);
    const marks = turningMarks(this.recordings, ({ number, ms }) => {
      this.stage.choose(number);
      this.playback.seek(ms);
    });
    chart.querySelector(".plot")?.append(this.#slider, ...marks);
    byId("timeline").replaceChildren(chart);
    this.#wireControls();
    if (race) this.#offerCoach(race, chart);
  }

  /** Only for a game that was really played. */
  offerReview() {
    this.#reviewing = new Reviewing(this, this.#coach);
    return this.#reviewing;
  }

  /** @param {Race} race @param {HTMLElement} chart */
  #offerCoach(race, chart) {
    const marks = h("div");
    const coach = new Coach(race.id, () => {
      const { chosen } = this.stage;
      const loser = loserBeside(race, chosen);
      const onclick = () => {
        this.stage.choose(loser);
        this.#showChosen();
        coach.ask();
      };
      const ask = h("button", { onclick }, icon("bulb"), t("coach.ask"));
      fill(
        marks,
        coach.marks(this.recordings, (number, count) => this.#showMove(number, count)),
      );
      const [words, ...ways] = coach.verdict(this.recordings[chosen], chosen) ?? [];
      const whose =
        race.seats.length > 1 && h("bdi", { style: seatColour(chosen) }, shortened(race.seats[chosen].player.name));
      fill(
        byId("coach"),
        words && [h("p", {}, whose, " ", words), ...ways],
        (!words || (loser !== chosen && !ways.some(Boolean))) && ask,
      );
      this.#reviewing?.refresh();
    });
    chart.querySelector(".plot")?.append(marks);
    this.#coach = coach;
    coach.look();
  }

  /** @param {number} number @param {number} count */
  #showMove(number, count) {
    this.stage.choose(number);
    this.playback.showMove(number, count);
  }

  #wireControls() {
    const { playback, stage } = this;
    const speed = /** @type {HTMLSelectElement} */ (byId("speed"));
    for (const option of speed.options) option.text = `${Number(option.value).toLocaleString(language)}×`;
    const changeSpeed = (/** @type {number} */ notches) => {
      speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + notches, speed.length - 1));
      playback.speed = Number(speed.value);
    };
    /** By the key's code. @type {Record<string, (event?: KeyboardEvent) => void>} */
    const keys = {
      Space: () => playback.play(!playback.isPlaying),
      KeyK: () => keys.Space(),
      ArrowLeft: (event) => (event?.shiftKey ? playback.seek(playback.ms - JUMP_MS) : playback.step(stage.chosen, -1)),
      ArrowRight: (event) => (event?.shiftKey ? playback.seek(playback.ms + JUMP_MS) : playback.step(stage.chosen, 1)),
      ArrowUp: () => changeSpeed(1),
      ArrowDown: () => changeSpeed(-1),
      Home: () => playback.seek(0),
      End: () => playback.seek(Infinity),
      KeyT: () => announce(describeTable(this.recordings[stage.chosen].positions[playback.counts[stage.chosen]].table)),
      KeyX: () => this.#toggleHidden(),
      ...Object.fromEntries(this.recordings.map((_, number) => [`Digit${number + 1}`, () => stage.choose(number)])),
    };
    for (const [id, code] of Object.entries({
      play: "Space",
      "step-back": "ArrowLeft",
      "step-on": "ArrowRight",
      "x-ray": "KeyX",
    })) {
      byId(id).onclick = () => keys[code]();
    }
    byId("stage").onclick = () => this.#showChosen();
    speed.onchange = () => changeSpeed(0);
    byId("more").onclick = () => this.#showMore();
    addEventListener("keydown", (event) => {
      const code = keyOf(event);
      const isForAButton = code === "Space" && document.activeElement?.matches("button:focus-visible, select");
      const isForTheBrowser = event.ctrlKey || event.metaKey || event.altKey;
      if (!(code in keys) || isForAButton || isForTheBrowser || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      keys[code](event);
      this.#showChosen();
    });
  }

  #toggleHidden() {
    for (const board of this.stage.boards) board.showsHidden = !board.showsHidden;
    this.#drawn = [];
    this.#render();
  }

  #render() {
    const { ms, counts, isPlaying } = this.playback;
    this.recordings.forEach((recording, number) => {
      const count = counts[number];
      const player = this.#race?.seats[number].player ?? { id: "", name: recording.seat.name, bot: false };
      const runner = recordedRunner(recording, player, count, ms);
      if (this.#drawn[number] === `${count} ${runner.status}`) return;
      this.#drawn[number] = `${count} ${runner.status}`;
      this.stage.show(number, runner, recording.positions[count].table);
    });
    this.#showChosen();
    this.#slider.valueAsNumber = ms;
    this.#slider.setAttribute("aria-valuetext", clockText(ms));
    fill(byId("watch-clock"), clockText(ms));
    fill(
      byId("play"),
      icon(isPlaying ? "pause" : "play"),
      h("span", { class: "unseen" }, t(isPlaying ? "watch.pause" : "watch.play")),
    );
    byId("x-ray").setAttribute("aria-pressed", String(this.stage.boards[0].showsHidden));
  }

  #showChosen() {
    const { chosen } = this.stage;
    const all = this.recordings[chosen].seat.moves.length;
    fill(byId("move-count"), t("watch.move_count", { n: this.playback.counts[chosen], all }));
    this.#speak(chosen, this.playback.counts[chosen]);
    if (this.#coached !== chosen) this.#coach?.changed();
    this.#coached = chosen;
    this.#reviewing?.refresh();
  }

  /** A move is spoken if it was stepped to, or played at no more than its own speed. @param {number} seat @param {number} count */
  #speak(seat, count) {
    const { isPlaying, speed } = this.playback;
    const before = this.#spoken;
    if ((seat === before.seat && count === before.count) || (isPlaying && speed > 1)) return;
    this.#spoken = { seat, count };
    if (before.seat < 0) return;
    const { positions, seat: recorded } = this.recordings[seat];
    const { table, turned } = positions[count];
    const cards = turned
      .flatMap((card) => table.faces[card] ?? [])
      .map(cardName)
      .join(", ");
    const parts = [
      seat !== before.seat && (this.#race?.seats[seat].player.name ?? recorded.name),
      !isPlaying && byId("move-count").textContent,
      count > 0 && describeMove(positions[count - 1].table, recorded.moves[count - 1][1]),
      cards && t("table.turned_up", { cards }),
    ];
    announce(parts.filter(Boolean).join(". "));
  }

  #showMore() {
    const { variant, seed } = this.#replay;
    const race = this.#race;
    const button = (
      /** @type {string} */ picture,
      /** @type {string} */ text,
      /** @type {() => Promise<unknown>} */ act,
    ) => h("button", { type: "button", onclick: attempt(act) }, icon(picture), text);
    this.playback.play(false);
    showDialog(
      t("watch.more"),
      race?.seats.map(({ player }, number) =>
        button("ghost", t("watch.race_ghost", { name: player.name }), () => raceGhost(race.id, number)),
      ),
      this.#reviewing?.retryButton(),
      button("restart", t("result.play_again"), () => leaveFor(soloAddress(variant, seed))),
      race && [
        h("a", { class: "button", href: `/race/${race.id}` }, icon("list"), t("table.to_result")),
        h(
          "a",
          { class: "button", href: `/api/races/${race.id}/replay`, download: true },
          icon("download"),
          t("result.download"),
        ),
        h("h3", {}, t("watch.challenge")),
        shareBox(`/challenge/${race.id}?seat=${this.stage.chosen}`, t("watch.challenge")),
        h("h3", {}, t("watch.moment_link")),
        shareBox(
          `/replay/${race.id}?t=${Math.floor(this.playback.ms) / 1000}&seat=${this.stage.chosen}`,
          t("watch.moment_link"),
        ),
      ],
      h(
        "p",
        { class: "muted" },
        t("watch.keys"),
        ` ${t("watch.read_key")}`,
        !byId("x-ray").hidden && ` ${t("watch.x_ray_key")}`,
      ),
      closeButton(),
    );
  }
}
