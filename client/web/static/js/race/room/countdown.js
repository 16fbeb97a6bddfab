import { sound } from "../../site/device/sound.js";
import { byId, fill } from "../../site/ui/dom.js";

/** @import { RaceClock } from "../../net/clock.js" */

let ticking = 0;

/** Count down to the clock's zero; or with none, stop. @param {RaceClock | null} clock */
export function countDown(clock) {
  const digits = byId("countdown-digits");
  byId("countdown").hidden = !clock;
  clearInterval(ticking);
  if (!clock) return;
  const show = () => {
    const seconds = String(Math.max(Math.ceil(-clock.ms / 1000), 1));
    if (digits.textContent === seconds) return;
    fill(digits, seconds);
    sound("tick");
  };
  ticking = setInterval(show, 50);
  show();
}
