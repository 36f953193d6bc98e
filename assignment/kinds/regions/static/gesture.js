// One press of a mouse, finger or pen, which ends as a tap or as a drag.

/** A press that strays less than this many pixels is a tap. */
const SLOP = { mouse: 3, pen: 5, touch: 8 };

/**
 * Follows the press that began with `down`. It calls `drag` at each move and then `drop`, or else `tap`.
 * Returns a function that abandons it. However it ends, `tidy` is called first.
 */
export function follow(surface, down, { tap, drag, drop, tidy }) {
  const ended = new AbortController();
  let isDrag = false;

  function end() {
    if (ended.signal.aborted) return;
    ended.abort();
    tidy();
  }

  function on(type, handle) {
    surface.addEventListener(type, (event) => event.pointerId === down.pointerId && handle(event), ended);
  }

  on("pointermove", (event) => {
    isDrag ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > (SLOP[down.pointerType] ?? SLOP.mouse);
    if (isDrag) drag(event);
  });
  on("pointerup", (event) => {
    end();
    (isDrag ? drop : tap)?.(event);
  });
  on("pointercancel", end);
  surface.setPointerCapture(down.pointerId);
  return end;
}

/**
 * Hides a finger's moves from the browser, from the first that `isOurs` by how far it has gone and
 * what it pressed. The browser would take a quick drag for a fling, and spend the next tap on stopping that.
 */
export function keepTouches(surface, isOurs) {
  let [start, isKept] = [null, false];
  surface.addEventListener("touchstart", ({ touches }) => ([start, isKept] = [touches[0], false]), { passive: true });
  const onMove = (event) => {
    const [{ clientX, clientY }] = event.touches;
    isKept ||= isOurs(Math.abs(clientX - start.clientX), Math.abs(clientY - start.clientY), event);
    if (isKept && event.cancelable) event.preventDefault();
  };
  surface.addEventListener("touchmove", onMove, { passive: false });
}
