// The entry point of the workers' pages. A HIT is a plain form; this makes it quick.

import { countDown } from "./clock.js";
import { listen } from "./controls.js";
import { Draft } from "./draft.js";
import { element } from "./element.js";
import { post, postUntilAnswered, requestPage, stateOf } from "./sending.js";
import { Stepper } from "./stepper.js";
import { prefer, preferences } from "./storage.js";
import { gettext } from "./text.js";

const LOOK_AGAIN_MS = 10_000;
let leaving;

function start() {
  leaving?.abort();
  leaving = new AbortController();
  const form = document.querySelector("#hit, #emptied-hit");
  if (form?.id === "hit") startHit(form, leaving.signal);
  else if (form) startEmptiedHit(form);
  else if (document.querySelector("main[data-temporary]")) keepLooking(leaving.signal);
  listEarlierDrafts(document.getElementById("earlier-drafts"), form?.action);
}

/** `list` names the user and, on one project's pages, the project. */
function listEarlierDrafts(list, currentUrl) {
  const { user, project } = list.dataset;
  for (const draft of Draft.all()) {
    const belongsHere = draft.user === user && (!project || draft.project === project);
    if (belongsHere && draft.url !== currentUrl) import("./earlier-drafts.js").then(({ report }) => report(draft, list));
  }
}

function startHit(form, signal) {
  // A preview has no draft.
  const draft = form.dataset.user ? new Draft({ ...form.dataset, url: form.action }) : null;
  const stepper = new Stepper(form, draft);
  // A reload now shows this very HIT, even after its time, and not the next.
  history.replaceState(null, "", form.action);
  listen(stepper, signal);
  const clock = form.querySelector(".clock"); // Practice has none.
  const announce = (text) => stepper.announce(text);
  if (clock?.hidden) import("./hold.js").then(({ keepHold }) => signal.aborted || keepHold(clock, announce, signal));
  else if (clock) countDown(clock, announce, signal);
  explainBrokenMedia(form);
  for (const box of document.querySelectorAll("[data-preference]")) {
    box.checked = preferences[box.dataset.preference];
    box.onchange = () => prefer(box.dataset.preference, box.checked);
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (stepper.unfinished >= 0) {
      stepper.go(stepper.unfinished);
      stepper.proceed();
    } else if (stepper.unanswered && stepper.current) stepper.go(stepper.questions.length);
    else if (!form.ariaBusy) send(form, draft);
  });
  document.getElementById("give-back")?.addEventListener("submit", (event) => {
    event.preventDefault();
    const { question, always } = event.target.dataset;
    const losesNothing = !stepper.questions.some(({ isBegun }) => isBegun) && !always;
    if (losesNothing || confirm(question)) giveBack(form, event.target, draft);
  });
  draft?.watch((isCleared) => warn(form, isCleared ? "closed-elsewhere" : "changed-elsewhere"), signal);
  addEventListener("beforeunload", (event) => draft?.isAtRisk && event.preventDefault(), { signal });
}

function startEmptiedHit(form) {
  const draft = new Draft({ ...form.dataset, url: form.action });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!form.ariaBusy) send(form, draft);
  });
}

/** Shows one of the page's warnings in place of any other. */
function warn(form, name) {
  for (const notice of form.querySelectorAll("[data-warning]")) notice.hidden = notice.dataset.warning !== name;
}

async function send(form, draft) {
  // An answer to a question that has been removed since is still paid.
  for (const box of form.querySelectorAll("[name=answered]")) {
    const state = draft.answers[box.value];
    if (state && !state.passed) box.checked = true;
  }
  form.ariaBusy = "true";
  const reply = await postUntilAnswered(form, () => warn(form, "retrying"));
  form.ariaBusy = null;
  // Any other page is the sign-in page or a refusal.
  if (!reply.page.querySelector("main[data-work]")) return warn(form, "refused");
  if (reply.status === 200) draft?.clear();
  show(reply);
}

async function giveBack(form, returnForm, draft) {
  form.ariaBusy = "true";
  // The redirect is not followed, or its page would use up the message for the worker. Nor does
  // it show success, as it may lead to the sign-in page.
  await post(returnForm, { redirect: "manual" });
  const { state, is_closed: isClosed } = await stateOf(draft.url);
  form.ariaBusy = null;
  if (!isClosed) return warn(form, state === "refused" ? "refused" : "not-returned");
  draft.clear();
  location.assign(returnForm.dataset.exit);
}

function show({ url, page }) {
  // Another language, or a new field's script, takes a whole page.
  const needs = (each) => each.documentElement.lang + each.querySelectorAll("head [type=module]").length;
  if (needs(page) !== needs(document)) return location.assign(url);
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
    const reply = document.hidden ? null : await requestPage(location.href);
    const main = reply?.page.querySelector("main[data-work]");
    if (main && main.dataset.reason !== reason) show(reply);
  }
}

function explainBrokenMedia(form) {
  for (const medium of form.querySelectorAll(".part :is(img, audio, video)")) {
    const explain = () => {
      const notice = gettext("This could not be loaded. Reload the page to try again, or flag the question.");
      const part = medium.closest(".part");
      if (!part.querySelector(".notice")) part.append(element("p", { className: "notice warn" }, notice));
    };
    medium.addEventListener("error", explain);
    if (medium.error || (medium.complete && medium.currentSrc && !medium.naturalWidth)) explain();
  }
}

start();
