// Shows a HIT one question at a time, and then its answers for checking.

import { element } from "./element.js";
import { Question } from "./question.js";
import { preferences } from "./storage.js";
import { noteChange } from "./taps.js";
import { gettext, ngettext } from "./text.js";

const PRELOADED = 4;

export class Stepper {
  /** The current question's index. One past the last is the review. */
  position = 0;

  constructor(form, draft) {
    this.form = form;
    this.draft = draft;
    this.review = form.querySelector(".review");
    this.submit = form.querySelector("[data-submit]");
    const conditions = JSON.parse(form.querySelector("#conditions")?.textContent ?? "{}");
    this.questions = [...form.querySelectorAll(".question")].map((section) => new Question(section, conditions));
    this.steps = this.questions.map((_, index) =>
      element("button", { type: "button", onclick: () => this.go(index) }, String(index + 1)),
    );
    form.querySelector(".steps").append(...this.steps);
    form.classList.add("stepped");
    form.noValidate = true;

    for (const question of this.questions) question.hide();
    this.#restore();
    const faulty = this.questions.findIndex(({ section }) => section.querySelector("[data-error]"));
    if (faulty >= 0 || "filled" in form.dataset) this.go(faulty);
    else this.#resume(0);
  }

  get current() {
    return this.questions[this.position];
  }

  get unanswered() {
    return this.questions.filter((question) => !question.isAnswered).length;
  }

  /** The index of the first question that is begun but could not be sent, or -1. */
  get unfinished() {
    return this.questions.findIndex((question) => question.isBegun && !question.isAnswered);
  }

  go(position) {
    this.current?.hide();
    this.position = Math.max(0, Math.min(position, this.questions.length));
    noteChange();
    this.review.hidden = Boolean(this.current);
    this.#drawSteps();
    if (this.current) this.current.show();
    else this.#showReview();
    this.questions.slice(this.position, this.position + PRELOADED).forEach((question, ahead) => {
      question.preload(ahead < 2);
    });
    this.#bringIntoView();
  }

  /** The active field is done with: ask for the next thing, or move on. */
  advance() {
    if (!this.current.askNextField()) this.finish();
  }

  /** The fields are done with. The confidence is asked for once, and can be passed over. */
  finish() {
    const { current } = this;
    if (current.active && current.isAnswered && !current.isComplete) current.askWhatIsMissing();
    else this.proceed();
  }

  /** Leaves the question if it can be sent, with or without a confidence, and else says why not. */
  proceed() {
    if (!this.current.isAnswered) {
      this.current.unfinishedField?.showFault();
      return this.current.askWhatIsMissing();
    }
    this.save();
    this.announce(`${this.position + 1}. ${this.current.summary}`);
    // The page opened them for a newcomer, who has now begun.
    const instructions = this.form.querySelector("[data-folds]");
    for (const name of ["open", "data-folds"]) instructions?.removeAttribute(name);
    this.#resume(this.position + 1);
    if (!this.current && !this.unanswered && !preferences.review) this.form.requestSubmit(this.submit);
  }

  announce(text) {
    this.form.querySelector(".last").textContent = text;
  }

  save() {
    this.draft?.save(this.current.key, this.current.state);
    this.#drawSteps();
  }

  #restore() {
    for (const [key, state] of Object.entries(this.draft?.answers ?? {})) {
      const question = this.questions.find((each) => each.key === key);
      if (this.form.querySelector(`[name=answered][value="${key}"]`)) continue;
      if (!question) {
        this.form.querySelector("[data-released]")?.removeAttribute("hidden");
        this.draft.save(key, undefined);
      } else if (!question.isBegun) question.state = state;
    }
  }

  /** Goes to the next thing that is still to be asked, or else to the review. */
  #resume(from) {
    const index = this.questions.findIndex((question, at) => at >= from && !question.isComplete);
    this.go(index >= 0 ? index : this.questions.length);
    if (this.current?.isBegun) this.current.askWhatIsMissing();
  }

  #drawSteps() {
    const tabStop = Math.min(this.position, this.steps.length - 1);
    this.questions.forEach((question, index) => {
      Object.assign(this.steps[index], {
        className: question.passed ? "passed" : question.isComplete ? "answered" : "",
        ariaLabel: gettext("Question %(number)s: %(answer)s", { number: index + 1, answer: question.summary }),
        ariaCurrent: index === this.position ? "step" : null,
        tabIndex: index === tabStop ? 0 : -1,
      });
    });
    const { parentElement: strip, offsetLeft } = this.steps[tabStop];
    strip.scrollLeft = offsetLeft - strip.clientWidth / 2;
    this.submit.classList.toggle("primary", !this.unanswered);
  }

  #showReview() {
    const unanswered = this.questions.filter((question) => !question.isBegun).length;
    const note = this.review.querySelector("p");
    note.textContent = unanswered ? fateOf(unanswered, note.dataset.mode) : gettext("Choose any to change it, or submit.");
    if (this.unfinished >= 0) note.textContent = gettext("Finish or skip question %(number)s before you submit.", { number: this.unfinished + 1 });
    this.review.querySelector("ol").replaceChildren(
      ...this.questions.map((question, index) => {
        const picture = question.section.querySelector(".part img");
        const texts = [...question.section.querySelectorAll(".part.text > :not(figcaption, .bench)")];
        const glimpse = texts.map((text) => text.textContent.trim().slice(0, 80)).join(" · ");
        const button = element(
          "button",
          { type: "button", className: this.steps[index].className, onclick: () => this.go(index) },
          element("i", {}, String(index + 1)),
          picture && element("img", { alt: "", loading: "lazy", src: picture.src }),
          element("span", {}, element("b", {}, question.summary), " ", element("small", { dir: "auto" }, glimpse)),
        );
        return element("li", {}, button);
      }),
    );
    this.submit.focus({ preventScroll: true });
  }

  /** After an answer far down a long question, the next one is read from its top. */
  #bringIntoView() {
    const section = this.current?.section ?? this.review;
    if (section.getBoundingClientRect().top < 0) section.scrollIntoView();
  }
}

function fateOf(unanswered, mode) {
  if (mode === "quiz") {
    return ngettext(
      "%(count)s question has no answer, and will count as wrong.",
      "%(count)s questions have no answer, and will count as wrong.",
      unanswered,
    );
  }
  return ngettext(
    "%(count)s question has no answer, and will go back to be answered later.",
    "%(count)s questions have no answer, and will go back to be answered later.",
    unanswered,
  );
}
