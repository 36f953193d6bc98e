"""The questions and vectors that `--questions`, `--encoder` and `--vectors` name."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray
from tqdm import tqdm

from assignment import InputError
from assignment.kinds.field import Cell
from crowdplatform.exchange.offline.encoding import encode_questions, read_questions
from crowdplatform.exchange.readers.tables.cells import quoted, verbatim
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.exchange.readers.vectors import read_vectors


@dataclass(frozen=True)
class Encoded:
    questions: list[str]  # all that get a result, answered or not
    vectors: dict[str, NDArray] | None
    notes: list[str]
    #: For a kind whose values are marks on the question: its cells, and the columns shown.
    cells: dict[str, dict[str, Cell]] | None = None
    shown: Sequence[str] = ()


def read_content(
    options: dict[str, Any], answered: Collection[str], reads_question: bool
) -> Encoded:
    if options["encoder"] and options["vectors"]:
        raise InputError("Give either --encoder or --vectors, not both.")
    if options["encoder"] and not options["questions"]:
        raise InputError("--encoder needs --questions: the table or ZIP to encode.")
    if not (path := options["vectors"] or options["questions"]):
        return Encoded([], None, [])

    source = Source.from_path(path, options["encoding"])
    if reads_question and options["questions"]:
        listed, shown = read_questions(Source.from_path(options["questions"], options["encoding"]))
        cells = {
            name: {c: Cell(verbatim(text)) for c, text in row.data.items()}
            for name, row in listed.items()
        }
        return Encoded([], None, [], cells, shown)
    rows: Iterable[NDArray]
    ids, rows = read_vectors(source) if options["vectors"] else _encode(source, options["encoder"])
    questions = ids
    if options["vectors"] and options["questions"]:
        questions = list(
            read_questions(Source.from_path(options["questions"], options["encoding"]))[0]
        )
    wanted = {*questions, *answered}
    vectors = {name: row for name, row in zip(ids, rows, strict=True) if name in wanted}
    if vectors.keys().isdisjoint(answered):
        raise source.fault(
            f"None of its ids, such as {quoted(ids[0])}, is a question in the answers, such as "
            f"{quoted(min(answered))}. Give both files the same ids."
        )
    missing = len(wanted) - len(vectors)
    note = f"Questions that {source.name} lacks, and that only their answers decide: {missing:,}."
    return Encoded(questions, vectors, [note] if missing else [])


def _encode(source: Source, encoder: str | None) -> tuple[list[str], NDArray]:
    with tqdm(desc="encoding", unit=" questions", delay=1, mininterval=0.5, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return encode_questions(source, encoder, show)
