"""CoNLL. A line is a token and its tag, and a blank line ends a text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from crowdplatform.exchange.marks.datasets import MARKS, Dataset
from crowdplatform.exchange.marks.examples import (
    QUESTIONS,
    Example,
    Mark,
    json_line,
    spool,
    spooled,
)
from crowdplatform.exchange.marks.tokens import on_tokens, tokens, without_overlaps
from crowdplatform.exchange.readers.tables.cells import as_cell, objects, quoted
from crowdplatform.exchange.readers.tables.json_tables import read_records
from crowdplatform.exchange.readers.tables.table import NumberedRows, Table
from crowdplatform.exchange.readers.uploads.source import Source, Text
from crowdplatform.exchange.writers.archive import Entry

#: It gives the label of each name that tags use, since those cannot hold a space.
TAGS = "tags.json"
_TAG = re.compile(r"O|([BIESLU])-(.+)")
#: A line's number and its cells.
_Line = tuple[int, list[str]]


def write(
    examples: Iterable[Example], labels: Sequence[str], counts: Counter[str]
) -> Iterator[Entry]:
    names = _tag_names(labels)

    def texts() -> Iterator[bytes]:
        for example in examples:
            if not example.content.strip():
                counts["Texts left out, since they are blank"] += 1
                continue
            questions.write(json_line({"id": example.id, "text": example.content}))
            yield "".join([*_lines(example, names, counts), "\n"]).encode()

    with spool() as questions:
        yield Entry("spans.conll", texts(), is_huge=True)
        yield Entry(QUESTIONS, spooled(questions), is_huge=True)
    yield Entry(TAGS, [json_line({name: label for label, name in names.items()})])


def _lines(example: Example, names: dict[str, str], counts: Counter[str]) -> Iterator[str]:
    text = example.content
    spans = without_overlaps(every := on_tokens(text, example.marks, counts))
    counts["Spans left out, since they overlap one that is kept"] += len(every) - len(spans)
    tags: dict[int, str] = {}
    for span in spans:
        tags |= dict.fromkeys(range(span["start"], span["end"]), f"I-{names[span['label']]}")
        tags[span["start"]] = f"B-{names[span['label']]}"
    for start, end in tokens(text, spans):
        yield f"{text[start:end]}\t{tags.get(start, 'O')}\n"


def _tag_names(labels: Sequence[str]) -> dict[str, str]:
    names, taken = dict[str, str](), set(labels)
    for label in labels:
        name = "_".join(label.split())
        while name != label and name in taken:
            name += "_"
        taken.add(names.setdefault(label, name))
    return names


def read(dataset: Dataset) -> Table | None:
    """Return the upload's CoNLL spans as a table, or None if it has none.

    A text is its tokens with a space between, unless the upload lists the texts, as our own
    downloads do.
    """
    files = dataset.ending(".conll", ".iob", ".iob2", ".bio")
    files += [source for source in dataset.ending(".txt", ".tsv") if _has_tags(source)]
    if not files:
        return None
    texts = list(map(dataset.text, files))
    listed = dataset.called(TAGS)
    names = next(iter(objects(list(read_records(dataset.text(listed))))), {}) if listed else {}

    def rows(counts: Counter[str]) -> NumberedRows:
        questions = iter(dataset.questions)
        for file in texts:
            for lines in _sentences(file):
                question = next(questions, {})
                text = str(question.get("text") or " ".join(cells[0] for _, cells in lines))
                spans = _spans(file.source, text, lines)
                spans = [x | {"label": names.get(x["label"], x["label"])} for x in spans]
                about = {"id": as_cell(question.get("id")), "text": as_cell(text)}
                yield lines[0][0], about | {MARKS: as_cell(spans)}

    return dataset.of_spans("CoNLL", rows)


def _has_tags(source: Source) -> bool:
    lines = [cells for _, cells in islice(_rows(Text(source)), 200) if cells]
    return bool(lines) and all(len(cells) > 1 and _TAG.fullmatch(cells[-1]) for cells in lines)


def _rows(text: Text) -> Iterator[_Line]:
    """Yield each line's number and cells.

    The token comes first and the tag last. A comment or a document's start reads as blank.
    """
    with text.open() as file:
        for number, line in enumerate(file, 1):
            parts = line.split("\t" if "\t" in line.strip() else " ")
            cells = list(filter(None, map(str.strip, parts)))
            is_comment = line.startswith("# ") and not (cells[1:] and _TAG.fullmatch(cells[-1]))
            yield number, [] if is_comment or line.startswith("-DOCSTART-") else cells


def _sentences(text: Text) -> Iterator[list[_Line]]:
    runs = groupby(_rows(text), lambda line: bool(line[1]))
    for lines in (list(run) for is_filled, run in runs if is_filled):
        if all(len(cells) > 2 and cells[0] == str(at) for at, (_, cells) in enumerate(lines, 1)):
            lines = [(row, cells[1:]) for row, cells in lines]  # The tokens are numbered.
        yield lines


def _spans(source: Source, text: str, lines: list[_Line]) -> list[Mark]:
    """Return the spans that a text's tags mark.

    The tags may be BIO, BIOES, BILOU or IOB1, in which a span may begin with `I-`.
    """
    spans: list[Mark] = []
    end, unfinished = 0, None
    for row, cells in lines:
        if not (tag := len(cells) > 1 and _TAG.fullmatch(cells[-1])):
            raise source.fault("A line must be a token and a tag, such as O, B-PER or I-PER.", row)
        start = text.find(cells[0], end)
        if start < 0 or text[end:start].strip():
            raise source.fault(f"{quoted(cells[0])} is not the next token in {QUESTIONS}.", row)
        (place, label), end = tag.groups(), start + len(cells[0])
        if label and label == unfinished and place in "IEL":
            spans[-1]["end"] = end
        elif label:
            spans.append({"start": start, "end": end, "label": label})
        unfinished = label if place in ("B", "I") else None
    return spans
