import { VARIANTS } from "../engine/variants.js";
import { boot } from "../site/boot.js";
import { sound } from "../site/device/sound.js";
import { load } from "../site/loading.js";
import { clockText, t } from "../site/text.js";
import { announce, attempt, toast } from "../site/ui/dialogs.js";
import { byId, fill } from "../site/ui/dom.js";
import { TableView } from "../table/table_view.js";
import { runClock } from "./clock.js";
import { dealByForm, describeDeal, nextDeal } from "./dealing.js";
import { SoloGame } from "./game.js";
import { askIfWinnable, hintFor, whyNoHelp } from "./help.js";
import { tallyOf } from "./results.js";
import { keep, keyOf, recall } from "./saved.js";
import { showStatistics, showWin } from "./statistics.js";

/** @import { Lesson } from "./lesson.js" */

const LOOK_FOR_THE_END_MS = 200;
const TAUGHT = `taught:${boot.family}`;

/** The table of the solo game. A lesson borrows it, and leaves the game as it was. */
export class SoloView extends TableView {
  /** @type {Lesson | null} */
  #lesson = null;
  #watchesForTheEnd = false;

  /** @param {SoloGame} game */
  constructor(game) {
    const { variant } = game;
    super(variant, game);
    this.game = game;
    const openDealing = dealByForm(variant, (dealt) => this.begin(dealt));
    this.wire({
      redo: () => this.hand.say("redo"),
      hint: attempt(() => this.#hint()),
      "restart-game": () => this.askToRestart(t("solo.restart_means")),
      "new-deal": () => openDealing(this.game),
      outlook: async () => {
        const asked = this.game;
        if (await askIfWinnable(asked, () => this.game === asked)) this.begin(nextDeal(variant));
      },
      statistics: () => showStatistics(variant),
      "start-lesson": () => this.teach(),
      "end-lesson": () => this.#endLesson(),
    });
    runClock((ms) => this.#pass(ms));
    document.addEventListener("visibilitychange", () => document.hidden && this.#saveTime());
    addEventListener("storage", ({ key }) => key === keyOf(variant) && this.#followOtherTab());
    this.#show(game);
  }

  /** Leave the game at the table for this one. @param {SoloGame} game */
  begin(game) {
    if (this.game.isPlaying) this.game.end();
    this.#lesson = null;
    game.save();
    this.#show(game);
    announce(byId("deal").textContent ?? "");
  }

  async teach() {
    /** @type {typeof import("./lesson.js")} */
    const { Lesson } = await load(import.meta.resolve("./lesson.js"));
    const lesson = new Lesson(VARIANTS[this.game.variant], boot.family);
    // The hand clears its marks once a move is made, so the next step is pointed out after that.
    lesson.onChange = () =>
      queueMicrotask(() => {
        this.render();
        if (!lesson.isPlaying) sound("won");
      });
    lesson.onStray = () => toast(t("lesson.stray"));
    this.#lesson = lesson;
    this.render();
  }

  render() {
    const { game } = this;
    const lesson = this.#lesson;
    this.hand.game = lesson ?? game;
    super.render();
    const { allowsUndo } = this.hand.board.variant;
    const isOwn = !lesson && game.isPlaying;
    this.control("redo", allowsUndo, isOwn && game.canRedo);
    this.control("hint", true, isOwn);
    this.control("restart-game", true, isOwn && game.saved.line.length > 0);
    this.control("new-deal", true, !lesson);
    fill(byId("deal"), `${t(`variant.${game.variant}_short`)} · ${describeDeal(game.variant, game.saved)}`);
    fill(byId("clock"), clockText(lesson ? 0 : game.saved.ms));
    byId("about-game").hidden = Boolean(lesson);
    byId("lesson").hidden = !lesson;
    if (game.moves > 0 && !recall(TAUGHT)) keep(TAUGHT, true);
    const isNew = game.moves === 0 && !recall(TAUGHT) && !tallyOf(game.variant);
    this.control("start-lesson", isNew, true);
    this.control("outlook", !isNew, isOwn);
    if (lesson) this.#renderLesson(lesson);
    else if (game.moves > 0) this.#watchForTheEnd();
  }

  /** The first table comes sooner without this. */
  async #watchForTheEnd() {
    if (this.#watchesForTheEnd) return;
    this.#watchesForTheEnd = true;
    /** @type {typeof import("../race/table/ending.js")} */
    const { Ending } = await load(import.meta.resolve("../race/table/ending.js"));
    const ending = new Ending(this.hand);
    setInterval(() => ending.show(null, false), LOOK_FOR_THE_END_MS);
  }

  /** @param {Lesson} lesson */
  #renderLesson(lesson) {
    fill(byId("lesson-words"), lesson.words);
    fill(byId("end-lesson"), t(lesson.isPlaying ? "lesson.skip" : "lesson.play"));
    byId("end-lesson").classList.toggle("gold", !lesson.isPlaying);
    this.control("auto", lesson.wanted === "auto", true);
    if (lesson.isPlaying) this.hand.showHint(lesson.wanted);
  }

  #endLesson() {
    keep(TAUGHT, true);
    this.#lesson = null;
    this.render();
    Object.values(this.hand.board.slots)[0].focus();
  }

  /** @param {SoloGame} game */
  #show(game) {
    this.game = game;
    game.onChange = async () => {
      this.render();
      if (!game.isPlaying && (await showWin(game)) && this.game === game) this.begin(nextDeal(game.variant));
    };
    this.render();
  }

  async #hint() {
    const { game } = this;
    try {
      const move = await hintFor(game, () => this.hand.game === game);
      if (move === undefined) return;
      if (move) this.showHint(move);
      else toast(t("solo.no_hint"));
    } catch (error) {
      toast(whyNoHelp(error));
    }
  }

  /** @param {number} ms */
  #pass(ms) {
    const { game } = this;
    if (this.#lesson || !game.isPlaying || game.moves === 0) return;
    game.saved.ms += ms;
    fill(byId("clock"), clockText(game.saved.ms));
  }

  /** A tab that was frozen may have missed what another one did, and must not write over it. */
  #saveTime() {
    const { saved, variant } = this.game;
    const stored = recall(variant);
    if (stored?.id === saved.id && stored.moves === saved.moves && stored.ms < saved.ms) this.game.save();
  }

  #followOtherTab() {
    this.#show(SoloGame.saved(this.game.variant) ?? nextDeal(this.game.variant));
  }
}
