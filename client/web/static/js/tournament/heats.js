/** Rounds in which everyone races one deal: the live board, and the results of each. */

import { boardView, watchLink } from "../race/kinds/heat_board.js";
import { linkedName } from "../race/names.js";
import { me } from "../site/player.js";
import { exactTimeText, t } from "../site/text.js";
import { attempt } from "../site/ui/dialogs.js";
import { h } from "../site/ui/dom.js";
import { sheet } from "../site/ui/sheet.js";

/** @import { Match, Tournament } from "../net/wire.d.ts" */
/** @import { Scene } from "./scene.js" */

/** @param {Scene} scene */
export function liveBoardView(scene) {
  const { board, matches } = scene.event;
  const races = new Map(matches.map(({ players, live_race }) => [players[0], live_race]));
  return board && [...boardView(board, (player) => races.get(player)), scene.isOrganiser && runnerPicker(scene)];
}

/** Chooses whom the overlay follows in this round. @param {Scene} scene */
function runnerPicker({ event: { matches, players, featured }, send }) {
  const onchange = attempt(({ target }) =>
    send("featured", { match: /** @type {HTMLSelectElement} */ (target).value || null }, "PUT"),
  );
  const options = matches
    .filter(({ live_race }) => live_race)
    .map(({ id, players: [runner] }) =>
      h("option", { value: id, selected: id === featured, "data-key": id }, players[runner ?? ""].name),
    );
  const leader = h("option", { value: "" }, t("heat.the_leader"));
  return h("label", {}, t("heat.on_stream"), h("select", { onchange }, leader, options));
}

/** The matches of the rounds that have been scored. @param {Tournament} event */
export function scoredRuns({ matches }) {
  const open = matches.find(({ status }) => status !== "over")?.round;
  return matches.filter(({ round }) => round !== open);
}

/** @param {Tournament} event @param {Match[]} matches Of one round. */
export function roundResults({ players }, matches) {
  const placeOf = (/** @type {Match} */ { run }) => run?.place ?? matches.length + 1;
  const row = (/** @type {Match} */ { id, players: [runner], run, outcome, races }) => {
    const player = players[runner ?? ""];
    const result = !run
      ? t(outcome === "no_show" ? "event.absent" : "event.withdrawn")
      : run.status === "cleared"
        ? exactTimeText(run.time_ms)
        : run.status === "resigned"
          ? t("status.resigned")
          : t("heat.cards", { n: run.peak });
    return {
      key: id,
      isMine: runner === me?.id,
      cells: [
        run?.place ?? "",
        linkedName(player),
        result,
        h("strong", {}, run?.points ?? 0),
        watchLink(run && races.at(-1), player.name, false),
      ],
    };
  };
  return sheet(
    t("heat.rounds"),
    ["#", t("event.player"), t("heat.result"), t("event.points"), ""],
    [...matches].sort((one, other) => placeOf(one) - placeOf(other)).map(row),
  );
}
