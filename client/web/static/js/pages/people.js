/** Finding players by name, and the list of those whom the reader follows. */

import "../site/shell.js";
import { playerRow } from "../lobby/followed.js";
import { Refused, request } from "../net/api.js";
import { follow } from "../site/connection.js";
import { ensurePlayer, me } from "../site/player.js";
import { explain, t } from "../site/text.js";
import { attempt } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";

/** @import { Followed, Follows, Player } from "../net/wire.d.ts" */

const TYPING_PAUSE_MS = 200;

const field = /** @type {HTMLInputElement} */ (byId("name"));
/** @type {Followed[] | null} */
let follows = me ? null : [];
/** @type {Player[]} */
let found = [];
let typing = 0;

follow("my_follows", (/** @type {Follows} */ latest) => {
  follows = latest.follows;
  draw();
});

/** @param {Player} player */
function row(player) {
  const followed = follows?.find((each) => each.player.id === player.id);
  const toggle = attempt(async () => {
    await ensurePlayer();
    await request(followed ? "DELETE" : "PUT", `/api/me/follows/${player.id}`);
  });
  return playerRow(
    player,
    followed,
    h("button", { onclick: toggle }, t(followed ? "people.unfollow" : "people.follow")),
  );
}

function draw() {
  fill(byId("found"), found.map(row));
  const rows = follows?.map(({ player }) => row(player));
  if (rows) fill(byId("follows"), rows.length ? rows : h("li", { class: "muted" }, t("people.nobody_followed")));
}

async function search() {
  clearTimeout(typing);
  const name = field.value;
  const answer = await request("GET", `/api/players?${new URLSearchParams({ name })}`).catch((error) => error);
  if (name !== field.value) return;
  // Coming back from a profile finds the same list.
  history.replaceState(null, "", name ? `?${new URLSearchParams({ name })}` : location.pathname);
  found = answer.players ?? [];
  const isMiss = name.trim() !== "" && found.length === 0;
  fill(byId("outcome"), answer instanceof Refused ? explain(answer.code) : isMiss && t("people.nobody_found"));
  draw();
}

field.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_PAUSE_MS);
};
byId("search").onsubmit = attempt(search);
field.value ||= new URLSearchParams(location.search).get("name") ?? "";
if (field.value) search();
draw();
