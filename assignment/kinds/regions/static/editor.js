// What the editors of spans and boxes share: the marks, which one is selected, their labels, undo
// and the keys. The value lives in the field's one entry, as JSON.
//
// The editor stands among the answer's controls. Its *bench*, which holds the tools and the
// *surface* that is marked, takes the place of the question's own text or picture.
//
// A subclass gives `makeSurface`, `describe`, `order`, `onPress` and `actionOnSurface`.

import { latinKey } from "../../work/controls.js";
import { element } from "../../work/element.js";
import { isTouchScreen } from "../../work/question.js";
import { preferences } from "../../work/storage.js";
import { gettext, isolated } from "../../work/text.js";
import { cached, caption, coloured, reconcile } from "./marks.js";
import { Palette } from "./palette.js";

export class MarkEditor extends HTMLElement {
  /** Null while there is no answer, and empty for "Nothing here". A mark is replaced, never changed. */
  #marks = null;
  #past = [];
  #future = [];
  #suggested = [];
  #rows = new WeakMap();
  selected = null;
  /** Abandons the drag that is under way, if there is one. */
  abandon = null;

  connectedCallback() {
    if (this.box) return;
    this.box = this.closest(".control");
    this.entry = this.box.querySelector("[data-entry]");
    this.tools = this.querySelector(".mark-tools");
    this.nothing = this.querySelector(".nothing");
    this.palette = new Palette(this.tools, this.box.dataset.field, (label) => this.#chooseLabel(label));
    this.nothing.onclick = () => this.#sayNothing();
    const page = this.closest(".question, main");
    const part = [...page.querySelectorAll(".part")].find(({ dataset }) => dataset.column === this.dataset.column);
    this.surface = part && this.makeSurface(part);
    if (this.surface) this.#setUpBench(part);
    else for (const node of this.querySelectorAll(".mark-tools, .mark-help")) node.hidden = true;
    this.#offerSuggestion([...page.querySelectorAll("[data-suggests]")].find(({ dataset }) => dataset.suggests === this.box.dataset.field));
    this.load();
  }

  // What field.js asks of an editor

  /** Reads the entry, which the server or a draft has filled. */
  load() {
    this.#marks = this.#read(this.entry.value, this.dataset.names);
    this.selected = null;
    this.draw();
  }

  get summary() {
    if (this.#marks?.length === 0) return gettext("Nothing here");
    const counts = new Map();
    for (const { name } of this.marks) counts.set(name, (counts.get(name) ?? 0) + 1);
    return [...counts].map(([name, count]) => isolated(name) + (count > 1 ? ` × ${count}` : "")).join(", ");
  }

  get fault() {
    if (this.marks.some(({ label }) => !label)) return gettext("Give each mark a label.");
    return this.#marks || !("required" in this.box.dataset) ? "" : gettext("Mark something, or choose “Nothing here”.");
  }

  focus() {
    this.#takeBench();
    (this.surface ?? this.box).focus({ preventScroll: true });
  }

  // Editing

  get marks() {
    return this.#marks ?? [];
  }

  /** Adds a mark at this place, with the label in hand. */
  add(place) {
    this.#put({ ...place, ...this.palette.inHand });
    if (!this.selected.label) this.palette.search?.focus();
  }

  /** Changes the selected mark. The steps of a key that is held down are undone together. */
  change(changes, { repeat } = {}) {
    const { confidence, ...mark } = this.selected;
    if (Object.entries(changes).some(([name, value]) => mark[name] !== value)) this.#put({ ...mark, ...changes }, this.selected, repeat);
  }

  choose(mark) {
    this.selected = mark ?? null;
    if (mark?.label) this.palette.inHand = mark;
    this.draw();
    if (mark) this.announce(`${mark.name}: ${this.describe(mark)}`);
  }

  /** Selects the first of the marks under a tap. Each further tap takes the next, and then none. */
  chooseAmong(marks) {
    this.choose(marks[marks.indexOf(this.selected) + 1]);
  }

  /** Whether a new mark takes the place of this one. */
  displaces(mark, other) {
    return mark.label === other.label && !this.order(mark, other);
  }

  announce(text) {
    this.querySelector("[role=status]").textContent = text;
  }

  draw() {
    this.surface?.draw(this.#marks ?? this.#suggested.map((mark) => ({ ...mark, isFaint: true })), this.selected);
    const rows = this.marks.map((mark) => cached(this.#rows, mark, () => this.#row(mark)));
    rows.forEach((row, index) => (row.firstChild.ariaCurrent = this.marks[index] === this.selected ? "true" : null));
    reconcile(this.querySelector(".mark-list"), rows);
    this.nothing.hidden = this.marks.length > 0;
    this.nothing.ariaPressed = String(this.#marks?.length === 0);
    const can = { undo: this.#past.length, redo: this.#future.length, remove: this.selected };
    for (const [tool, isPossible] of Object.entries(can)) this.tools.querySelector(`[data-tool=${tool}]`).disabled = !isPossible;
  }

  /** What the buttons do, by their `data-tool`. */
  get commands() {
    return {
      undo: () => this.#travel(this.#past, this.#future),
      redo: () => this.#travel(this.#future, this.#past),
      remove: () => this.#remove(this.selected),
    };
  }

  /** Returns what a key does here, or nothing if it is the page's. */
  actionFor(event) {
    const { key, target, shiftKey } = event;
    if (target === this.palette.search) return key === "Escape" && (() => this.focus());
    if (target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) return null;
    const own = target === this.surface && this.actionOnSurface(event);
    if (own) return own;
    const typed = latinKey(event).toLowerCase();
    if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph")) {
      return !event.altKey && this.commands[{ z: shiftKey ? "redo" : "undo", y: "redo" }[typed]];
    }
    if (key === "Escape") return this.abandon ?? (this.selected && (() => this.choose(null)));
    if (key === "Delete" || key === "Backspace") return this.commands.remove;
    return (preferences.shortcuts || target === this.surface) && this.shortcutFor(typed, event);
  }

  shortcutFor(typed, { key, repeat }) {
    const label = this.palette.labelFor(typed);
    if (label) return () => this.#chooseLabel(label);
    if (typed === "[" || typed === "]") return () => this.#step(typed === "]" ? 1 : -1);
    if (this.palette.search && /^\p{L}$/u.test(key)) return () => this.#beginSearch(key);
    return typed === this.nothing.dataset.shortcut && (() => repeat || this.#sayNothing());
  }

  /** Gives the label in hand to what is selected. */
  applyLabel() {
    if (this.selected) this.change(this.palette.inHand);
  }

  #setUpBench(part) {
    const title = this.box.querySelector("legend").firstChild.textContent;
    Object.assign(this.surface, { tabIndex: 0, role: "application", ariaLabel: title });
    this.bench = element("div", { className: "bench" }, this.tools, this.surface);
    part.append(this.bench);
    this.bench.addEventListener("focusin", () => this.box.dispatchEvent(new Event("focusin")));
    this.surface.addEventListener("pointerdown", (event) => {
      if (this.entry.form.ariaBusy) return;
      event.preventDefault();
      this.focus();
      this.onPress(event);
    });
    this.tools.addEventListener("click", ({ target }) => {
      const tool = target.closest("[data-tool]")?.dataset.tool;
      if (!tool) return;
      this.commands[tool]();
      this.focus();
    });
    new MutationObserver(() => this.#followField()).observe(this.box, { attributeFilter: ["hidden", "class"] });
    this.bench.hidden = true;
    this.#followField();
  }

  /** The bench shows while the field is asked. Of several on one column, the active field's shows. */
  #followField() {
    const isActive = this.box.classList.contains("active");
    this.bench.classList.toggle("active", isActive);
    if (this.box.hidden) this.bench.hidden = true;
    else if (isActive || !this.bench.parentElement.querySelector(".bench:not([hidden])")) this.#takeBench();
  }

  #takeBench() {
    for (const bench of this.bench?.parentElement.querySelectorAll(".bench") ?? []) bench.hidden = bench !== this.bench;
  }

  /** A model's marks are drawn faintly until the worker takes them or makes their own. */
  #offerSuggestion(button) {
    if (!button) return;
    this.#suggested = (this.#read(button.value, button.dataset.names) ?? []).map(({ confidence, ...mark }) => mark);
    button.onclick = () => {
      this.#commit(this.#suggested);
      this.focus();
    };
  }

  #read(json, names) {
    try {
      const known = JSON.parse(names);
      for (const { label, name } of this.palette.listed) known[label] = name;
      return JSON.parse(json).map((mark) => ({ ...mark, name: known[mark.label] ?? mark.name ?? "?" }));
    } catch {
      return null; // The entry is blank.
    }
  }

  #put(mark, replaced = null, isContinued = false) {
    const others = this.marks.filter((other) => other !== replaced && !this.displaces(mark, other));
    this.#commit([...others, mark].sort(this.order), mark, isContinued);
  }

  /** Removing the last mark leaves no answer, since "Nothing here" must be said. */
  #remove(mark) {
    if (!mark) return;
    const others = this.marks.filter((other) => other !== mark);
    this.#commit(others.length ? others : null);
    this.announce(gettext("Removed: %(label)s", { label: mark.name }));
  }

  #sayNothing() {
    if (this.marks.length) return;
    const isTakenBack = this.#marks && !("required" in this.box.dataset);
    this.#commit(isTakenBack ? null : []);
    if (!isTakenBack) this.entry.dispatchEvent(new CustomEvent("input", { detail: { isFinal: true } }));
  }

