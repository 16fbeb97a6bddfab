/** The players: entrants before the start, standings after it, and the podium. */

import { linkedName, tag } from "../race/names.js";
import { me } from "../site/player.js";
import { exactTimeText, language, t } from "../site/text.js";
import { attempt, confirmed } from "../site/ui/dialogs.js";
import { h, icon } from "../site/ui/dom.js";
import { sheet } from "../site/ui/sheet.js";

/** @import { Entrant, Standing, Tournament } from "../net/wire.d.ts" */
/** @import { Scene } from "./scene.js" */

/** @param {string} label @param {string} picture @param {() => Promise<unknown>} act */
const smallButton = (label, picture, act) =>
  h("button", { class: "plain", "aria-label": label, title: label, onclick: attempt(act) }, icon(picture));

/** @param {Scene} scene @param {Entrant | undefined} entrant */
function removeButton({ event, isOrganiser, send }, entrant) {
  if (!entrant || !isOrganiser || entrant.removed || event.status === "over") return null;
  const question = t("room.remove_who", { name: event.players[entrant.player].name });
  return smallButton(t("room.remove"), "cross", async () => {
    if (await confirmed(question, t("event.remove_means"), t("room.remove")))
      await send(`entrants/${entrant.player}`, undefined, "DELETE");
  });
}

/** @param {Scene} scene */
export function entrantsView(scene) {
  const { event, isOrganiser, send } = scene;
  const order = event.entrants.map(({ player }) => player);
  const seedInput = (/** @type {string} */ player, /** @type {number} */ index) => {
    const onchange = attempt(async ({ target }) => {
      const input = /** @type {HTMLInputElement} */ (target);
      const seed = Math.max(input.valueAsNumber, 1);
      // Restore the old number now, because a redraw leaves the input alone if the seed doesn't change.
      input.value = input.defaultValue;
      if (Number.isNaN(seed)) return;
      const players = order.filter((each) => each !== player);
      players.splice(seed - 1, 0, player);
      await send("seeds", { players }, "PUT");
    });
    const label = t("event.seed_of", { name: event.players[player].name });
    return h("input", {
      type: "number",
      class: "seed",
      min: 1,
      max: order.length,
      value: index + 1,
      "aria-label": label,
      onchange,
    });
  };
  const rows = event.entrants.map((entrant, index) => ({
    key: entrant.player,
    isMine: entrant.player === me?.id,
    cells: [
      isOrganiser && event.seeding === "organiser" && event.status === "open"
        ? seedInput(entrant.player, index)
        : index + 1,
      linkedName(event.players[entrant.player]),
      h("div", {}, event.check_in && entrant.checked_in && tag(t("event.checked_in")), removeButton(scene, entrant)),
    ],
  }));
  return rows.length
    ? sheet(t("event.entrants"), ["#", t("event.player"), ""], rows)
    : h("p", { class: "muted" }, t("event.nobody_yet"));
}

/** @param {Scene} scene */
export function standingsView(scene) {
  const { event } = scene;
  const entrants = new Map(event.entrants.map((entrant) => [entrant.player, entrant]));
  const hasTieBreak = event.traits.tie_break !== null;
  const isTimed = event.traits.tie_break === "time";
  const hasRecord = !event.traits.has_heats;
  // A knock-out is ranked by the round reached, so points would mislead.
  const hasPoints = !event.traits.is_bracket;
  const row = (/** @type {Standing} */ standing) => {
    const { player, place, points, tie_break, wins, ties, losses, on_streak, is_out } = standing;
    const entrant = entrants.get(player);
    const isLive = event.status !== "over";
    const [state] = Object.entries({
      removed: entrant?.removed,
      withdrawn: entrant?.withdrawn,
      absent: standing.is_absent,
      resting: isLive && entrant?.paused,
      streak: isLive && on_streak,
    }).find(([, isSo]) => isSo) ?? [null];
    const cells = [
      place,
      h(
        "span",
        { class: `name ${is_out && event.status !== "over" ? "out" : ""}` },
        linkedName(event.players[player]),
        state && tag(t(`event.${state}`)),
      ),
      ...(hasPoints ? [h("strong", {}, points.toLocaleString(language))] : []),
      ...(hasTieBreak ? [isTimed ? exactTimeText(tie_break * 1000) : tie_break.toLocaleString(language)] : []),
      ...(hasRecord ? [`${wins}–${ties}–${losses}`] : []),
      removeButton(scene, entrant),
    ];
    return { key: player, isMine: player === me?.id, cells };
  };
  const tieBreak = hasTieBreak ? [t(`event.tie_break_${event.traits.tie_break}`)] : [];
  return sheet(
    t("event.standings"),
    [
      "#",
      t("event.player"),
      ...(hasPoints ? [t("event.points")] : []),
      ...tieBreak,
      ...(hasRecord ? [t("event.record")] : []),
      "",
    ],
    event.standings.map(row),
  );
}

/** @param {Tournament} event */
export function podium({ standings, players }) {
  const step = (/** @type {number} */ place) => {
    const sharing = standings.filter(
      (standing) => standing.place === place && !standing.is_absent && !standing.is_removed,
    );
    const names = sharing.slice(0, 4).map(({ player }) => linkedName(players[player]));
    return h(
      "li",
      { hidden: !sharing.length },
      names,
      sharing.length > 4 && "…",
      h("span", { class: `step step-${place}` }, place),
    );
  };
  return h("ol", { class: "podium", "aria-label": t("event.podium") }, [1, 2, 3].map(step));
}
