// <spans-editor>: marking stretches of a text by mouse, touch or keyboard.

import { element } from "../../work/element.js";
import { MarkEditor } from "../regions/editor.js";
import { follow, keepTouches } from "../regions/gesture.js";
import "./drawing.js";

/** A tap further than this many pixels from any character is on empty space. */
const REACH = 8;
const DOUBLE_TAP_MS = 400;
const LONGEST_QUOTE = 80;

class SpansEditor extends MarkEditor {
  /** The keyboard's place, as the pieces where it began and where it is now: {anchor, head}, or null. */
  #cursor = null;
  /** The stretch that the worker was last at. The arrows go on from it once nothing is selected. */
  #lastPlace = null;
  #snaps = true;
  #tappedAt = -Infinity;

  makeSurface(part) {
    const text = part.querySelector("[data-format]");
    if (!text) return null;
    const surface = element("marked-text", {}, text.cloneNode(true));
    surface.ariaDescribedByElements = [text];
    // Up and down scrolls the page, and two fingers zoom it.
    keepTouches(surface, (across, down, { target, touches }) => touches.length === 1 && (across > down || "edge" in target.dataset));
    return surface;
  }

  get passage() {
    return this.surface.passage;
  }

  order(one, other) {
    return one.start - other.start || other.end - one.end;
  }

  describe(stretch) {
    if (!this.surface) return "";
    return this.passage.quote({ start: stretch.start, end: Math.min(stretch.end, stretch.start + LONGEST_QUOTE) });
  }

  displaces(mark, other) {
    return "overlaps" in this.dataset ? super.displaces(mark, other) : mark.start < other.end && other.start < mark.end;
  }

