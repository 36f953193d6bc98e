"""Answers, gold and predictions, read by column from a table of any layout.

Values stay as the file spells them, and staging turns them into a project's.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from crowdplatform.exchange.readers import checks, layouts, limits
from crowdplatform.exchange.readers.formats import recognise
from crowdplatform.exchange.readers.mapping import columns, field_columns, identity
from crowdplatform.exchange.readers.mapping.wanted import ANY_LABEL, Wanted, WantedField
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.frames import Column, Frame
from crowdplatform.exchange.readers.tables.table import Layout, Row, Table
from crowdplatform.exchange.readers.uploads.bundle import names_media
from crowdplatform.exchange.readers.uploads.source import BadFile

#: A worker is a name and whether it is a model's. `data` and `distribution` are tuples of pairs.
_COLUMNS = ("question", "worker", "confidence", "data", "distribution", "is_truth")
_CHANCE = "(?:p|probs?|proba|probability|probabilities|scores?|distribution)"
_PROBABILITY_OF = re.compile(rf"(?i){_CHANCE}(?:[._: ]+(.+)|[(（](.+)[)）])")


class AnswerRow(NamedTuple):
    row: int
    question: str
    worker: str
    label: str  # The main field's cell. A list of tags is JSON.
    confidence: float | None = None
    is_model: bool = False
    data: Row | None = None  # The question itself, where the file carries it.
    distribution: Mapping[str, float] | None = None  # A model's probability for each label.
    others: Mapping[str, str] | None = None  # The other fields' cells, by key.
    is_truth: bool = False  # Whether the tool that it comes from marks it as the right answer.


class AnswerReader:
    """This reads a table of answers.

    The columns' roles are chosen when it is made. Reading fills in `layout`, `left_out` and
    `notes`.
    """

    kind, naming = "answers", field_columns.ANSWERS
    confidence_names: Sequence[str] = columns.CONFIDENCE

    def __init__(self, table: Table, wanted: Wanted = ANY_LABEL, name: str = "model") -> None:
        """`name` is given to the model, if the table has predictions and names no model."""
        self.wanted = wanted = replace(wanted, kind=self.kind)
        self.table = table = recognise(table, wanted)
        self.name, self.left_out, said = name, Counter[str](), table.format
        self.layout = Layout(wanted.choices.layout or said.layout or Layout.ROW_AN_ANSWER)
        #: The label of each column that holds a model's probabilities.
        self.probabilities: dict[str, str] = {}

        # The columns whose names settle their role come first, since each narrows the next guess.
        valued = {*field_columns.chosen_columns(table, wanted).values(), *said.answers.values()}
        valued.update(filter(wanted.is_named_field, table.columns))
        taken = {*said.inputs.values(), said.truth_mark, said.status}
        spare = [column for column in table.columns if column not in valued | taken]
        self.confidence = columns.find(spare, self.confidence_names)
        self.model, self.worker_kind = columns.find(spare, columns.MODEL), table.find("workerkind")
        taken.update((self.confidence, self.model, self.worker_kind))
        is_chosen = wanted.choices.worker and said.layout != Layout.ROW_A_PERSON
        guessed = "" if said.author else identity.worker_column(table)
        worker = table.named(wanted.choices.worker) if is_chosen else guessed
        known = {*valued, *taken, worker}
        self.questions = identity.question_columns(table, worker or self.model, known, wanted)
        self.question = next(iter(self.questions), "")
        if self.kind == "answers" and not (worker or self.model or said.author):
            known.update(self.questions, filter(columns.is_label, table.columns))
            worker = self.question and identity.unnamed_worker_column(table, self.question, known)
            if not worker:
                raise table.lacks("worker, annotator or rater")
        self.worker = worker
        #: The column of each field, by key.
        self.fields = self._field_columns({*taken, *self.questions, worker})
        #: The columns that hold the question itself, by the project's names for them.
        self.content = dict(said.inputs) or self._project_columns()
        if not (self.question or self.content):
            raise table.lacks("question, item, task or id")
        given = Counter(filter(None, [*self.questions, worker, *self.fields.values()]))
        for column in given - Counter(set(given)):
            raise table.source.fault(f"The column {cells.quoted(column)} is chosen twice.")
        unread = [name for name, c in said.answers.items() if c not in self.fields.values()]
        note = f"Answers that go into no field, and are left out: {cells.listing(unread, 20)}."
        self.notes = table.notes + [note] * bool(unread and not (self.kind == "gold" and said.gold))

    @property
    def mapping(self) -> dict[str, str]:
        """The role of each column that is read. The main field's is `label`."""
        mapping = dict.fromkeys(self.questions or self.content.values(), "question")
        mapping |= {self.worker: "worker", self.model: "model", self.confidence: "confidence"}
        for key, column in self.fields.items():
            mapping[column] = "label" if key == self.wanted.fields[0].key else f"values.{key}"
        mapping |= dict.fromkeys(self.probabilities, "probability")
        return {column: role for column, role in mapping.items() if column}

    def read(self, most: int = limits.ROWS) -> Frame:
        """Return the answers, with the columns `_COLUMNS` and each field's `column`."""
        table, said, fields = self.table, self.table.format, self.wanted.fields
        sides = [column for pair in identity.compared_columns(table)[:1] for column in pair]
        others = [self.worker_kind, said.truth_mark, said.status, *self.content.values(), *sides]
        raw = table.gather([*self.mapping, *others], most)
        reasons = raw[said.status].map(lambda status: said.not_counted.get(status.lower()))
        self.left_out = Counter(filter(None, reasons.cells()))
        # Label Studio lists gold, predictions and other answers together.
        mark = {"gold": said.truth_mark, "predictions": said.tool and self.model}.get(self.kind)
        raw = raw.take(~reasons.where() & (raw[mark].where() if mark else True))
        with table.source.naming_rows():
            raw.columns["(shares)"] = raw.apply(self._shares, *self.probabilities)
            values = {field.column: self._values(raw, field, sides) for field in fields}
            is_given = np.any([column.where() for column in values.values()], axis=0)
            # In an export, a row with no worker is only there for its question.
            is_meant = raw[self.worker].where() if said.layout else True
            self.left_out["blank"] = int((is_meant & ~is_given).sum())
            raw, answers = raw.take(is_given), Frame(raw.rows, values).take(is_given)
            answers.columns |= zip(
                _COLUMNS, self._about(raw, answers[fields[0].column]), strict=True
            )
        return self._checked(answers) if self.kind == "answers" else answers

    def __iter__(self) -> Iterator[AnswerRow]:
        return self.rows(self.read())

    def rows(self, answers: Frame) -> Iterator[AnswerRow]:
        keys = [field.key for field in self.wanted.fields[1:]]
        names = [*_COLUMNS, *(field.column for field in self.wanted.fields)]
        for step in (slice(at, at + 10_000) for at in range(0, len(answers), 10_000)):
            given = answers.rows[step].tolist(), *(answers[name].cells(step) for name in names)
            for row, question, who, p, data, shares, truth, label, *rest in zip(
                *given, strict=True
            ):
                others = dict(compress(zip(keys, rest, strict=True), rest)) or None
                more = who[1], dict(data) or None, dict(shares) or None, others, bool(truth)
                yield AnswerRow(row, question, who[0], label, p, *more)

    def _project_columns(self) -> dict[str, str]:
        """Return the table's columns that hold the project's content, by the project's names.

        They identify the question where no single id does.
        """
        used = (*self.fields.values(), self.worker, self.model, self.confidence)
        found = {name: self.table.find(columns.spelling(name)) for name in self.wanted.content}
        if len(self.questions) == 1 and self.question not in found.values():
            # The text that spans were made on still comes along, to be checked.
            spans = self.wanted.marked("spans")
            found = {name: found[name] for name in found if spans and name == spans.column}
        return {name: column for name, column in found.items() if column and column not in used}

    def _field_columns(self, taken: set[str]) -> dict[str, str]:
        table = self.table
        found = field_columns.field_columns(table, self.wanted, self.naming, self.question, taken)
        if not found and table.format.tool:
            raise table.source.fault(" ".join(["There are no answers in it.", *table.notes]))
        if not found:
            raise table.lacks("label, answer or truth")
        return found

    def _values(self, raw: Frame, field: WantedField, sides: list[str]) -> Column:
        """Return a field's cells.

        Where a model gives only probabilities, its value is the likeliest label, or the first of
        equals.
        """
        column = raw[self.fields.get(field.key, "")]
        if field.key not in self.fields:
            shares = raw["(shares)" if field is self.wanted.fields[0] else ""]
            return shares.map(lambda x: min(x, key=lambda pair: (-pair[1], pair))[0] if x else "")
        if field.is_list:
            marks = checks.tag_marks(self.table, field, column.values, self.wanted.choices.layout)
            tags = raw.apply(partial(field.value, marks=marks), column)
            is_sent = raw[self.worker if self.table.format.blank_is_none else ""].map(bool)
            return raw.apply(lambda cell, is_sent: cell or "[]" * is_sent, tags, is_sent)
        if field.marked and self.table.format.blank_is_none:
            return raw.apply(
                lambda cell, *who: cell or "[]" * any(who), column, self.worker, self.model
            )
        if field.has("A") and not all(map(field.accepts, filter(None, column.values))):
            column = raw.apply(_side_of_winner, column, *sides)
        return raw.apply(field.value, column)

    def _shares(self, *given: str) -> tuple[tuple[str, float], ...]:
        """Return a row's (label, probability) pairs.

        If the row states a confidence, a column such as `score_total` is skipped where it is no
        probability.
        """
        listed = zip(self.probabilities.values(), given, strict=True)
        kept = (pair for pair in listed if not self.confidence or cells.is_probability(pair[1]))
        return tuple((label, p) for label, cell in kept if (p := cells.probability(cell)))

    def _about(self, raw: Frame, labels: Column) -> Iterator[Column]:
        """Yield the `_COLUMNS`."""
        names, parts = list(self.content), len(self.questions)

        def question(data: tuple[tuple[str, str], ...], *given: str) -> str:
            if not any(given) and not any(dict(data).values()):
                raise ValueError("The question is blank.")
            return identity.JOINT.join(given) if any(given) else cells.content_id(dict(data))

        def confidence(stated: str, shares: tuple[tuple[str, float], ...], label: str) -> Any:
            return cells.probability(stated) if self.confidence else dict(shares).get(label)

        data = raw.apply(lambda *x: tuple(zip(names, x, strict=True)), *self.content.values())
        is_named = parts == 1 and "" not in raw[self.question].values
        yield raw[self.question] if is_named else raw.apply(question, data, *self.questions)
        yield raw.apply(self._author, self.worker, self.model, self.worker_kind)
        yield raw.apply(
            confidence, self.confidence, "(shares)", labels if self.probabilities else ""
        )
        yield from (data, raw["(shares)"], raw[self.table.format.truth_mark])

    def _author(self, worker: str, model: str, kind: str) -> tuple[str, bool]:
        if not (worker := worker or self.table.format.author) and not model:
            raise ValueError("The worker is blank.")
        return worker or model, not worker or kind.lower() == "model"

    def _checked(self, answers: Frame) -> Frame:
        if not self.wanted.choices.layout:
            read = [self.worker, *self.questions]
            unread = [column for column in self.table.columns if column not in self.mapping]
            self.layout = checks.checked_layout(self.table, self.wanted, answers, read, unread)
        self.notes = list(dict.fromkeys([*self.notes, *checks.notes_on_names(answers)]))
        is_split = self.layout is Layout.ROW_A_TAG
        return layouts.row_a_tag(answers, self.wanted) if is_split else answers