  #commit(marks, selected = null, isContinued = false) {
    if (!isContinued) this.#past.push(this.#marks);
    this.#future = [];
    this.#write(marks, selected);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.#marks);
    this.#write(from.pop());
  }

  #write(marks, selected) {
    this.#marks = marks;
    // A draft needs the name of a label that was found by search. The server reads only its id.
    const kept = marks?.map(({ name, ...mark }) => (this.palette.search ? { ...mark, name } : mark));
    this.entry.value = kept ? JSON.stringify(kept) : "";
    this.choose(selected);
    this.entry.dispatchEvent(new Event("input"));
  }

  #chooseLabel(label) {
    this.palette.inHand = label;
    this.focus();
    if (!this.abandon) this.applyLabel(); // During a drag, it is meant for the mark being made.
  }

  #beginSearch(letter) {
    const { search } = this.palette;
    search.value = letter;
    search.focus();
  }

  #step(by) {
    const from = this.selected ? this.marks.indexOf(this.selected) : -(by > 0);
    this.#goTo(this.marks.at((from + by) % this.marks.length));
  }

  #goTo(mark) {
    this.choose(mark);
    this.focus();
    this.surface?.reveal();
  }

  #row(mark) {
    const place = element("small", { dir: "auto" }, this.describe(mark));
    const open = element("button", { type: "button", onclick: () => this.#goTo(mark) }, element("b", { dir: "auto" }, caption(mark)), " ", place);
    const remove = element("button", { type: "button", ariaLabel: gettext("Remove: %(label)s", { label: `${mark.name}, ${place.textContent}` }) }, "×");
    remove.onclick = () => {
      this.#remove(mark);
      if (!isTouchScreen.matches) this.focus();
    };
    return coloured("li", "", mark, open, remove);
  }
}

// This runs before the page's own keys, which pass over an event that has been dealt with.
function onKey(event) {
  const editor = [...document.querySelectorAll(".control.active [data-editor]")].find(({ offsetParent }) => offsetParent);
  if (!editor || event.isComposing || editor.entry.form.ariaBusy || document.querySelector("dialog[open]")) return;
  const action = editor.actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}

document.addEventListener("keydown", onKey, { capture: true });
