import "../site/shell.js";
import { reason } from "../race/result/standings.js";
import { boot } from "../site/boot.js";
import { raceGhost } from "../site/navigation/to_race.js";
import { attempt } from "../site/ui/dialogs.js";
import { byId, fill } from "../site/ui/dom.js";

fill(byId("to-beat"), reason({ ...boot.race, seats: [boot.race.seats[boot.seat]] }));
byId("accept").onclick = attempt(() => raceGhost(boot.race.id, boot.seat));
