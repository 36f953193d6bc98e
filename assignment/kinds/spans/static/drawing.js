// <marked-text data-marks="JSON"><p>The text</p></marked-text>: a text with spans drawn on it.
//
// The text stays one untouched node, and the spans are painted on a layer behind it. So spans can
// overlap in any way, and none can change the order of words or the joins between letters.

import { element } from "../../work/element.js";
import { cached, clamp, coloured, placed, reconcile, tagOf } from "../regions/marks.js";
import { Passage } from "./passage.js";

/** Overlapping spans are underlined one below another, as far as there is room between lines. */
const DEEPEST_LANE = 2;
const TAG_GAP = 2;

class MarkedText extends HTMLElement {
  #marks = [];
  #selected = null;
  #layer = element("div", { className: "mark-layer", ariaHidden: "true" });
  #pending = element("div", { className: "mark-layer", ariaHidden: "true" });
  /** Each mark's elements, which last until the text flows differently. */
  #drawn = new WeakMap();
  #sizes = new ResizeObserver(() => {
    this.#drawn = new WeakMap();
    this.draw(this.#marks, this.#selected);
  });

  connectedCallback() {
    this.paragraph = this.querySelector("p");
    this.paragraph.normalize(); // The parser cuts a long text into several nodes.
    this.passage = new Passage(this.paragraph.textContent);
    this.#marks = JSON.parse(this.dataset.marks ?? "[]");
    this.append(this.#layer, this.#pending);
    this.#sizes.observe(this.paragraph);
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
  }

  get isRightToLeft() {
    return getComputedStyle(this.paragraph).direction === "rtl";
  }

  draw(marks, selected = null) {
    [this.#marks, this.#selected] = [marks, selected];
    if (!this.offsetParent) return; // It is drawn when it comes into view, which resizes it.
    const drawn = marks.map((mark) => cached(this.#drawn, mark, () => this.#paint(mark))).filter(({ line }) => line);
    const handles = selected ? [this.#handle("start", selected), this.#handle("end", selected)] : [];
    const laneEnds = [];
    for (const { mark, bands } of drawn) {
      const free = laneEnds.findIndex((end) => end <= mark.start);
      const lane = free < 0 ? laneEnds.length : free;
      laneEnds[lane] = mark.end;
      for (const band of bands) {
        band.classList.toggle("selected", mark === selected);
        band.style.setProperty("--lane", Math.min(lane, DEEPEST_LANE));
      }
    }
    reconcile(this.#layer, [...drawn.flatMap(({ bands, tag }) => [...bands, tag]), ...handles.filter(Boolean)]);
    this.#placeTags(drawn);
  }

  /** The mark whose tag is at a point on the screen, if any. */
  taggedAt(x, y) {
    return this.#marks.find((mark) => {
      const rect = this.#drawn.get(mark)?.tag.getBoundingClientRect();
      return rect && rect.left <= x && x <= rect.right && rect.top <= y && y <= rect.bottom;
    });
  }

  /** Shows a stretch that is not a span yet, or none. */
  preview(stretch, label = {}) {
    this.#pending.replaceChildren(...(stretch ? this.#linesOf(stretch) : []).map((line) => placed(coloured("i", "band pending", label), line)));
  }

  reveal() {
    (this.#pending.lastChild ?? this.querySelector(".selected"))?.scrollIntoView({ block: "nearest" });
  }

  /** The rectangles that a stretch covers on the screen. */
  rectsOf({ start, end }) {
    const range = new Range();
    const { firstChild: node } = this.paragraph;
    if (!node) return [];
    range.setStart(node, this.passage.toUnit(start));
    range.setEnd(node, this.passage.toUnit(end));
    return [...range.getClientRects()].filter(({ width }) => width);
  }

  /** The character that is nearest to a point on the screen, with its `distance`, or nothing. */
  characterAt(x, y) {
    const { left, right, top, bottom } = this.paragraph.getBoundingClientRect();
    const within = [clamp(x, left + 1, right - 1), clamp(y, top + 1, bottom - 1)];
    const caret = document.caretPositionFromPoint?.(...within) ?? document.caretRangeFromPoint?.(...within);
    if ((caret?.offsetNode ?? caret?.startContainer) !== this.paragraph.firstChild) return null;
    const point = this.passage.toPoint(caret.offset ?? caret.startOffset);
    // A caret stands between two characters, and does not tell which one is under the pointer.
    const distanceTo = (rect) => Math.hypot(x - clamp(x, rect.left, rect.right), y - clamp(y, rect.top, rect.bottom));
    return [point, point - 1]
      .flatMap((at) => this.passage.pieceAt(at) ?? [])
      .map((piece) => ({ ...piece, distance: Math.min(...this.rectsOf(piece).map(distanceTo)) }))
      .sort((one, other) => one.distance - other.distance)[0];
  }

  #paint(mark) {
    const lines = this.#linesOf(mark);
    return { mark, line: lines[0], tag: tagOf(mark), bands: lines.map((line) => placed(coloured("i", "band", mark), line)) };
  }

  #linesOf(stretch) {
    const origin = this.getBoundingClientRect();
    return this.rectsOf(stretch).map(({ left, top, width, height }) => ({ left: left - origin.left, top: top - origin.top, width, height }));
  }

  /** A handle stands on the outer side of the first or last character, whichever way that runs. */
  #handle(edge, mark) {
    const [point, inward] = edge === "start" ? [mark.start, 1] : [mark.end - 1, -1];
    const character = this.passage.pieceAt(point);
    const [line] = character ? this.#linesOf(character) : [];
    if (!line) return null;
    const next = mark.end - mark.start > character.end - character.start && this.passage.beside(character, inward);
    const [inner] = next ? this.#linesOf(next) : [];
    const isLeft = inner?.top === line.top ? inner.left > line.left : (edge === "start") !== this.isRightToLeft;
    const handle = placed(coloured("i", "handle", mark), { left: line.left + (isLeft ? 0 : line.width), top: line.top, height: line.height });
    handle.dataset.edge = edge;
    return handle;
  }

  /** Each tag stands above its span's start, or just past the tag before it on that line. */
  #placeTags(drawn) {
    const { isRightToLeft, clientWidth } = this;
    for (const each of drawn) {
      each.width ??= each.tag.offsetWidth;
      each.inset = isRightToLeft ? clientWidth - each.line.left - each.line.width : each.line.left;
    }
    const taken = new Map();
    for (const { tag, line, width, inset } of drawn.sort((one, other) => one.inset - other.inset)) {
      const at = clamp(Math.max(inset, taken.get(line.top) ?? 0), 0, clientWidth - width);
      taken.set(line.top, at + width + TAG_GAP);
      placed(tag, { [isRightToLeft ? "right" : "left"]: at, top: line.top });
    }
  }
}

customElements.define("marked-text", MarkedText);
