"""JSON Lines with a text and its spans on each line: spaCy's and doccano's."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from crowdplatform.exchange.marks.examples import Example, json_line
from crowdplatform.exchange.marks.tokens import on_tokens, tokens, without_overlaps
from crowdplatform.exchange.writers.archive import Entry


def write_spacy(
    examples: Iterable[Example], labels: Sequence[str], counts: Counter[str]
) -> Iterator[Entry]:
    """A line is what `Doc.from_json` reads. `sc` is the key that the span categorizer trains on."""

    def line(example: Example) -> bytes:
        text = example.content
        entities = without_overlaps(spans := on_tokens(text, example.marks, counts))
        counts["Spans that overlap, and so are not among the `ents`"] += len(spans) - len(entities)
        cut = [{"id": at, "start": a, "end": b} for at, (a, b) in enumerate(tokens(text, spans))]
        group = [span | {"kb_id": ""} for span in spans]
        marked = {"ents": entities, "spans": {"sc": group}, "tokens": cut}
        return json_line({"id": example.id, "text": text, **marked})

    yield Entry("spacy.jsonl", map(line, examples), is_huge=True)


def write_doccano(
    examples: Iterable[Example], labels: Sequence[str], counts: Counter[str]
) -> Iterator[Entry]:
    """doccano counts in UTF-16 units, as browsers do, so most emoji count twice."""

    def line(example: Example) -> bytes:
        text, spans = example.content, []
        wide = _wide(text)
        for span in example.marks:
            start, end = (span[key] + bisect_left(wide, span[key]) for key in ("start", "end"))
            counts["Spans whose offsets in UTF-16 differ from Python's"] += end != span["end"]
            spans.append([start, end, span["label"]])
        return json_line({"id": example.id, "text": text, "label": spans})

    yield Entry("doccano.jsonl", map(line, examples), is_huge=True)


def _wide(text: str) -> list[int]:
    """Return the places of the characters that take two UTF-16 units."""
    return [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]