def _side_of_winner(cell: str, *compared: str) -> str:
    return "AB"[compared.index(cell)] if cell and cell in compared else cell


class GoldReader(AnswerReader):
    """This reads known labels. In a Label Studio export, they are those marked as ground truth."""

    kind, naming, confidence_names = "gold", field_columns.GOLD, ()

    def _author(self, worker: str, model: str, kind: str) -> tuple[str, bool]:
        return "gold", False


class PredictionReader(AnswerReader):
    """A model's labels, or its probabilities with a column for each label."""

    kind, naming = "predictions", field_columns.PREDICTIONS
    confidence_names = (*columns.CONFIDENCE, "score")

    def _field_columns(self, taken: set[str]) -> dict[str, str]:
        table, wanted = self.table, self.wanted
        self.probabilities = probability_columns(table)
        if wanted.choices.fields or table.format.answers or table.find(*self.naming.label):
            return super()._field_columns(taken | set(self.probabilities))
        spare = [c for c in table.columns if not (c in taken or wanted.is_named_field(c))]
        shares = {c: c for c in spare if table.share(c, cells.is_probability) == 1}
        self.probabilities = found if len(found := self.probabilities or shares) > 1 else {}
        if self.probabilities:
            return field_columns.field_columns(table, wanted, self.naming, "", {*taken, *spare})
        return super()._field_columns(taken)

    def _author(self, worker: str, model: str, kind: str) -> tuple[str, bool]:
        return (model if self.model else worker) or self.name, True


