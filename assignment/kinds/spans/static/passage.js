// A text, counted in code points as the server counts it. The browser counts UTF-16 units.

const GRAPHEMES = new Intl.Segmenter(undefined, { granularity: "grapheme" });
/** These scripts put no spaces between words, so each of their characters stands alone. */
const UNSPACED = /^[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
const LETTER = /^[\p{L}\p{N}\p{M}]/u;

/** A *stretch* is {start, end}, with the end exclusive. */
export class Passage {
  /** Where each code point begins in UTF-16, and last where the text ends. */
  #units = [0];
  #graphemes;

  constructor(text) {
    this.text = text;
    this.#graphemes = GRAPHEMES.segment(text);
    for (const character of text) this.#units.push(this.#units.at(-1) + character.length);
    this.length = this.#units.length - 1;
  }

  toUnit(point) {
    return this.#units[Math.min(point, this.length)];
  }

  toPoint(unit) {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#units[middle] < unit) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  quote({ start, end }) {
    return this.text.slice(this.toUnit(start), this.toUnit(end));
  }

  /** The stretch of the character at this point, with its accents, or of its whole word. Null outside the text. */
  pieceAt(point, isWord) {
    const piece = this.#characterAt(point);
    if (!piece || !isWord || !this.#isInWord(piece)) return piece;
    let [{ start, end }, next] = [piece];
    while (this.#isInWord((next = this.#characterAt(start - 1)))) start = next.start;
    while (this.#isInWord((next = this.#characterAt(end)))) end = next.end;
    return { start, end };
  }

  /** The nearest piece after (1) or before (-1) a stretch that is not white space, or null. */
  beside(stretch, direction, isWord) {
    let piece = stretch;
    do piece = this.pieceAt(direction > 0 ? piece.end : piece.start - 1, isWord);
    while (piece && this.isBlank(piece));
    return piece;
  }

  /** The stretch that covers both, without white space at its ends. Null if that leaves nothing. */
  between(one, other) {
    const stretch = { start: Math.min(one.start, other.start), end: Math.max(one.end, other.end) };
    const quote = this.quote(stretch);
    const start = stretch.start + quote.length - quote.trimStart().length;
    const end = stretch.end - quote.length + quote.trimEnd().length;
    return start < end ? { start, end } : null;
  }

  isBlank(stretch) {
    return !this.quote(stretch).trim();
  }

  #characterAt(point) {
    if (point < 0 || point >= this.length) return null;
    const { index, segment } = this.#graphemes.containing(this.toUnit(point));
    return { start: this.toPoint(index), end: this.toPoint(index + segment.length) };
  }

  #isInWord(character) {
    const quote = character ? this.quote(character) : "";
    return LETTER.test(quote) && !UNSPACED.test(quote);
  }
}
