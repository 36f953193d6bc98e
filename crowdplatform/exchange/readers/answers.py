"""Answers and gold, from our own tables and from other tools' exports.

Values stay as the file spells them, and staging turns them into a project's.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from crowdplatform.exchange.readers.formats import recognise
from crowdplatform.exchange.readers.mapping import columns, field_columns, identity
from crowdplatform.exchange.readers.mapping.wanted import ANY_LABEL, Wanted, WantedField
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.tables.table import Row, Table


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
    """Iterate for a table's answers. Afterwards `left_out` counts the other rows, by reason."""

    naming = field_columns.ANSWERS
    confidence_names: Sequence[str] = columns.CONFIDENCE

    def __init__(self, table: Table, wanted: Wanted = ANY_LABEL) -> None:
        self.wanted = wanted = replace(wanted, answers=self.naming is field_columns.ANSWERS)
        self.table = table = recognise(table, wanted)
        self.left_out: Counter[str] = Counter()
        layout = table.layout

        # The columns whose names settle their role come first, since each narrows the next guess.
        valued = {*field_columns.chosen_columns(table, wanted).values(), *layout.answers.values()}
        valued.update(filter(wanted.is_named_field, table.columns))
        taken = {*layout.inputs.values(), layout.truth_mark}
        spare = [column for column in table.columns if column not in valued | taken]
        self.confidence = columns.find(spare, self.confidence_names) or ""
        self.model = columns.find(spare, columns.MODEL) or ""
        self.kind = table.find(["workerkind"]) or ""
        taken.update((self.confidence, self.model, self.kind))

        self.question, self.worker = self._question_and_worker(valued | taken)
        self._check_worker()
        #: The column of each field, by key.
        self.fields = self._field_columns({*taken, self.question, self.worker})
        self.label = self.fields.get(wanted.fields[0].key, "")
        self._others = [(f, self.fields[f.key]) for f in wanted.fields[1:] if f.key in self.fields]
        #: The columns that hold the question itself, by the project's names for them.
        self.content = dict(layout.inputs) or self._project_columns()
        self._check_question()

    @property
    def mapping(self) -> dict[str, str]:
        """The role of each column that is read. The main field's is `label`."""
        main = self.wanted.fields[0].key
        mapping = {} if self.question else dict.fromkeys(self.content.values(), "question")
        for role in ("question", "worker", "model"):
            mapping[getattr(self, role)] = role
        for key, column in self.fields.items():
            mapping[column] = "label" if key == main else f"values.{key}"
        mapping[self.confidence] = "confidence"
        mapping.pop("", None)
        return mapping

    @property
    def notes(self) -> list[str]:
        read = self.fields.values()
        unread = [quoted(name) for name, c in self.table.layout.answers.items() if c not in read]
        is_read = self.naming is not field_columns.GOLD or not self.table.layout.gold
        note = f"Answers that go into no field, and are left out: {', '.join(unread[:20])}."
        return self.table.notes + [note] * bool(unread and is_read)

    def __iter__(self) -> Iterator[AnswerRow]:
        self.left_out.clear()
        why_not = self.table.layout.left_out
        for number, row in self.table:
            if why_not and (reason := why_not(row)):
                self.left_out[reason] += 1
            elif answer := self._answer(number, row):
                yield answer

    def _question_and_worker(self, taken: set[str]) -> tuple[str, str]:
        table, wanted, choices = self.table, self.wanted, self.wanted.choices
        worker = table.named(choices.worker) if choices.worker else identity.worker_column(table)
        if choices.question:
            question = table.named(choices.question)
        else:
            author = worker or self.model
            question = identity.question_column(table, author, {*taken, worker}, wanted)
        if wanted.answers and question and not (worker or self.model):
            taken = {*taken, question, *filter(columns.is_label, table.columns)}
            worker = identity.unnamed_worker_column(table, question, taken)
        return question, worker

    def _project_columns(self) -> dict[str, str]:
        """They name the question where no id does."""
        used = (*self.fields.values(), self.worker, self.model, self.confidence)
        found = {name: self.table.find([columns.spelling(name)]) for name in self.wanted.content}
        if self.question and self.question not in found.values():
            return {}
        return {name: column for name, column in found.items() if column and column not in used}

    def _check_worker(self) -> None:
        if not self.worker and not self.model:
            raise self.table.lacks("worker, annotator or rater")

    def _check_question(self) -> None:
        if not self.question and not self.content:
            raise self.table.lacks("question, item, task or id")
        given = [self.question, self.worker, *self.fields.values()]
        if twice := [column for column in given if column and given.count(column) > 1]:
            raise self.table.source.fault(f"The column {quoted(twice[0])} is chosen twice.")

    def _field_columns(self, taken: set[str]) -> dict[str, str]:
        found = field_columns.field_columns(
            self.table, self.wanted, self.naming, self.question, taken
        )
        if found:
            return found
        if self.table.layout.tool:
            raise self.table.source.fault(
                " ".join(["There are no answers in it.", *self.table.notes])
            )
        raise self.table.lacks("label, answer or truth")

    def _answer(self, number: int, row: Row) -> AnswerRow | None:
        label, confidence = self._choice(number, row)
        others = self._other_cells(number, row) if self._others else None
        worker, is_model = self._author(row)
        layout, fault = self.table.layout, self.table.source.fault
        if not label and not others:
            if worker or not layout.tool:  # Otherwise the row is only there for its question.
                self.left_out["blank"] += 1
            return None
        data = {name: row[column] for name, column in self.content.items()} if self.content else {}
        question = row[self.question] if self.question else ""
        if not question and not any(data.values()):
            raise fault("The question is blank.", number)
        if not worker:
            raise fault("The worker is blank.", number)
        question, is_truth = question or cells.content_id(data), bool(row.get(layout.truth_mark))
        said = label, confidence, is_model
        return AnswerRow(number, question, worker, *said, data or None, None, others, is_truth)

    def _other_cells(self, number: int, row: Row) -> dict[str, str] | None:
        read = {field.key: self._cell(field, row[column], number) for field, column in self._others}
        return {key: cell for key, cell in read.items() if cell} or None

    def _cell(self, field: WantedField, cell: str, number: int) -> str:
        try:
            return field.value(cell)
        except ValueError as error:
            raise self.table.source.fault(str(error), number) from None

    def _choice(self, number: int, row: Row) -> tuple[str, float | None]:
        label = self._cell(self.wanted.fields[0], row.get(self.label, ""), number)
        stated = row[self.confidence] if self.confidence and label else ""
        return label, self._probability(number, stated) if stated else None

    def _author(self, row: Row) -> tuple[str, bool]:
        if self.worker and row[self.worker]:
            return row[self.worker], row.get(self.kind, "").lower() == "model"
        return (row[self.model], True) if self.model else ("", False)

    def _probability(self, number: int, text: str) -> float | None:
        try:
            value = cells.number(text)
            if value is None or 0 <= value <= 1:
                return value
        except ValueError:
            pass
        raise self.table.source.fault(
            f"{quoted(text)} is not a confidence. Write it from 0 to 1, or like 80%.", number
        )


class GoldReader(AnswerReader):
    """Known labels. Of a Label Studio export, these are the answers marked as ground truth."""

    naming = field_columns.GOLD
    confidence_names = ()

    def _check_worker(self) -> None:
        """No worker is needed."""

    def _answer(self, number: int, row: Row) -> AnswerRow | None:
        mark = self.table.layout.truth_mark
        return None if mark and not row[mark] else super()._answer(number, row)

    def _author(self, row: Row) -> tuple[str, bool]:
        return "gold", False