def probability_columns(table: Table) -> dict[str, str]:
    """Return columns such as `p(cat)` and `prob_cat`, and the label of each."""
    found = filter(None, map(_PROBABILITY_OF.fullmatch, table.columns))
    return {each[0]: each[1] or each[2] for each in found}


def with_own_questions(table: Table, wanted: Wanted = ANY_LABEL) -> Table:
    """Describe a plain table that has a row for each answer, for a project with no questions.

    It then brings its questions, if it has their content. A table in which no question comes twice,
    or whose rows have content of their own, is a table of questions, and is returned as it is.
    """
    if table.format.layout or not identity.worker_column(table):
        return table
    try:
        reader = AnswerReader(table, wanted)
    except BadFile:
        return table
    asked = table.first_cells(reader.question) if len(reader.questions) == 1 else []
    if reader.table.format.layout or len(set(asked)) == len(asked):
        return table
    unread = [c for c in table.columns if not (c in reader.mapping or columns.is_bookkeeping(c))]
    if any(table.varies(column, reader.question) for column in unread):
        return table
    answers = {column: column for column in reader.fields.values()}
    table = layouts.described(table, worker=reader.worker, answers=answers)
    table = layouts.carrying(table, wanted, Layout.ROW_AN_ANSWER, reader.question)
    if table.share(reader.question, lambda c: cells.is_content(c) or names_media(c)) <= 0.5:
        return table
    # The column is the question itself, and not its id.
    inputs = {reader.question: reader.question, **table.format.inputs}
    return layouts.described(table, question="", inputs=inputs)
