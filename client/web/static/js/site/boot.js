/** What the server put in the page. */

import { readJson } from "../net/reading.js";
import { byId } from "./ui/dom.js";

/** @import * as Wire from "../net/wire.d.ts" */

/**
 * What the server put in the page for its script. Each page has `me` and `now_ms`, and those of the rest that it needs.
 * @type {{ me: Wire.Player | null, now_ms: number, race: Wire.Race, tournament: Wire.Tournament, lists: Wire.Tournaments,
 *          formats: Record<string, Wire.Traits>, daily: Wire.Daily, board: Wire.Leaderboard, own: Wire.Me | null,
 *          player: Wire.Profile, statistics: Wire.Statistics, [other: string]: any }}
 */
export const boot = readJson(byId("boot").textContent ?? "");
