// One field's control, of any kind. Its value lives in its inputs, as it does without JavaScript.
// It fires `entered` when that changes, with `detail.isFinal` if there is nothing to add.

import "./label-picker.js";
import { gettext, isolated } from "./text.js";

export class Field {
  constructor(box) {
    for (const node of box.querySelectorAll(".unscripted")) node.remove();
    this.box = box;
    this.key = box.dataset.field;
    this.picker = box.querySelector(".picks ~ label-picker");
    this.entry = box.querySelector("[data-entry]");
    this.editor = box.querySelector("[data-editor]");
    this.slider = box.querySelector("[type=range]");
    this.clearButton = box.querySelector(".clear");
    if (this.slider) this.slider.hidden = false;
    this.#draw();

    this.picker?.input.addEventListener("input", () => this.showFault(""));
    this.entry?.addEventListener("input", ({ detail }) => this.#changed(detail?.isFinal));
    this.slider?.addEventListener("input", () => {
      this.entry.value = this.slider.value;
      this.#changed();
    });
    this.clearButton?.addEventListener("click", () => this.clear());
    box.addEventListener("pick", ({ detail }) => this.choose(this.#pick(detail.id, detail.shown)));
  }

  get options() {
    return [...this.box.querySelectorAll("[type=radio], [type=checkbox]")];
  }

  /** The box in which the value is typed or searched for, if there is one. */
  get textBox() {
    return this.picker?.input ?? this.editor ?? this.entry;
  }

  get isComment() {
    return this.entry?.type === "textarea";
  }

  /** What is typed in the search box, for which no label has been picked yet. */
  get search() {
    return this.picker?.input.value.trim() ?? "";
  }

  get title() {
    return this.box.querySelector("legend").firstChild.textContent.trim();
  }

  /** A list of {value, shown}, which is empty for no value. */
  get state() {
    if (this.entry) return this.entry.value.trim() ? [{ value: this.entry.value, shown: this.entry.value }] : [];
    return this.options.filter(({ checked }) => checked).map((input) => ({ value: input.value, shown: nameOf(input) }));
  }

  /** Returns those of the entries that the field no longer offers. */
  restore(entries) {
    const gone = entries.filter(({ value, shown }) => {
      if (this.entry) this.entry.value = value;
      const option = this.picker && value !== this.#exclusive?.value ? this.#pick(value, shown) : this.#option(value);
      if (option) option.checked = true;
      return !option && !this.entry;
    });
    this.editor?.load();
    this.#draw();
    return gone;
  }

  get summary() {
    return this.editor?.summary ?? this.state.map(({ shown }) => isolated(shown)).join(", ");
  }

  /** What keeps the value from being sent, in words. */
  get fault() {
    if (this.editor) return this.editor.fault;
    if (this.#isOutOfBounds) return this.entry.dataset.refusal;
    if (this.search) return gettext("“%(text)s” is not chosen yet. Pick a label from the list, or clear the box.", { text: this.search });
    return "required" in this.box.dataset && !this.state.length ? gettext("This needs an answer.") : "";
  }

  /** Whether the value meets a condition from `Kind.condition`. */
  meets({ one_of_each: groups, from, below }) {
    const values = this.state.map(({ value }) => value);
    if (groups) return groups.every((group) => values.some((value) => group.includes(value)));
    return values.some((value) => from <= Number(value) && Number(value) < below);
  }

  choose(option, isChecked = true) {
    option.checked = isChecked;
    const isFinal = isChecked && (option.type === "radio" || option === this.#exclusive);
    if (isFinal) for (const other of this.options) other.checked = other === option;
    else if (this.#exclusive) this.#exclusive.checked = false;
    this.#changed(isFinal);
  }

  clear() {
    this.box.focus(); // On a radio button, the next Enter would choose it again.
    for (const option of this.options) option.checked = false;
    if (this.textBox) this.textBox.value = "";
    this.#changed();
  }

  showFault(text = this.fault) {
    const line = this.box.querySelector(".fault");
    if (!line) return;
    if (line.textContent !== text) line.textContent = text;
    line.toggleAttribute("data-error", Boolean(text));
    if (this.entry) this.entry.ariaInvalid = text ? "true" : null;
  }

  get #exclusive() {
    return this.box.querySelector("[data-exclusive]");
  }

  get #length() {
    return [...this.entry.value.trim()].length;
  }

  get #isOutOfBounds() {
    return Boolean(this.entry) && (!this.entry.validity.valid || this.#length > Number(this.entry.dataset.most));
  }

  #option(value) {
    return this.options.find((option) => option.value === String(value));
  }

  /** The input for a label from the picker, which is made if need be. */
  #pick(id, shown) {
    this.picker.input.value = "";
    if (this.#option(id)) return this.#option(id);
    const row = this.box.querySelector("template").content.firstElementChild.cloneNode(true);
    const input = Object.assign(row.querySelector("input"), { value: id });
    row.querySelector("b").textContent = shown;
    this.box.querySelector(".picks")[input.type === "radio" ? "replaceChildren" : "append"](row);
    return input;
  }

  #changed(isFinal = false) {
    this.#draw();
    // A number is often out of range on its way to being typed, but a text only gets longer.
    this.showFault(this.entry?.dataset.most && this.#isOutOfBounds ? this.fault : "");
    this.box.dispatchEvent(new CustomEvent("entered", { detail: { field: this, isFinal }, bubbles: true }));
  }

  #draw() {
    const isBlank = !this.state.length;
    this.box.classList.toggle("blank", isBlank);
    if (this.clearButton) this.clearButton.hidden = isBlank;
    if (this.slider) this.slider.value = this.entry.value;
    const used = this.box.querySelector("[data-used]");
    if (used) used.textContent = isBlank ? "" : gettext(", %(count)s used", { count: this.#length });
  }
}

export const nameOf = (input) => input.parentElement.querySelector("b").textContent;
