"""Cutting a text into tokens, for the formats that put spans on whole tokens."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from crowdplatform.exchange.marks.examples import Mark

#: These scripts have no spaces, and taggers take each of their characters as a token.
_UNSPACED = ("CJK ", "HIRAGANA", "KATAKANA")
_TOKEN = re.compile(r"w[wmj]*|\S(?:m|j\S?)*")


def tokens(text: str, spans: Iterable[Mark]) -> list[tuple[int, int]]:
    """Return the start and end of each word or other sign. Tokens break at the spans' edges too."""
    edges = sorted({0, len(text), *(span[key] for span in spans for key in ("start", "end"))})
    sorts = "".join(map(_sort, text))
    return [found.span() for part in pairwise(edges) for found in _TOKEN.finditer(sorts, *part)]


def on_tokens(text: str, spans: Iterable[Mark], counts: Counter[str]) -> list[Mark]:
    """Return the spans without the white space at their edges, which belongs to no token."""
    kept = []
    for span in spans:
        quote = text[span["start"] : span["end"]]
        if not (words := quote.strip()):
            counts["Spans left out, since they hold only white space"] += 1
            continue
        counts["Spans that lost the white space at their edges"] += words != quote
        start = span["start"] + quote.index(words)
        kept.append({"start": start, "end": start + len(words), "label": span["label"]})
    return kept


def without_overlaps(spans: Iterable[Mark]) -> list[Mark]:
    """Return the spans in order. Of two that overlap, the longer stays, or else the first."""
    kept, taken = [], set[int]()
    for span in sorted(spans, key=lambda span: (span["start"] - span["end"], span["start"])):
        if taken.isdisjoint(places := range(span["start"], span["end"])):
            taken.update(places)
            kept.append(span)
    return sorted(kept, key=lambda span: span["start"])


@cache
def _sort(character: str) -> str:
    """Return a space, `w` for a word's letter, `m` for what modifies the character before it,
    `j` for the joiner inside an emoji, or `o` for any other.
    """
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character.isspace():
        return " "
    if character == "\N{ZERO WIDTH JOINER}":
        return "j"
    if category[0] == "M" or name.startswith(("EMOJI MODIFIER", "ZERO WIDTH NON-JOINER")):
        return "m"
    return "w" if category[0] in "LN" and not name.startswith(_UNSPACED) else "o"
