"""JSON Lines with a text and its spans on each line: spaCy's and doccano's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from crowdplatform.exchange.marks.datasets import MARKS, WORKER, Dataset
from crowdplatform.exchange.marks.examples import Example, json_line
from crowdplatform.exchange.marks.offsets import from_utf_16, in_utf_16
from crowdplatform.exchange.marks.tokens import on_tokens, tokens, without_overlaps
from crowdplatform.exchange.readers.tables.cells import as_cell, flatten, listed, objects
from crowdplatform.exchange.readers.tables.json_tables import read_records
from crowdplatform.exchange.readers.tables.opening import JSON_SUFFIXES
from crowdplatform.exchange.readers.tables.table import NumberedRows, Row, Table
from crowdplatform.exchange.readers.uploads.source import Text
from crowdplatform.exchange.writers.archive import Entry

#: Where a record may list its spans. spaCy's `spans` has all of them, and its `ents` some.
_LISTS = ("spans", "ents", "entities", "label", "labels")
#: Beside other spans, these label the whole text.
_TAGS = ("label", "labels")
_OTHER_ANSWERS = (*_TAGS, "cats", "Comments")
_DROPPED = {*_LISTS, "tokens", "sents", "relations"}
#: A record that has one of these is a row of an ordinary table, or Prodigy's.
_OF_TABLES = {"question", "worker", "annotator", "model", "_input_hash"}


def write_spacy(
    examples: Iterable[Example], labels: Sequence[str], counts: Counter[str]
) -> Iterator[Entry]:
    """Yield the files of a data set for spaCy.

    A line is what `Doc.from_json` reads. `sc` is the key that the span categorizer trains on.
    """

    def line(example: Example) -> bytes:
        text = example.content
        entities = without_overlaps(spans := on_tokens(text, example.marks, counts))
        counts["Spans that overlap, and so are not among the `ents`"] += len(spans) - len(entities)
        every = _with_gaps(text, tokens(text, spans))
        cut = [{"id": at, "start": start, "end": end} for at, (start, end) in enumerate(every)]
        group = [span | {"kb_id": ""} for span in spans]
        marked = {"ents": entities, "spans": {"sc": group}, "tokens": cut}
        return json_line({"id": example.id, "text": text, **marked})

    yield Entry("spacy.jsonl", map(line, examples), is_huge=True)


def _with_gaps(text: str, words: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Yield spaCy's tokens. Any white space but the one space after a word is also a token."""
    done = 0
    for start, end in words:
        if start > done:
            yield done, start
        yield start, end
        done = end + text.startswith(" ", end)
    if done < len(text):
        yield done, len(text)


def write_doccano(
    examples: Iterable[Example], labels: Sequence[str], counts: Counter[str]
) -> Iterator[Entry]:
    """Yield the files of a data set for doccano.

    doccano counts in UTF-16 units, as browsers do, so most emoji count twice.
    """

    def line(example: Example) -> bytes:
        text, spans = example.content, []
        for span in example.marks:
            start, end = in_utf_16(text, (span["start"], span["end"]))
            counts["Spans whose offsets in UTF-16 differ from Python's"] += end != span["end"]
            spans.append([start, end, span["label"]])
        return json_line({"id": example.id, "text": text, "label": spans})

    yield Entry("doccano.jsonl", map(line, examples), is_huge=True)


def read(dataset: Dataset) -> Table | None:
    """Return the spans in the upload's JSON files as a table, or None if it has none.

    doccano exports a file for each member, and writes `[]` for what that member never saw.
    """
    sources = dataset.ending(*JSON_SUFFIXES)
    first = [each for source in sources for each in islice(_records(Text(source)), 500)]
    if not (first and all(map(_is_text, first)) and any(map(_has_spans, first))):
        return None
    files = list(map(dataset.text, sources))
    is_export = any("Comments" in record for record in first)
    is_doccano = is_export or any(_place(each) in _TAGS and _listed(each) for each in first)

    def rows(counts: Counter[str]) -> NumberedRows:
        for file in files:
            for number, record in enumerate(_records(file), 1):
                with file.source.naming(number):
                    row = _row(record, is_doccano, counts)
                if is_export:
                    row |= {c: "" for c in (MARKS, *_OTHER_ANSWERS) if row.get(c) == "[]"}
                    row["Comments"] = "\n".join(listed(row.get("Comments", "")) or ())
                    counts[
                        "Texts without spans, which doccano does not tell from unread"
                    ] += not row[MARKS]
                if is_doccano and (is_export or len(files) > 1):
                    row[WORKER] = PurePosixPath(file.source.name).stem
                yield number, row

    return dataset.of_spans("doccano" if is_doccano else "spaCy", rows, _OTHER_ANSWERS)


def _records(text: Text) -> Iterator[Any]:
    """Yield a file's records.

    spaCy's older training data is a list of `[text, {"entities": […]}]`.
    """
    for record in read_records(text):
        match record:
            case [str(words), dict(marked)]:
                record = marked | {"text": words}
        yield record


def _is_text(record: Any) -> bool:
    is_text = isinstance(record, dict) and isinstance(record.get("text"), str)
    return is_text and record.keys().isdisjoint(_OF_TABLES)


def _has_spans(record: dict[str, Any]) -> bool:
    """Whether a record holds another tool's spans.

    Under `label`, only doccano's triples count. Objects there are our own ordinary values.
    """
    spans = _listed(record)
    is_ours = _place(record) in _TAGS and bool(objects(spans))
    return "ents" in record or bool(spans and not is_ours)


def _place(record: dict[str, Any]) -> str:
    """Return the key under which a record has its spans, or else "". Tags are no spans."""
    lists = [key for key in _LISTS if isinstance(record.get(key), list | dict)]
    filled = (key for key in lists if any(isinstance(x, list | dict) for x in _items(record[key])))
    return next(filled, next((key for key in lists if not _items(record[key])), ""))


def _listed(record: dict[str, Any]) -> list[Any]:
    return _items(record[place]) if (place := _place(record)) else []


def _items(spans: list[Any] | dict[str, Any]) -> list[Any]:
    """Return the spans as one list. spaCy keeps them in named groups."""
    groups = spans.values() if isinstance(spans, dict) else [spans]
    return [span for group in groups if isinstance(group, list) for span in group]


def _row(record: Any, is_doccano: bool, counts: Counter[str]) -> Row:
    if not _is_text(record):
        raise ValueError("Unlike the first, this line is not a text with its spans.")
    spans = []
    for span in _listed(record):
        match span:
            case {"start": int(start), "end": int(end), "label": label}:
                place = [start, end]
            case [int(start), int(end), label]:
                place = from_utf_16(record["text"], (start, end)) if is_doccano else [start, end]
            case {"start_offset": int(start), "end_offset": int(end), "label": label}:
                place = from_utf_16(record["text"], (start, end))
            case _:
                raise ValueError("A span must be a start, an end and a label.")
        counts["Spans after an emoji, read in doccano's UTF-16 units"] += place != [start, end]
        spans.append({"start": place[0], "end": place[1], "label": as_cell(label)})
    tags = {key for key in _TAGS if record.get(key) and key != _place(record)}
    others = flatten({key: record[key] for key in record if key in tags or key not in _DROPPED})
    return others | {MARKS: as_cell(spans) if _place(record) else ""}
