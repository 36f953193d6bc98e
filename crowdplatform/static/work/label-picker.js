// <label-picker source="URL"><input></label-picker>: a combo box that searches and browses a
// project's labels. It writes the chosen label into the input and fires `pick`, or `nopick` for
// an Enter on no label. With the attribute `open`, the list is part of the page instead of
// dropping down.

import { element } from "./element.js";
import { drawDetails, drawRow, rowsOf, summary } from "./label-rows.js";
import { labelSource } from "./label-source.js";
import { noteChange } from "./taps.js";
import { BACK, FORWARD, gettext } from "./text.js";

let pickers = 0;

class LabelPicker extends HTMLElement {
  #rows = [];
  #active = -1;
  #under = null;
  /** How many pages of each long branch have been asked for, by its id. */
  #pages = new Map();
  #lookUp = null;
  #isPicking = false;

  connectedCallback() {
    if (this.input) return;
    const id = `labels-${++pickers}`;
    this.input = this.querySelector("input");
    this.list = element("ul", { id, role: "listbox", ariaLabel: gettext("Labels"), className: "plain" });
    this.status = element("p", { role: "status", className: "muted" });
    this.details = element("div", { id: `${id}-details`, className: "details" });
    this.panel = element("div", { className: "panel" }, this.list, this.status, this.details);
    this.append(this.panel);
    Object.assign(this.input, { role: "combobox", ariaAutoComplete: "list", autocomplete: "off" });
    this.input.setAttribute("aria-controls", id);
    this.input.setAttribute("aria-describedby", this.details.id);
    this.#expand(false);

    this.input.addEventListener("focus", () => this.panel.hidden && this.refresh());
    this.input.addEventListener("blur", () => this.#expand(false));
    this.input.addEventListener("input", () => this.refresh());
    this.input.addEventListener("keydown", (event) => this.#onKey(event));
    this.panel.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the focus.
    this.list.addEventListener("click", (event) => {
      const row = this.#rows[this.#indexOf(event.target)];
      if (row) this.#act(event.target.closest(".more") ? { ...row, does: "open" } : row);
    });
    this.list.addEventListener("mousemove", (event) => {
      const index = this.#indexOf(event.target);
      if (index !== this.#active) this.#highlight(index);
    });
  }

  /** Lists the matches for what is typed, or else the labels under the one with this id. */
  refresh(under = null, isHighlighted = () => false) {
    const text = this.input.value.trim();
    const source = labelSource(this.getAttribute("source"));
    const lookUp = (text ? source.search(text) : source.browse(under, this.#pages.get(under) ?? 1))
      .catch(() => null)
      .then((listing) => {
        if (this.#lookUp !== lookUp) return;
        this.#lookUp = null;
        this.#draw(listing, Boolean(text));
        const index = this.#rows.findIndex(isHighlighted);
        // At the top nothing is highlighted, so that a stray Enter answers nothing.
        this.#highlight(index >= 0 ? index : text ? 0 : this.#under ? 1 : -1, true);
      });
    this.#lookUp = lookUp;
    this.#expand(true);
  }

  #draw(listing, isSearch) {
    noteChange();
    this.#under = listing?.under;
    this.#rows = listing ? rowsOf(listing, isSearch) : [];
    this.list.replaceChildren(...this.#rows.map(drawRow));
    this.list.hidden = !this.#rows.length;
    this.list.scrollTop = 0;
    this.status.textContent = listing
      ? summary(listing, isSearch)
      : gettext("The labels could not be loaded. Check your connection, and press Enter.");
  }

  #expand(isExpanded) {
    if (!isExpanded && this.hasAttribute("open") && this.input.ariaExpanded === "true") return;
    this.panel.hidden = !isExpanded;
    this.input.ariaExpanded = String(isExpanded);
  }

  #indexOf(target) {
    return [...this.list.children].indexOf(target.closest("li"));
  }

  #highlight(index, scroll = false) {
    this.list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    this.input.removeAttribute("aria-activedescendant");
    this.#active = index;
    this.details.replaceChildren(...drawDetails(this.#rows[index]));
    const option = this.list.children[index];
    if (!option) return;
    Object.assign(option, { id: `${this.list.id}-${index}-${this.#rows[index].label?.id}`, ariaSelected: "true" });
    this.input.setAttribute("aria-activedescendant", option.id);
    if (scroll) option.scrollIntoView({ block: "nearest" });
  }

  async #onKey(event) {
    const { key } = event;
    const { value, selectionStart } = this.input;
    if (event.isComposing || event.altKey || event.ctrlKey || event.metaKey) return;
    if (this.#isPicking) return event.preventDefault();
    if (this.panel.hidden) {
      if (key === "ArrowDown") this.refresh();
      return;
    }
    const movesCaret = (key === FORWARD && selectionStart < value.length) || (key === BACK && value);
    if (movesCaret || !/^(Arrow|Enter|Escape)/.test(key)) return;
    event.preventDefault();
    if (event.repeat && key === "Enter") return;
    // A quick typist's Enter is meant for the list still on its way, which no later key may change.
    this.#isPicking = key === "Enter";
    while (this.#lookUp) await this.#lookUp;
    this.#isPicking = false;
    const row = this.#rows[this.#active];
    const length = this.#rows.length;
    if (key === "Escape") this.#dismiss();
    else if (!length) this.refresh();
    else if (key === "ArrowDown") this.#highlight((this.#active + 1) % length, true);
    else if (key === "ArrowUp") this.#highlight((Math.max(this.#active, 0) + length - 1) % length, true);
    else if (key === BACK && this.#under) this.#act({ label: this.#under, does: "up" });
    else if (key === FORWARD && row?.label?.children) this.#act({ ...row, does: "open" });
    else if (key === "Enter" && row) this.#act(row);
    else if (key === "Enter") this.dispatchEvent(new Event("nopick", { bubbles: true }));
  }

  #dismiss() {
    if (!this.hasAttribute("open")) return this.#expand(false);
    this.input.value = "";
    this.refresh();
  }

  /** The first of the new labels takes the place of the row that asked for them. */
  #extend() {
    if (this.#lookUp) return;
    const under = this.#under?.id ?? null;
    const place = this.#rows.findIndex((row) => row.does === "extend");
    this.#pages.set(under, (this.#pages.get(under) ?? 1) + 1);
    this.refresh(under, (_, index) => index === place);
  }

  #act({ label, does }) {
    noteChange();
    this.input.value = does === "pick" ? label.shown : "";
    if (does === "open") return this.refresh(label.id);
    if (does === "up") return this.refresh(label.parent, (row) => row.label?.id === label.id);
    if (does === "extend") return this.#extend();
    this.#expand(false);
    this.dispatchEvent(new CustomEvent("pick", { detail: label, bubbles: true }));
  }
}

customElements.define("label-picker", LabelPicker);