  get commands() {
    const snap = () => {
      this.#snaps = !this.#snaps;
      this.tools.querySelector("[data-tool=snap]").ariaPressed = String(this.#snaps);
    };
    return { ...super.commands, snap };
  }

  choose(mark) {
    if (mark) this.#setCursor(null);
    this.#lastPlace = mark ?? this.selected ?? this.#lastPlace;
    super.choose(mark);
  }

  applyLabel() {
    if (this.#cursor) this.add(this.#underCursor);
    else super.applyLabel();
  }

  // The pointer

  onPress(down) {
    if (down.button || !down.isPrimary) return;
    this.#setCursor(null);
    const { target } = down;
    const { surface } = this;
    surface.classList.add("pressed"); // The handles now let the pointer through to the text.
    const pressed = surface.characterAt(down.clientX, down.clientY);
    const gesture = target.dataset.edge ? this.#adjusting(target.dataset.edge, down) : this.#selecting(pressed);
    let stretch = null;
    this.abandon = follow(surface, down, {
      tap: () => target.dataset.edge || this.#tap(pressed, down),
      drag: (event) => {
        stretch = gesture.stretchAt(event) ?? stretch;
        surface.preview(stretch, gesture.label);
      },
      drop: () => stretch && gesture.finish(stretch),
      tidy: () => {
        this.abandon = null;
        surface.classList.remove("pressed");
        surface.preview(null);
      },
    });
  }

  #selecting(pressed) {
    return {
      label: this.palette.inHand,
      stretchAt: (event) => {
        const reached = this.surface.characterAt(event.clientX, event.clientY);
        return pressed && reached && this.passage.between(this.#pieceAt(pressed.start, event), this.#pieceAt(reached.start, event));
      },
      finish: (stretch) => this.add(stretch),
    };
  }

  /** The handle was gripped beside its character, and the pointer keeps that distance. */
  #adjusting(edge, down) {
    const { start, end } = this.selected;
    const [moved, fixed] = (edge === "start" ? [start, end - 1] : [end - 1, start]).map((point) => this.passage.pieceAt(point));
    const [{ x, y, width, height }] = this.surface.rectsOf(moved);
    const grip = { x: x + width / 2 - down.clientX, y: y + height / 2 - down.clientY };
    return {
      label: this.selected,
      stretchAt: (event) => {
        const reached = this.surface.characterAt(event.clientX + grip.x, event.clientY + grip.y);
        return reached && this.passage.between(fixed, this.#pieceAt(reached.start, event));
      },
      finish: (stretch) => this.selected && this.change(stretch),
    };
  }

  /** A tap selects a tag's span, or the spans under it, the shortest first. On a plain word, it marks that. */
  #tap(character, event) {
    const tagged = this.surface.taggedAt(event.clientX, event.clientY);
    if (this.marks.includes(tagged)) return this.chooseAmong([tagged]);
    if (!character || character.distance > REACH) return this.choose(null);
    const under = this.marks.filter(({ start, end }) => start <= character.start && character.start < end);
    const isDouble = event.timeStamp - this.#tappedAt < DOUBLE_TAP_MS;
    this.#tappedAt = event.timeStamp;
    if (isDouble && under.includes(this.selected)) return; // Many choose a word by a double click.
    if (under.length || this.passage.isBlank(character)) this.chooseAmong(under.sort((one, other) => one.end - one.start - (other.end - other.start)));
    else this.add(this.#pieceAt(character.start, event));
  }

  #pieceAt(point, event) {
    return this.passage.pieceAt(point, this.#isByWord(event));
  }

  #isByWord({ altKey }) {
    return this.#snaps && !altKey;
  }

  // The keyboard

  actionOnSurface(event) {
    const { key } = event;
    if (key === " " && this.#cursor) return () => this.applyLabel();
    if (key === "Escape" && this.#cursor) return () => this.#setCursor(null);
    const forward = this.surface.isRightToLeft ? -1 : 1;
    const direction = { ArrowRight: forward, ArrowLeft: -forward, ArrowDown: 1, ArrowUp: -1 }[key];
    if (!direction) return null;
    const edge = event.ctrlKey || event.metaKey ? "start" : event.shiftKey && "end";
    return () => {
      if (this.selected && edge) this.#moveEdge(edge, direction, event);
      else this.#moveCursor(direction, event);
      this.surface.reveal();
    };
  }

  get #underCursor() {
    return this.passage.between(this.#cursor.anchor, this.#cursor.head);
  }

  #setCursor(cursor) {
    this.#cursor = cursor;
    if (cursor) this.#lastPlace = cursor.head;
    this.surface?.preview(cursor && this.#underCursor);
    if (cursor) this.announce(this.describe(this.#underCursor));
  }

  #moveCursor(direction, event) {
    const from = this.#cursor?.head ?? this.selected;
    const head = from ? this.#next(from, direction, event) : this.#resume(direction, event);
    if (!head) return;
    this.choose(null);
    this.#setCursor({ anchor: (event.shiftKey && this.#cursor?.anchor) || head, head });
  }

  /** The piece that an arrow leads to when nothing is selected. At an end of the text, it stays there. */
  #resume(direction, event) {
    const last = this.#lastPlace;
    if (!last) return this.passage.beside({ end: 0 }, 1, this.#isByWord(event));
    return this.#next(last, direction, event) ?? this.#pieceAt(last.start, event);
  }

  /** An edge moves a piece at a time, and never past the other edge. */
  #moveEdge(edge, direction, event) {
    const { start, end } = this.selected;
    const isOutward = (edge === "end") === direction > 0;
    const own = isOutward ? this.selected : this.#pieceAt(edge === "end" ? end - 1 : start, event);
    const piece = own && this.#next(own, direction, event);
    const stretch = piece && { start, end, [edge]: piece[edge] };
    if (stretch && stretch.start < stretch.end) this.change(stretch, event);
  }

  /** The piece that an arrow leads to: the next one, or the nearest on the next line. */
  #next(from, direction, event) {
    const step = (piece) => this.passage.beside(piece, direction, this.#isByWord(event));
    const [origin] = this.surface.rectsOf(from);
    if (/Left|Right/.test(event.key) || !origin) return step(from);
    let [line, nearest] = [null, null];
    for (let piece = step(from); piece; piece = step(piece)) {
      const [rect] = this.surface.rectsOf(piece);
      if (!rect || Math.abs(rect.top - origin.top) < origin.height) continue;
      line ??= rect;
      if (Math.abs(rect.top - line.top) >= origin.height) break;
      const distance = Math.abs(rect.left - origin.left);
      if (!nearest || distance < nearest.distance) nearest = { piece, distance };
    }
    return nearest?.piece;
  }
}

customElements.define("spans-editor", SpansEditor);
