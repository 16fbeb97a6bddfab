import { looseCard } from "../board/card.js";
import { VARIANTS } from "../engine/variants.js";
import { keepWaitingList } from "../lobby/waiting.js";
import { seekRival } from "../race/room/queue.js";
import { seedIn } from "../race/room/seed_field.js";
import { follow } from "../site/connection.js";
import { load } from "../site/loading.js";
import { giveWayToRaces, whenReplaced } from "../site/navigation/in_place.js";
import { leaveFor } from "../site/navigation/leaving.js";
import { explainSpectating, openRoom, raceABot, raceTheClock, spectatingChosen } from "../site/navigation/to_race.js";
import { keepUnderWay } from "../site/navigation/under_way.js";
import { ensurePlayer } from "../site/player.js";
import { choose } from "../site/shell.js";
import { t } from "../site/text.js";
import { attempt, showRefusal } from "../site/ui/dialogs.js";
import { byId, fill, h, icon } from "../site/ui/dom.js";
import { whileInSight } from "../site/ui/in_sight.js";
import { gamesUnderWay, unsentResults } from "../solo/saved.js";
import { keepShowcase } from "../watch/lists.js";
import { Tv } from "../watch/tv.js";

const variants = /** @type {HTMLFormElement} */ (byId("variants"));
const invitation = /** @type {HTMLFormElement} */ (byId("invitation"));
const seedField = /** @type {HTMLInputElement} */ (byId("seed"));
const openMatches = byId("open-matches");
const variant = () => String(new FormData(variants).get("variant"));
const seedTyped = () => seedIn(seedField, VARIANTS[variant()]);

for (const fan of document.querySelectorAll("[data-cards]")) {
  fan.append(...(fan.getAttribute("data-cards") ?? "").split(" ").map(looseCard));
}

function describeSeedField() {
  const isNumbered = VARIANTS[variant()].numberedDeals;
  fill(byId("seed-label"), t(isNumbered ? "home.number_or_seed" : "home.seed"));
  seedField.placeholder = t(isNumbered ? "home.number_hint" : "home.seed_hint");
  seedTyped();
}

// The form gets the focus whenever its dialog opens.
invitation.addEventListener("focusin", describeSeedField);
seedField.oninput = () => {
  // A chosen deal is what it is, so the form mustn't promise that it can be won.
  /** @type {HTMLSelectElement} */ (invitation.elements.namedItem("deal")).disabled = seedTyped() !== null;
};
variants.onchange = () => choose("variant", variant());
byId("race").onclick = attempt(() => seekRival(variant()));
byId("play-alone").onclick = attempt(() => leaveFor(`/play/${variant()}`));
byId("race-clock").onclick = attempt(() => raceTheClock(variant()));
byId("race-bot").onclick = attempt(() => raceABot(variant()));
byId("level").onchange = ({ target }) => choose("level", /** @type {HTMLSelectElement} */ (target).value);
for (const tick of document.querySelectorAll("#rated, #mixed")) {
  tick.addEventListener("change", () => {
    choose(tick.id, /** @type {HTMLInputElement} */ (tick).checked ? "on" : "off");
    byId("or-unrated").hidden = document.documentElement.dataset.rated === "off";
  });
}
for (const type of ["focusin", "change"]) invitation.addEventListener(type, () => explainSpectating(invitation));
invitation.onsubmit = attempt(() => {
  const fields = new FormData(invitation);
  const settings = {
    ...spectatingChosen(fields),
    variant: variant(),
    deal: fields.get("deal") ?? undefined,
    seats: Number(fields.get("seats")),
    time_limit_s: Number(fields.get("time_limit_s")) || null,
    countdown_s: Number(fields.get("countdown_s")),
    seed: seedTyped(),
  };
  // Whoever is seated can't make a key.
  return openRoom(settings, settings.spectate === "commentated" ? null : "seated");
});

keepUnderWay(byId("under-way"));
fill(
  byId("solo-games"),
  gamesUnderWay().map((name) =>
    h(
      "a",
      { class: "button primary", href: `/play/${name}` },
      icon("play"),
      t("home.continue", { variant: t(`variant.${name}_short`) }),
    ),
  ),
);
if (unsentResults().length) load(import.meta.resolve("../solo/results.js")).then(({ sendResults }) => sendResults());
whenReplaced(
  follow("my_matches", async ({ matches }) => {
    if (matches.length === 0 && openMatches.hidden) return;
    (await load(import.meta.resolve("../site/open_matches.js"))).showOpenMatches(openMatches, matches);
  }),
);
// A ban has its banner.
ensurePlayer().catch((error) => error.code === "banned" || showRefusal(error));
whenReplaced(whileInSight(document.body, keepWaitingList));
load(import.meta.resolve("../lobby/welcome.js")).then(({ keepWelcome }) => variants.isConnected && keepWelcome());
whenReplaced(whileInSight(byId("showcase"), () => keepShowcase(byId("showcase"))));
whenReplaced(
  whileInSight(byId("small-tv"), () => {
    const tv = new Tv((isOn) => byId("small-tv").toggleAttribute("hidden", !isOn), true);
    tv.run();
    return () => tv.stop();
  }),
);
giveWayToRaces();
