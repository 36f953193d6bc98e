// One question of the HIT: its fields, which of them the keys now go to, and what else it asks.

import { element } from "./element.js";
import { Field, nameOf } from "./field.js";
import { gettext } from "./text.js";

// Focusing a box there would cover the question with the on-screen keyboard.
export const isTouchScreen = matchMedia("(pointer: coarse)");

export class Question {
  /** The field that the keys go to, or null while the confidence is asked. */
  active = null;

  constructor(section, conditions) {
    this.section = section;
    this.conditions = conditions;
    this.key = section.dataset.key;
    this.fields = [...section.querySelectorAll(".control")].map((box) => new Field(box));
    this.passes = [...section.querySelectorAll(".passes input")];
    this.confidences = [...section.querySelectorAll("[name^=confidence-]")];
    this.note = section.querySelector("[name^=note-]");
    for (const field of this.fields) {
      field.picker?.input.removeAttribute("name"); // A search is no answer until a label is picked.
      field.box.addEventListener("focusin", () => this.#activate(field));
    }
    this.#applyConditions();
  }

  /** The fields whose conditions hold. */
  get asked() {
    return this.fields.filter(({ box }) => !box.hidden);
  }

  /** "skip", "flag" or undefined. */
  get passed() {
    return this.passes.findLast(({ checked }) => checked)?.value;
  }

  get confidence() {
    return this.confidences.find(({ checked }) => checked);
  }

  get unfinishedField() {
    return this.passed ? undefined : this.asked.find((field) => field.fault);
  }

  get isBegun() {
    return Boolean(this.passed) || this.asked.some((field) => field.state.length || field.search);
  }

  /** Whether the server would take it. */
  get isAnswered() {
    return this.isBegun && !this.unfinishedField;
  }

  /** Whether its confidence has been given too. */
  get isComplete() {
    return this.isAnswered && Boolean(this.passed || !this.confidences.length || this.confidence);
  }

  /** The answer in words. */
  get summary() {
    if (!this.isBegun) return gettext("No answer");
    if (this.passed) return this.passed === "skip" ? gettext("Skipped") : gettext("Flagged");
    if (this.unfinishedField) return gettext("Unfinished: %(field)s", { field: this.unfinishedField.title });
    const values = this.asked.map((field) => field.summary).filter(Boolean).join(" · ");
    if (!this.confidences.length) return values;
    const confidence = this.confidence ? nameOf(this.confidence).toLowerCase() : gettext("no confidence given");
    return `${values} (${confidence})`;
  }

  /** What a draft keeps. Drafts outlive an upgrade, so the setter must go on reading this form. */
  get state() {
    if (!this.isBegun) return undefined;
    const values = Object.fromEntries(this.fields.map((field) => [field.key, field.state]));
    return { values, passed: this.passed, confidence: this.confidence?.value, note: this.note?.value };
  }

  set state({ values = {}, passed, confidence, note }) {
    for (const [key, entries] of Object.entries(values)) {
      for (const { shown } of this.#field(key)?.restore(entries) ?? []) {
        this.#warn(gettext("Your answer “%(shown)s” is no longer offered. Choose another.", { shown }));
      }
    }
    for (const option of this.passes) option.checked = option.value === passed;
    for (const option of this.confidences) option.checked = option.value === confidence;
    if (this.note) this.note.value = note ?? "";
    this.#applyConditions();
  }

  /** The input that a key stands for. After the last field, the digits go to the confidence. */
  inputFor(key) {
    const inputs = [...(this.active?.options ?? this.confidences), ...this.passes];
    return inputs.find((input) => input.dataset.shortcut === key.toLowerCase());
  }

  /** A value takes the place of a skip or a flag. A new value voids the confidence, but a comment does not. */
  entered(field) {
    for (const option of [...this.passes, ...(field.isComment ? [] : this.confidences)]) option.checked = false;
    this.#applyConditions();
    this.#activate(field);
  }

  pass(chosen) {
    for (const option of [...this.passes, ...this.confidences]) option.checked = option === chosen;
  }

  /** Asks for the field after the active one. Returns whether the worker stays at this question. */
  askNextField() {
    const { active, asked } = this;
    if (!active || this.passed) return false;
    const next = active.fault ? active : asked[asked.indexOf(active) + 1];
    if (next === active) active.showFault();
    if (next) this.#ask(next);
    return Boolean(next);
  }

  /** Asks for what is still lacking, and returns whether anything is. */
  askWhatIsMissing() {
    if (this.isComplete) return false;
    if (this.isAnswered) this.#askConfidence();
    else this.#ask(this.unfinishedField ?? this.asked[0]);
    return true;
  }

  askPreviousField() {
    const { active, asked } = this;
    if (!active) this.#ask(asked.at(-1));
    else if (active === asked[0]) active.box.focus(); // Out of its text box, so that shortcuts work.
    else this.#ask(asked[asked.indexOf(active) - 1]);
  }

  show() {
    this.section.hidden = false;
    const [first] = this.asked;
    const refused = this.asked.find(({ box }) => box.querySelector(".fault[data-error]"));
    if (refused) return this.#ask(refused);
    this.#activate(first);
    if (first.picker?.hasAttribute("open")) first.picker.refresh();
    const textBox = isTouchScreen.matches ? null : first.textBox;
    (textBox ?? this.section.querySelector("h2")).focus({ preventScroll: true });
  }

  hide() {
    this.section.hidden = true;
    for (const player of this.section.querySelectorAll("audio, video")) player.pause();
  }

  preload(withPlayers) {
    for (const image of this.section.querySelectorAll("img")) image.loading = "eager";
    if (!withPlayers) return;
    for (const player of this.section.querySelectorAll("audio, video")) player.preload = "auto";
  }

  #field(key) {
    return this.fields.find((field) => field.key === key);
  }

  #activate(field) {
    this.active = field;
    for (const each of this.fields) each.box.classList.toggle("active", each === field);
    this.section.classList.toggle("asks-confidence", !field);
  }

  #ask(field) {
    this.#activate(field);
    ((isTouchScreen.matches ? null : field.textBox) ?? field.box).focus({ preventScroll: true });
    if (this.fields.length > 1) field.box.scrollIntoView({ block: "nearest" });
  }

  #askConfidence() {
    this.#activate(null);
    this.section.querySelector("label-picker[open]")?.refresh(); // Ready in case they change their mind.
    const fieldset = this.section.querySelector(".confidence");
    fieldset.focus({ preventScroll: true });
    fieldset.scrollIntoView({ block: "nearest" });
  }

  /** A field that is not asked is not sent, but keeps its value in case it is asked again. */
  #applyConditions() {
    for (const { box, key } of this.fields.filter(({ key }) => Object.hasOwn(this.conditions, key))) {
      const earlier = this.#field(this.conditions[key].field);
      box.hidden = box.disabled = earlier.box.hidden || !earlier.meets(this.conditions[key]);
    }
  }

  #warn(text) {
    this.section.querySelector(".answer").prepend(element("p", { className: "notice warn" }, text));
  }
}
