import "../site/shell.js";
import { raceGhost } from "../race/going.js";
import { reason } from "../race/standings.js";
import { boot } from "../site/boot.js";
import { byId, fill } from "../site/dom.js";
import { attempt } from "../site/notices.js";

fill(byId("to-beat"), reason(boot.race));
byId("accept").onclick = attempt(() => raceGhost(boot.race.id, boot.seat));
