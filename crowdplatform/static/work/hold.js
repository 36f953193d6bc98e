// Where nobody is paid, a HIT's time starts again while its worker is at the page. The clock shows
// only when the time is nearly up all the same.

import { countDown } from "./clock.js";
import { post } from "./sending.js";

const SIGNS_OF_LIFE = ["keydown", "pointerdown", "pointermove", "scroll", "timeupdate", "focus"];

export function keepHold(clock, announce, signal) {
  const form = document.getElementById("renew");
  const limit = Number(form.dataset.limit);
  let counting, timer, renewAt;

  function expect(seconds) {
    counting?.abort();
    counting = new AbortController();
    clearTimeout(timer);
    const end = Date.now() + seconds * 1000;
    renewAt = end - limit * 900;
    clock.hidden = true;
    const show = () => {
      clock.dataset.seconds = (end - Date.now()) / 1000;
      clock.hidden = false;
      countDown(clock, announce, AbortSignal.any([signal, counting.signal]));
    };
    // A timer cannot wait for more than 24 days.
    timer = setTimeout(show, Math.min((seconds - Math.min(60, limit / 3)) * 1000, 2 ** 31 - 1));
  }

  async function renew() {
    if (Date.now() < renewAt) return;
    renewAt = Date.now() + Math.min(30, limit / 10) * 1000;
    const reply = await post(form, { redirect: "manual" });
    const seconds = reply?.status === 200 && JSON.parse(reply.text).seconds_left;
    if (seconds && !signal.aborted) expect(seconds);
  }

  expect(Number(clock.dataset.seconds));
  for (const name of SIGNS_OF_LIFE) addEventListener(name, renew, { signal, capture: true, passive: true });
  signal.addEventListener("abort", () => clearTimeout(timer));
  renew();
}
