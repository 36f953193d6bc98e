// The labels above a text or picture. A short list has a button for each. A long list or a
// taxonomy is searched, and the labels that were picked become buttons.

import { element } from "../../work/element.js";
import "../../work/label-picker.js";
import { coloured } from "./marks.js";

const MOST_PICKED = 9;
/** By field, what all its questions share: the label in hand, and those that were picked. */
const memories = new Map();

export class Palette {
  /** `onChoose` is called with a label, which is {label, name}. */
  constructor(tools, fieldKey, onChoose) {
    this.row = tools.querySelector(".palette");
    this.search = tools.querySelector("label-picker input");
    this.listed = [...this.row.children].map(({ value, title, dataset, textContent }) => (
      { label: Number(value), name: textContent, key: dataset.shortcut, title }
    ));
    if (!memories.has(fieldKey)) memories.set(fieldKey, { picked: [], palettes: [] });
    this.memory = memories.get(fieldKey);
    this.memory.palettes = [...this.memory.palettes.filter(({ row }) => row.isConnected), this];
    this.onChoose = onChoose;
    tools.addEventListener("pick", ({ detail }) => {
      this.search.value = "";
      onChoose({ label: detail.id, name: detail.shown });
    });
    this.#draw();
  }

  get offered() {
    return this.search ? this.memory.picked : this.listed;
  }

  /** The label that a new mark gets. Before the first search there is none. */
  get inHand() {
    const { label, name } = this.offered.find(({ label }) => label === this.memory.inHand) ?? this.offered[0] ?? {};
    return { label: label ?? null, name: name ?? "?" };
  }

  set inHand({ label, name }) {
    if (label === this.memory.inHand) return;
    if (this.search) this.#remember({ label, name });
    this.memory.inHand = label;
    for (const palette of this.memory.palettes) palette.#draw();
  }

  labelFor(key) {
    return this.offered.find((each) => each.key === key);
  }

  #draw() {
    const pressed = this.inHand;
    this.row.replaceChildren(
      ...this.offered.map((each) => {
        const key = element("kbd", { ariaHidden: "true" }, each.key.toUpperCase());
        return Object.assign(coloured("button", "swatch", each, element("bdi", {}, each.name), key), {
          type: "button",
          title: each.title ?? "",
          ariaPressed: String(each.label === pressed.label),
          onclick: () => this.onChoose(each),
        });
      }),
    );
  }

  /** A label keeps its key for as long as it is offered. The oldest gives way to a new one. */
  #remember(picked) {
    const { picked: all } = this.memory;
    if (all.some(({ label }) => label === picked.label)) return;
    const key = all.length < MOST_PICKED ? String(all.length + 1) : all.shift().key;
    all.push({ ...picked, key });
  }
}
