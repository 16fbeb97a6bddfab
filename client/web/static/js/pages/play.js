/** The solo game. The fragment may ask for the lesson, or for a deal, with or without moves. */

import "../site/shell.js";
import { boot } from "../site/boot.js";
import { listen } from "../site/connection.js";
import { raceTheClock } from "../site/navigation/to_race.js";
import { t } from "../site/text.js";
import { attempt, closeButton, confirmed, showDialog } from "../site/ui/dialogs.js";
import { byId, h } from "../site/ui/dom.js";
import { cleanSeed, nextDeal } from "../solo/dealing.js";
import { SoloGame } from "../solo/game.js";
import { sendResults } from "../solo/results.js";
import { unsentResults } from "../solo/saved.js";
import { SoloView } from "../solo/view.js";

document.body.dataset.view = "table";
byId("table").hidden = false;
// A reload loses nothing here, so the page follows a login or an upgrade as others do.
byId("table").toggleAttribute("data-saved");
byId("small-print").hidden = true;
const view = new SoloView(SoloGame.saved(boot.variant) ?? nextDeal(boot.variant));
view.game.save();

async function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  if (!location.hash) return;
  // A reload goes on with the game, and doesn't start it again.
  history.replaceState(null, "", location.pathname);
  if (asked.has("lesson")) return view.teach();
  const seed = cleanSeed(asked.get("seed"));
  const moves = asked.get("moves")?.split(" ").filter(Boolean) ?? [];
  const game = seed && SoloGame.dealt(boot.variant, seed, moves.length ? "position" : "seed", moves);
  if (!game) return showDialog(t("solo.bad_address"), h("p", {}, t("solo.bad_address_means")), closeButton());
  const { isPlaying, saved } = view.game;
  // Another try from a position of the same deal loses nothing worth a question.
  const isUnderWay = isPlaying && saved.moves > 0 && (view.game.counts || saved.seed !== seed);
  const means = `${t("solo.replace_means")} ${view.game.counts ? t("solo.leaving") : ""}`;
  if (!isUnderWay || (await confirmed(t("solo.replace_sure"), means, t("solo.replace")))) view.begin(game);
}

followAddress();
addEventListener("hashchange", followAddress);
byId("race-clock").onclick = attempt(() => raceTheClock(boot.variant));
byId("again-lesson").onclick = () => view.teach();
listen({ opened: sendResults });
addEventListener("online", () => unsentResults().length && sendResults());
