/** An event for a hall's wall, with a bar for each player who is racing. */

import { followScreen, readRace } from "../screen/feed.js";
import { delayText, pictureView, stateText, strapView } from "../screen/picture.js";
import { explain } from "../site/text.js";
import { byId, fill } from "../site/ui/dom.js";
import { Showing } from "../watch/showing.js";

/** @import { Screen, Seat } from "../net/wire.d.ts" */

const DRAW_MS = 300;

/** The server lists few enough races for each to have a socket. @type {Map<string, { showing: Showing, seats?: Seat[] }>} */
const followed = new Map();
/** @type {Screen | null} */
let screen = null;
let fault = "";

/** @param {string} raceId */
async function follow(raceId) {
  const race = await readRace(raceId);
  if (!race) return;
  const showing = new Showing(race, null, {
    shown: ({ seats }) => followed.set(raceId, { showing, seats }),
    ended() {},
    refused(code) {
      showing.close();
      fault = explain(code ?? "offline");
    },
  });
  followed.set(raceId, { showing });
}

function draw() {
  if (!screen) return;
  fill(byId("strap"), strapView(screen, stateText(screen), fault || delayText(screen)));
  fill(
    byId("overview"),
    pictureView(screen, (raceId) => followed.get(raceId)?.seats),
  );
}

followScreen(async (latest) => {
  screen = latest;
  for (const [raceId, { showing }] of followed) {
    if (latest.live.some(({ live_race }) => live_race === raceId)) continue;
    showing.close();
    followed.delete(raceId);
  }
  draw();
  await Promise.all(latest.racing.filter((raceId) => !followed.has(raceId)).map(follow));
});
setInterval(draw, DRAW_MS);
