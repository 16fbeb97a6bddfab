import { looseCard } from "../board/card.js";
import { openRoom, practise, raceABot, spectatingChosen } from "../race/going.js";
import { seekRival } from "../race/queue.js";
import { byId } from "../site/dom.js";
import { attempt, showRefusal } from "../site/notices.js";
import { ensurePlayer } from "../site/player.js";
import { choose } from "../site/shell.js";
import { keepShowcase } from "../watch/lists.js";

const variants = /** @type {HTMLFormElement} */ (byId("variants"));
const invitation = /** @type {HTMLFormElement} */ (byId("invitation"));
const variant = () => String(new FormData(variants).get("variant"));

for (const fan of document.querySelectorAll("[data-cards]")) {
  fan.append(...(fan.getAttribute("data-cards") ?? "").split(" ").map(looseCard));
}

variants.onchange = () => choose("variant", variant());
byId("race").onclick = attempt(() => seekRival(variant()));
byId("practice").onclick = attempt(() => practise(variant()));
byId("race-bot").onclick = attempt(() => raceABot(variant()));
byId("level").onchange = ({ target }) => choose("level", /** @type {HTMLSelectElement} */ (target).value);
document
  .querySelector("#rated")
  ?.addEventListener("change", ({ target }) =>
    choose("rated", /** @type {HTMLInputElement} */ (target).checked ? "on" : "off"),
  );
invitation.onsubmit = attempt(() => {
  const fields = new FormData(invitation);
  const settings = {
    ...spectatingChosen(fields),
    variant: variant(),
    deal: fields.get("deal"),
    seats: Number(fields.get("seats")),
    time_limit_s: Number(fields.get("time_limit_s")) || null,
    countdown_s: Number(fields.get("countdown_s")),
    seed: String(fields.get("seed")).trim() || null,
  };
  return openRoom(settings, "seated");
});

ensurePlayer().catch(showRefusal);
keepShowcase(byId("showcase"));
