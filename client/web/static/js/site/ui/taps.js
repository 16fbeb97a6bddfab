/** A control that appears under a finger ignores that tap, so a double tap can't press two different things. */

const CONTROLS = "button, a[href], summary";
const DOUBLE_TAP_MS = 500;
const FINGER_PX = 24;

/** @typedef {{ x: number, y: number, at: number, nearby: Map<Element, string> }} Press With the controls that it could have meant, and their labels. */

/** @type {Press | null} */
let latest = null;
/** @type {Press | null} */
let previous = null;

/** A clock in a control's text doesn't make it another control. @param {Element | null} control */
const labelOf = (control) => control?.textContent?.replace(/\d/g, "") ?? "";

/** @param {MouseEvent} event @returns {Press} */
function pressOf({ clientX: x, clientY: y, pageX, pageY, timeStamp: at }) {
  // A browser lends a tap to a control that it just misses.
  const steps = [-FINGER_PX, 0, FINGER_PX];
  const found = steps.flatMap((dx) => steps.map((dy) => document.elementFromPoint(x + dx, y + dy)?.closest(CONTROLS)));
  return {
    x: pageX,
    y: pageY,
    at,
    nearby: new Map(found.flatMap((control) => (control ? [[control, labelOf(control)]] : []))),
  };
}

/** @param {Press} one @param {Press} other */
const areOneGesture = (one, other) =>
  other.at - one.at < DOUBLE_TAP_MS && Math.hypot(other.x - one.x, other.y - one.y) < FINGER_PX;

/** @param {PointerEvent} event */
function notePress(event) {
  [previous, latest] = [latest, pressOf(event)];
}

/** @param {MouseEvent} event */
function ignoreIfUnmeant(event) {
  const control = event.target instanceof Element ? event.target.closest(CONTROLS) : null;
  // A click with no pointer behind it is a key, a screen reader or a script.
  if (!control || !latest || event.detail === 0) return;
  const presses = previous && areOneGesture(previous, latest) ? [previous, latest] : [latest];
  if (presses.every((press) => press.nearby.get(control) === labelOf(control))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener("pointerdown", notePress, true);
addEventListener("click", ignoreIfUnmeant, true);

export {};
