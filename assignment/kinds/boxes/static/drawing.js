// <marked-picture data-size="640 480" data-marks="JSON"><img></marked-picture>: a picture with boxes.
//
// The size is the upright original's, whatever copy the <img> shows. A picture at a URL has no
// size until it has loaded. Boxes are placed in percentages, so zooming moves none of them.

import { element } from "../../work/element.js";
import { cached, clamp, coloured, placed, reconcile, tagOf } from "../regions/marks.js";

const MOST_ZOOM = 32;
/** Each names the edges that it moves. */
const HANDLES = ["top", "bottom", "left", "right", "top left", "top right", "bottom left", "bottom right"];
/** Nearer to the top than this share of the height, a box has its tag inside. */
const TAG_ROOM = 0.06;
/** Beyond this share of the width, a tag ends at its box's right edge, so that it stays in view. */
const FAR_RIGHT = 0.7;

class MarkedPicture extends HTMLElement {
  #marks = [];
  #selected = null;
  #frames = new WeakMap();
  #layer = element("div", { className: "mark-layer", ariaHidden: "true" });
  #pending = element("div", { className: "mark-layer", ariaHidden: "true" });
  /** The width and height, or null. */
  size = null;
  zoom = 1;

  connectedCallback() {
    if (this.sheet) return;
    const image = this.querySelector("img");
    image.draggable = false;
    this.sheet = element("div", { className: "sheet" }, image, this.#layer, this.#pending);
    this.append(this.sheet);
    this.#marks = JSON.parse(this.dataset.marks ?? "[]");
    const measure = () => image.naturalWidth && this.#setSize(image.naturalWidth, image.naturalHeight);
    if (this.dataset.size) this.#setSize(...this.dataset.size.split(" ").map(Number));
    else if (!measure()) image.addEventListener("load", measure);
  }

  draw(marks, selected = null) {
    [this.#marks, this.#selected] = [marks, selected];
    const frameOf = (mark) => (mark === selected ? this.#frame(mark, true) : cached(this.#frames, mark, () => this.#frame(mark)));
    if (this.size) reconcile(this.#layer, marks.map(frameOf));
  }

  /** Shows a box while it is being dragged, or none. */
  preview(mark) {
    this.#pending.replaceChildren(...(mark ? [this.#frame(mark)] : []));
  }

  reveal() {
    this.querySelector(".selected")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** How many of the screen's pixels one of the picture's takes. */
  get scale() {
    return this.sheet.getBoundingClientRect().width / this.size.width;
  }

  /** The middle of what is in view, on the screen. */
  get middle() {
    const { x, y, width, height } = this.getBoundingClientRect();
    return { clientX: x + width / 2, clientY: y + height / 2 };
  }

  /** The picture's pixel at a point on the screen. It may lie outside the picture. */
  pixelAt({ clientX, clientY }) {
    const { x, y, width, height } = this.sheet.getBoundingClientRect();
    return { x: ((clientX - x) / width) * this.size.width, y: ((clientY - y) / height) * this.size.height };
  }

  /** Zooms, and pans so that what was at one point on the screen comes to lie at another. */
  zoomBy(factor, from = this.middle, to = from) {
    if (!this.size) return;
    const held = this.pixelAt(from);
    this.zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    this.style.setProperty("--zoom", this.zoom);
    const found = this.pixelAt(to);
    this.scrollBy((held.x - found.x) * this.scale, (held.y - found.y) * this.scale);
  }

  #setSize(width, height) {
    this.size = { width, height };
    this.style.setProperty("--aspect", width / height);
    this.draw(this.#marks, this.#selected);
    return true;
  }

  #frame(mark, isSelected = false) {
    const [across, down] = [100 / this.size.width, 100 / this.size.height];
    const frame = coloured("div", isSelected ? "frame selected" : "frame", mark, tagOf(mark));
    frame.classList.toggle("at-top", mark.y < TAG_ROOM * this.size.height);
    frame.classList.toggle("at-right", mark.x > FAR_RIGHT * this.size.width);
    for (const edges of isSelected ? HANDLES : []) frame.appendChild(element("i", { className: "handle" })).dataset.edges = edges;
    return placed(frame, { left: mark.x * across, top: mark.y * down, width: mark.width * across, height: mark.height * down }, "%");
  }
}

customElements.define("marked-picture", MarkedPicture);
