import "../site/shell.js";
import { reason } from "../race/standings.js";
import { boot } from "../site/boot.js";
import { byId, fill } from "../site/dom.js";
import { raceGhost } from "../site/going.js";
import { attempt } from "../site/notices.js";

fill(byId("to-beat"), reason({ ...boot.race, seats: [boot.race.seats[boot.seat]] }));
byId("accept").onclick = attempt(() => raceGhost(boot.race.id, boot.seat));
