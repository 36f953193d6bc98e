// The labelling page's entry point. The page is a plain form; this makes it quick.

import { countDown } from "./clock.js";
import { listen } from "./controls.js";
import { element } from "./element.js";
import { postUntilAnswered, request } from "./sending.js";
import { Stepper } from "./stepper.js";
import { Draft, prefer, preferences } from "./storage.js";

const LOOK_AGAIN_MS = 10_000;
let leaving;

function start() {
  leaving?.abort();
  leaving = new AbortController();
  const form = document.getElementById("hit");
  if (form) startHit(form, leaving.signal);
  else if (document.querySelector("main[data-temporary]")) keepLooking(leaving.signal);
}

function startHit(form, signal) {
  const draft = form.dataset.owner ? new Draft(form.dataset.owner, form.action) : null;
  const stepper = new Stepper(form, draft);
  // A reload now shows this very HIT, even after its time, and not the next.
  history.replaceState(null, "", form.action);
  listen(stepper, signal);
  countDown(form.querySelector(".clock"), (text) => stepper.announce(text), signal);
  offerEarlierHit(form, draft?.earlier());
  explainBrokenMedia(form);
  for (const box of document.querySelectorAll("[data-preference]")) {
    box.checked = preferences[box.dataset.preference];
    box.onchange = () => prefer(box.dataset.preference, box.checked);
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (stepper.unanswered && stepper.current) stepper.go(stepper.questions.length);
    else if (!form.ariaBusy) send(form, draft);
  });
  document.getElementById("give-back")?.addEventListener("submit", (event) => {
    const hasAnswers = stepper.unanswered < stepper.questions.length;
    if (!hasAnswers || confirm("Return this HIT? Your answers in it will not be sent.")) draft.clear();
    else event.preventDefault();
  });
}

async function send(form, draft) {
  form.ariaBusy = "true";
  const reply = await postUntilAnswered(form.action, new URLSearchParams(new FormData(form)), () => {
    Object.assign(form.querySelector("[data-trouble]"), {
      hidden: false,
      textContent: "The site cannot be reached. Your answers are safe here, and will be sent as soon as it can.",
    });
  });
  // Anything else is the sign-in page or a stale form. The draft then brings the choices back.
  if (!reply.page.querySelector("main[data-work]")) return location.reload();
  if (reply.status === 200) draft?.clear();
  show(reply);
}

function show({ url, page }) {
  document.querySelector("main").replaceWith(page.querySelector("main"));
  document.title = page.title;
  history.replaceState(null, "", url);
  scrollTo(0, 0);
  document.querySelector("h1[tabindex]")?.focus();
  start();
}

async function keepLooking(signal) {
  const { reason } = document.querySelector("main").dataset;
  while (!signal.aborted) {
    // Uneven, so that a waiting crowd does not all ask at once.
    await new Promise((resume) => setTimeout(resume, LOOK_AGAIN_MS * (0.5 + Math.random())));
    // A HIT taken by a tab that nobody watches would only be kept from others.
    const reply = document.hidden ? null : await request(location.href);
    const main = reply?.page.querySelector("main[data-work]");
    if (main && main.dataset.reason !== reason) show(reply);
  }
}

async function offerEarlierHit(form, url) {
  const reply = url && (await request(url));
  if (!reply) return;
  // It may have been submitted after all, with only the reply lost.
  if (reply.url !== url || reply.status !== 200) return new Draft(form.dataset.owner, url).clear();
  const notice = form.querySelector("[data-earlier]");
  notice.querySelector("a").href = url;
  notice.hidden = false;
}

function explainBrokenMedia(form) {
  for (const medium of form.querySelectorAll(".part :is(img, audio, video)")) {
    const explain = () => {
      const notice = "This could not be loaded. Reload the page to try again, or flag the question.";
      const part = medium.closest(".part");
      if (!part.querySelector(".notice")) part.append(element("p", { className: "notice warn" }, notice));
    };
    medium.addEventListener("error", explain);
    if (medium.error || (medium.complete && medium.currentSrc && !medium.naturalWidth)) explain();
  }
}

start();
