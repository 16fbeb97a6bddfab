const LOOK_EVERY_MS = 300;
const NEAR_PX = 300;
/** A glance elsewhere stops nothing. */
const PATIENCE_MS = 10_000;

/**
 * Keeps something going while an element is in sight, or nearly. One that isn't displayed is in sight when its page is.
 * Returns the way to stop.
 * @param {Element} element @param {() => () => void} start It returns the way to stop.
 */
export function whileInSight(element, start) {
  /** @type {(() => void) | null} */
  let stop = start();
  let seenAt = performance.now();
  const timer = setInterval(() => {
    const { top, bottom } = element.getBoundingClientRect();
    if (!document.hidden && top < innerHeight + NEAR_PX && bottom > -NEAR_PX) {
      seenAt = performance.now();
      stop ??= start();
    } else if (performance.now() - seenAt > PATIENCE_MS) {
      stop?.();
      stop = null;
    }
  }, LOOK_EVERY_MS);
  return () => {
    clearInterval(timer);
    stop?.();
  };
}
