/** Lists what doesn't fit the screen, in the open dialog or else on the page. */
// biome-ignore lint/correctness/noUnusedVariables: `Person.misfits` calls it in the page.
function misfits() {
  const SHORTEST_NAME_EM = 3.5;
  const LEAST_GAP_PX = 3;
  const NARROWEST_CARD_PX = document.querySelector("#theatre") ? 24 : 12;
  const SHORT_WORDS = /(?<![\p{L}\d])\p{L}{2,9}(?![\p{L}\d])/gu;
  const root = document.querySelector("dialog[open]") ?? document.body;
  const found = [];

  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) found.push("the page scrolls sideways");
  if (root.matches("dialog") && root.scrollWidth > root.clientWidth) found.push("the dialog scrolls sideways");
  const inHeader = [...document.querySelectorAll("header.site :is(a, button)")]
    .filter((each) => each.checkVisibility())
    .map((each) => each.getBoundingClientRect());
  if (inHeader.some((one) => inHeader.some((other) => one.top >= other.bottom - 1))) found.push("the header wraps");
  const cards = [...root.querySelectorAll(".board .card")].filter((card) => card.checkVisibility());
  if (cards.some((card) => card.offsetWidth < NARROWEST_CARD_PX)) found.push("the cards are squeezed");

  const ancestry = (element) => (element ? [element, ...ancestry(element.parentElement)] : []);
  const lines = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data, parentElement } = walker.currentNode;
    const text = data.trim();
    if (!text || parentElement.closest("svg") || !parentElement.checkVisibility({ visibilityProperty: true })) continue;
    const around = ancestry(parentElement).map((element) => ({ element, style: getComputedStyle(element) }));
    if (around.some(({ style }) => style.clipPath !== "none")) continue;
    const boxes = around.filter(({ style }) => !["inline", "contents"].includes(style.display));
    const layer = around.find(
      ({ style }) => ["fixed", "sticky"].includes(style.position) || style.overflowY === "auto",
    )?.element;
    const range = new Range();
    // Large text may break a long word anywhere, which must not hide a column that has been squeezed.
    for (const word of page.hasAttribute("data-cramped") && !parentElement.closest("code, bdi")
      ? data.matchAll(SHORT_WORDS)
      : []) {
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) found.push(`"${word[0]}" is broken`);
    }
    range.setStart(walker.currentNode, data.indexOf(text));
    range.setEnd(walker.currentNode, data.indexOf(text) + text.length);
    for (let { left, right, top, bottom, height } of range.getClientRects()) {
      // The lines after a clamp's last one give way to its ellipsis.
      if (
        boxes[0].style.webkitLineClamp !== "none" &&
        top + height / 2 > boxes[0].element.getBoundingClientRect().bottom
      )
        break;
      let isLifted = false;
      for (const { element, style } of boxes) {
        if (isLifted && style.position === "static") continue;
        isLifted = style.position === "absolute";
        const box = element.getBoundingClientRect();
        // A wide table or a bracket may scroll in a frame of its own.
        if (style.overflowX === "auto" && element !== root) break;
        if (style.textOverflow === "ellipsis" && right > box.right + 1) {
          if (box.width < SHORTEST_NAME_EM * parseFloat(style.fontSize)) found.push(`"${text}" shrinks to nothing`);
          right = box.right;
        }
        const isCutBelow = style.overflowY === "hidden" && bottom - height / 4 > box.bottom;
        if (left < box.left - 1 || right > box.right + 1 || isCutBelow) {
          found.push(`"${text}" sticks out of ${element.cloneNode().outerHTML}`);
          break;
        }
        if (element === root || style.position === "fixed") break;
      }
      lines.push({
        text,
        left,
        right,
        top: top + height / 4,
        bottom: bottom - height / 4,
        block: boxes[0].element,
        layer,
      });
    }
  }

  for (const [n, one] of lines.entries()) {
    for (const other of lines.slice(n + 1)) {
      if (one.block === other.block || one.layer !== other.layer) continue;
      const gap = Math.max(one.left - other.right, other.left - one.right);
      if (gap < LEAST_GAP_PX && one.top < other.bottom && other.top < one.bottom) {
        found.push(`"${one.text}" runs into "${other.text}"`);
      }
    }
  }
  return [...new Set(found)];
}
