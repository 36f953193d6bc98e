// <boxes-editor>: drawing boxes on a picture by mouse, touch or keyboard, with zoom and pan.

import { element } from "../../work/element.js";
import { MarkEditor } from "../regions/editor.js";
import { follow, keepTouches } from "../regions/gesture.js";
import "./drawing.js";
import { area, contains, moved, resized, spanning } from "./geometry.js";

const ZOOM_STEP = 1.5;
// These are in the screen's pixels, so each gets finer as the picture is zoomed.
const KEY_STEP = 8;
const PAN_STEP = 60;
const NEW_SIDE = 96;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class BoxesEditor extends MarkEditor {
  /** The latest event of each finger on the picture, by its id. */
  #fingers = new Map();
  #hasZoomed = false;
  #guides = element("div", { className: "guides" });

  makeSurface(part) {
    const image = part.querySelector("img");
    if (!image) return null;
    const surface = element("marked-picture", {}, element("img", { alt: "", loading: image.loading, src: image.src }));
    if (part.dataset.size) surface.dataset.size = part.dataset.size;
    surface.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    surface.addEventListener("pointermove", (event) => this.#onMove(event));
    for (const type of ["pointerup", "pointercancel"]) surface.addEventListener(type, ({ pointerId }) => this.#fingers.delete(pointerId));
    keepTouches(surface, () => true);
    return surface;
  }

  order(one, other) {
    return one.x - other.x || one.y - other.y || one.width - other.width || one.height - other.height;
  }

  describe({ x, y, width, height }) {
    return `${Math.round(width)} × ${Math.round(height)} (${Math.round(x)}, ${Math.round(y)})`;
  }

  get commands() {
    return { ...super.commands, in: () => this.#zoom(ZOOM_STEP), out: () => this.#zoom(1 / ZOOM_STEP), fit: () => this.#zoom(0) };
  }

  #zoom(...how) {
    this.#hasZoomed = true;
    this.surface.zoomBy(...how);
  }

  // The pointer

  onPress(down) {
    if (!this.surface.size || down.button > 1) return;
    if (down.pointerType === "touch") this.#fingers.set(down.pointerId, down);
    this.abandon?.();
    if (this.#fingers.size > 1) return;
    const gesture = down.button || down.shiftKey ? this.#panning(down) : this.#shaping(down);
    const tidy = () => {
      this.abandon = null;
      this.surface.classList.remove("reshaping");
      this.surface.preview(null);
    };
    this.abandon = follow(this.surface, down, { ...gesture, tidy });
  }

  #panning(last) {
    const drag = (event) => {
      this.surface.zoomBy(1, last, event);
      last = event;
    };
    return { drag };
  }

  /** A drag resizes the selected box by a handle, moves it from within, or else draws a new one. */
  #shaping(down) {
    const { surface, selected } = this;
    const from = surface.pixelAt(down);
    const edges = down.target.dataset.edges?.split(" ");
    const old = selected && (edges || contains(selected, from)) ? selected : null;
    const boxAt = (event) => {
      const to = surface.pixelAt(event);
      const by = { x: to.x - from.x, y: to.y - from.y };
      if (!old) return spanning(from, to, surface.size);
      return edges ? resized(old, edges, by, surface.size) : moved(old, by, surface.size);
    };
    return {
      tap: () => edges || this.chooseAmong(this.marks.filter((box) => contains(box, from)).sort((one, other) => area(one) - area(other))),
      drag: (event) => {
        surface.classList.toggle("reshaping", Boolean(old));
        surface.preview({ ...(old ?? this.palette.inHand), ...boxAt(event) });
      },
      drop: (event) => {
        const box = boxAt(event);
        if (!area(box)) return;
        if (!old) this.add(box);
        else if (this.selected) this.change(box);
      },
    };
  }

  /** Two fingers zoom and pan. A mouse carries two lines, which help to find an object's corner. */
  #onMove(event) {
    const before = this.#fingers.get(event.pointerId);
    if (!before) {
      const { x, y } = this.#guides.getBoundingClientRect();
      this.#guides.style.backgroundPosition = `${event.clientX - x}px 0, 0 ${event.clientY - y}px`;
      if (!this.#guides.isConnected) this.surface.sheet.append(this.#guides);
      return;
    }
    this.#fingers.set(event.pointerId, event);
    const other = [...this.#fingers.values()].find((finger) => finger !== event);
    if (!other) return;
    const reach = ({ clientX, clientY }) => Math.hypot(clientX - other.clientX, clientY - other.clientY) || 1;
    const middle = ({ clientX, clientY }) => ({ clientX: (clientX + other.clientX) / 2, clientY: (clientY + other.clientY) / 2 });
    this.#zoom(reach(event) / reach(before), middle(before), middle(event));
  }

  /** A pinch on a touchpad comes as the wheel with Ctrl. The wheel alone scrolls. */
  #onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.#zoom(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 30) / 100), event);
  }

  // The keyboard

  /** The minus key skips a question, but whoever has zoomed in means it to zoom out. */
  shortcutFor(typed, event) {
    if (this.surface && typed === "+") return this.commands.in;
    return typed === "-" && this.#hasZoomed ? this.commands.out : super.shortcutFor(typed, event);
  }

  actionOnSurface(event) {
    const { surface } = this;
    if (!surface.size || event.ctrlKey || event.metaKey) return null;
    if (event.key === " ") return () => event.repeat || this.#addInTheMiddle();
    const [across, down] = ARROWS[event.key] ?? [];
    if (across === undefined) return null;
    if (!this.selected) return surface.zoom > 1 && (() => surface.scrollBy(across * PAN_STEP, down * PAN_STEP));
    return () => {
      const step = event.altKey ? 1 : Math.max(1, KEY_STEP / surface.scale);
      const by = { x: across * step, y: down * step };
      const box = event.shiftKey ? resized(this.selected, [across ? "right" : "bottom"], by, surface.size) : moved(this.selected, by, surface.size);
      if (area(box)) this.change(box, event);
      surface.reveal();
    };
  }

  #addInTheMiddle() {
    const { x, y } = this.surface.pixelAt(this.surface.middle);
    const half = Math.max(1, NEW_SIDE / 2 / this.surface.scale);
    this.add(spanning({ x: x - half, y: y - half }, { x: x + half, y: y + half }, this.surface.size));
  }
}

customElements.define("boxes-editor", BoxesEditor);
