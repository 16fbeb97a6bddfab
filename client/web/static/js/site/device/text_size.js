import { h } from "../ui/dom.js";

/** In rem. A phone of 320 px with ordinary text is 20 wide. */
const CRAMPED = { width: 19, height: 15 };

/**
 * Marks the page `data-cramped` while its text is large for its window. A media query wouldn't do, since it misses text
 * that a phone's settings or a reader's own style sheet have enlarged.
 */
export function followTextSize() {
  const root = document.documentElement;
  const check = () => {
    const rem = parseFloat(getComputedStyle(root).fontSize);
    const isLow =
      innerHeight < CRAMPED.height * rem && innerHeight < root.clientWidth && !document.activeElement?.matches("input");
    root.toggleAttribute("data-cramped", root.clientWidth < CRAMPED.width * rem || isLow);
  };
  const gauge = document.body.appendChild(h("div", { class: "unseen", style: "width: 1rem" }));
  new ResizeObserver(() => requestAnimationFrame(check)).observe(gauge);
  addEventListener("resize", check);
  check();
}
