import { request } from "../net/api.js";
import { whenReplaced } from "../site/in_place.js";

/**
 * Read something now and then for as long as the page is seen. Returns a function that reads it again at once.
 * @param {string} path @param {number} everyMs @param {(answer: any) => void} show
 */
export function keepReading(path, everyMs, show) {
  let timer = 0;
  let latest = 0;
  async function read() {
    clearTimeout(timer);
    const turn = ++latest;
    const answer = document.hidden ? null : await request("GET", path).catch(() => null);
    if (turn !== latest) return;
    if (answer) show(answer);
    timer = setTimeout(read, everyMs);
  }
  document.addEventListener("visibilitychange", read);
  whenReplaced(() => {
    document.removeEventListener("visibilitychange", read);
    clearTimeout(timer);
    latest++;
  });
  read();
  return read;
}
