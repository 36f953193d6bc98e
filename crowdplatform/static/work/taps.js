// A double tap means one thing. Its second half must not land on what the first brought into view.

const DOUBLE_TAP_MS = 400;
const SAME_SPOT_PX = 30;

let previous = null;
let changedAt = -Infinity;
let isFinger = false;
let isPressed = false;

/** Says that something else may now lie under the pointer. */
export function noteChange() {
  changedAt = performance.now();
}

/** A mouse counts its own clicks. Some touch screens call each tap the first. */
function isRepeat(click) {
  if (click.detail !== 1) return click.detail > 1;
  if (!isFinger || !previous) return false;
  const distance = Math.hypot(click.clientX - previous.clientX, click.clientY - previous.clientY);
  return click.timeStamp - previous.timeStamp < DOUBLE_TAP_MS && distance < SAME_SPOT_PX;
}

function onClick(click) {
  if (!isPressed) return; // It came from a key, or from a <label> that passes its click on.
  isPressed = false;
  const isStray = isRepeat(click) && performance.now() - changedAt < DOUBLE_TAP_MS;
  if (isStray && click.target.closest(".answer, .review, .control, label-picker")) {
    click.preventDefault();
    click.stopPropagation();
  } else previous = click;
}

function onPress({ pointerType }) {
  isPressed = true;
  isFinger = pointerType !== "mouse";
}

addEventListener("pointerdown", onPress, { capture: true });
addEventListener("click", onClick, { capture: true });
