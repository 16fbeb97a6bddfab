/** The dialog in which a tournament's maker chooses its co-organisers. */

import { request } from "../net/api.js";
import { nameOf } from "../race/names.js";
import { me } from "../site/player.js";
import { t } from "../site/text.js";
import { attempt, closeButton, showDialog } from "../site/ui/dialogs.js";
import { fill, h } from "../site/ui/dom.js";
import { searchKey } from "./wording.js";

/** @import { Player } from "../net/wire.d.ts" */
/** @import { Scene } from "./scene.js" */

const MOST_OFFERED = 6;
const TYPING_PAUSE_MS = 250;

/** Accounts by the start of their name, or anyone by their profile's link. @param {string} typed @returns {Promise<Player[]>} */
async function search(typed) {
  const [, id] = typed.match(/\/player\/(\w+)/) ?? [];
  if (id) return [await request("GET", `/api/players/${id}`)];
  return (await request("GET", `/api/players?name=${encodeURIComponent(typed)}`)).players;
}

/** @param {Scene} scene */
export function showTeam(scene) {
  // Any entrant can be chosen.
  scene.showAll();
  const isHead = scene.event.head_organiser === me?.id;
  const [team, offers] = [h("ul", { class: "people" }), h("ul", { class: "people" })];
  const field = h("input", { type: "search", autocomplete: "off", placeholder: t("club.find_hint"), oninput });
  /** @type {Player[]} */
  let found = [];
  let timer = 0;

  /** @param {Player} player @param {string | false} label @param {string} method */
  function row(player, label, method) {
    const onclick = attempt(() => scene.send(`organisers/${player.id}`, undefined, method).then(redraw));
    const button = label && h("button", { type: "button", "aria-label": `${label}: ${player.name}`, onclick }, label);
    return h("li", { "data-key": player.id }, h("div", {}, nameOf(player)), button);
  }

  function redraw() {
    const { head_organiser, organisers, entrants, players } = scene.event;
    const typed = searchKey(field.value);
    const entered = entrants.map(({ player }) => players[player]).filter(({ name }) => searchKey(name).includes(typed));
    const offered = [...new Map([...entered, ...found].map((player) => [player.id, player])).values()].filter(
      ({ id }) => !organisers.includes(id),
    );
    const mayRemove = (/** @type {string} */ id) => id !== head_organiser && (isHead || id === me?.id);
    fill(
      team,
      organisers.map((id) => row(players[id], mayRemove(id) && t("room.remove"), "DELETE")),
    );
    fill(
      offers,
      offered.slice(0, MOST_OFFERED).map((player) => row(player, t("club.add"), "PUT")),
      typed !== "" && !offered.length && h("li", { class: "muted" }, t("club.nobody_found")),
    );
  }

  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const typed = field.value;
      const players = await search(typed).catch(() => []);
      if (typed !== field.value) return;
      found = players;
      redraw();
    }, TYPING_PAUSE_MS);
  }

  // Enter would press the dialog's Close.
  field.onkeydown = (event) => event.key !== "Enter";
  redraw();
  showDialog(
    t("club.organisers"),
    h("p", { class: "muted" }, t("club.organisers_mean")),
    team,
    isHead && [h("label", {}, t("club.find"), field), offers],
    closeButton(),
  );
}
