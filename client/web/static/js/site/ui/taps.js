/** A control that appears under a finger ignores that tap, and a dialog the Enter that opened it. */

const CONTROLS = "button, a[href], summary";
export const DOUBLE_TAP_MS = 500;
const FINGER_PX = 24;

/** @typedef {{ x: number, y: number, pageX: number, pageY: number, at: number, nearby: Map<Element, string> }} Press With the controls that it could have meant, and their labels. */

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
    x,
    y,
    pageX,
    pageY,
    at,
    nearby: new Map(found.flatMap((control) => (control ? [[control, labelOf(control)]] : []))),
  };
}

/** @param {Press} one @param {Press} other */
function areOneGesture(one, other) {
  // When what was pressed goes, the page may get shorter, and so scroll under the finger.
  const hasGone = [...one.nearby.keys()].some((control) => !control.isConnected);
  const distance = hasGone
    ? Math.hypot(other.x - one.x, other.y - one.y)
    : Math.hypot(other.pageX - one.pageX, other.pageY - one.pageY);
  return other.at - one.at < DOUBLE_TAP_MS && distance < FINGER_PX;
}

/** @param {PointerEvent} event */
function notePress(event) {
  [previous, latest] = [latest, pressOf(event)];
}

/** @param {MouseEvent} event */
function ignoreIfUnmeant(event) {
  const control = event.target instanceof Element ? event.target.closest(CONTROLS) : null;
  // A click with no pointer behind it is a key, a screen reader or a script.
  if (!control || !latest || event.detail === 0) return;
  const presses = previous && (event.detail > 1 || areOneGesture(previous, latest)) ? [previous, latest] : [latest];
  if (presses.every((press) => press.nearby.get(control) === labelOf(control))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @type {KeyboardEvent | null} */
let latestKey = null;

/** @param {KeyboardEvent} event */
function ignoreSecondEnter(event) {
  const earlier = latestKey;
  if (["Enter", " "].includes(event.key) && earlier?.key === event.key) {
    const dialogOf = (/** @type {Event} */ { target }) => target instanceof Element && target.closest("dialog");
    const isQuick = event.repeat || event.timeStamp - earlier.timeStamp < DOUBLE_TAP_MS;
    if (isQuick && dialogOf(event) !== dialogOf(earlier)) {
      event.preventDefault();
      return event.stopImmediatePropagation();
    }
  }
  latestKey = event;
}

addEventListener("pointerdown", notePress, true);
addEventListener("click", ignoreIfUnmeant, true);
addEventListener("keydown", ignoreSecondEnter, true);
