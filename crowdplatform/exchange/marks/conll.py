"""CoNLL. A line is a token and its tag, and a blank line ends a text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from crowdplatform.exchange.marks.examples import QUESTIONS, Example, json_line, spool, spooled
from crowdplatform.exchange.marks.tokens import on_tokens, tokens, without_overlaps
from crowdplatform.exchange.writers.archive import Entry

#: It gives the label of each name that tags use, since those cannot hold a space.
TAGS = "tags.json"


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
    tags = {}
    for span in spans:
        tags |= dict.fromkeys(range(span["start"], span["end"]), f"I-{names[span['label']]}")
        tags[span["start"]] = f"B-{names[span['label']]}"
    for start, end in tokens(text, spans):
        yield f"{text[start:end]}\t{tags.get(start, 'O')}\n"


def _tag_names(labels: Sequence[str]) -> dict[str, str]:
    names, taken = {}, set(labels)
    for label in labels:
        name = "_".join(label.split())
        while name != label and name in taken:
            name += "_"
        taken.add(names.setdefault(label, name))
    return names
