"""Answers, gold and predictions, read by column from a table of any layout.

Values stay as the file spells them, and staging turns them into a project's.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from crowdplatform.exchange.readers import checks, limits
from crowdplatform.exchange.readers.formats import recognise
from crowdplatform.exchange.readers.mapping import columns, field_columns, identity
from crowdplatform.exchange.readers.mapping.wanted import ANY_LABEL, Wanted, WantedField
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.frames import Column, Frame
from crowdplatform.exchange.readers.tables.table import Layout, Row, Table

_PROBABILITY_OF = re.compile(
    r"(?:p|probs?|proba|probability|probabilities|scores?|distribution)(?:[._: ]+(.+)|\((.+)\))",
    re.IGNORECASE,
)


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
    """Making one settles the columns' roles. Reading fills in `layout`, `left_out` and `notes`."""

    kind, naming = "answers", field_columns.ANSWERS
    confidence_names: Sequence[str] = columns.CONFIDENCE

    def __init__(self, table: Table, wanted: Wanted = ANY_LABEL, name: str = "model") -> None:
        """`name` is the model's, for predictions that name none."""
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
        worker = table.named(wanted.choices.worker) if is_chosen else identity.worker_column(table)
        known = {*valued, *taken, worker}
        self.questions = identity.question_columns(table, worker or self.model, known, wanted)
        self.question = next(iter(self.questions), "")
        if self.kind == "answers" and not (worker or self.model):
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
        mapping |= {self.worker: "worker", self.model: "model"}
        for key, column in self.fields.items():
            mapping[column] = "label" if key == self.wanted.fields[0].key else f"values.{key}"
        mapping |= {self.confidence: "confidence"} | dict.fromkeys(
            self.probabilities, "probability"
        )
        return {column: role for column, role in mapping.items() if column}

    def read(self, most: int = limits.ROWS) -> Frame:
        """Return the answers' `question`, `worker` as (name, is a model), `confidence`, `data`,
        `distribution`, `is_truth`, and each field's cell under its key and `=`.
        """
        table, said = self.table, self.table.format
        sides = [c for pair in identity.compared_columns(table)[:1] for c in pair]
        others = [self.worker_kind, said.truth_mark, said.status, *self.content.values(), *sides]
        self.left_out, raw = Counter(), table.gather([*self.mapping, *others], most)
        reasons = raw[said.status].map(lambda status: said.not_counted.get(status.lower()))
        self.left_out.update(f"{why} in {said.tool}" for why in filter(None, reasons.cells()))
        raw = self._own_rows(raw.take(~reasons.where()))
        with table.source.naming_rows():
            values = {
                f"{field.key}=": self._values(raw, field, sides) for field in self.wanted.fields
            }
            is_given = np.any([column.where() for column in values.values()], axis=0)
            # In an export, a row with no worker is only there for its question.
            is_meant = raw[self.worker].where() if said.layout else True
            self.left_out["blank"] = int((is_meant & ~is_given).sum())
            raw, answers = raw.take(is_given), Frame(raw.rows, values).take(is_given)
            answers.columns |= self._about(raw, answers)
        return self._checked(answers) if self.kind == "answers" else answers

    def __iter__(self) -> Iterator[AnswerRow]:
        return self.rows(self.read())

    def rows(self, answers: Frame) -> Iterator[AnswerRow]:
        main, *keys = (field.key for field in self.wanted.fields)
        names = ("question", "worker", f"{main}=", "confidence", "data", "distribution", "is_truth")
        for start in range(0, len(answers), 10_000):
            step = slice(start, start + 10_000)
            given = [answers[name].cells(step) for name in (*names, *(f"{key}=" for key in keys))]
            for row, question, who, label, confidence, data, shares, truth, *rest in zip(
                answers.rows[step].tolist(), *given, strict=True
            ):
                others = dict(compress(zip(keys, rest, strict=True), rest)) or None
                more = who[1], dict(data) or None, dict(shares) or None, others, bool(truth)
                yield AnswerRow(row, question, who[0], label, confidence, *more)

    def _project_columns(self) -> dict[str, str]:
        """They name the question where no one id does."""
        used = (*self.fields.values(), self.worker, self.model, self.confidence)
        found = {name: self.table.find(columns.spelling(name)) for name in self.wanted.content}
        if len(self.questions) == 1 and self.question not in found.values():
            return {}
        return {name: column for name, column in found.items() if column and column not in used}

    def _field_columns(self, taken: set[str]) -> dict[str, str]:
        table = self.table
        found = field_columns.field_columns(table, self.wanted, self.naming, self.question, taken)
        if not found and table.format.tool:
            raise table.source.fault(" ".join(["There are no answers in it.", *table.notes]))
        if not found:
            raise table.lacks("label, answer or truth")
        return found

    def _own_rows(self, raw: Frame) -> Frame:
        return raw

    def _values(self, raw: Frame, field: WantedField, sides: list[str]) -> Column:
        if not (column := self.fields.get(field.key)):
            return raw[""]
        if field.is_list:
            marks = checks.tag_marks(
                self.table, field, raw[column].values, bool(self.wanted.choices.layout)
            )
            none = "[]" * self.table.format.blank_is_none
            tags = Frame(
                raw.rows,
                {
                    "": raw.apply(partial(field.value, marks=marks), column),
                    "has": raw[self.worker].map(bool),
                },
            )
            return tags.apply(lambda cell, has_worker: cell or none * has_worker, "", "has")
        if sides and field.has("A") and field.has("B"):  # The answer may be the winner's name.
            named = raw.apply(
                lambda cell, *pair: (
                    "AB"[pair.index(cell)] if cell and cell in pair else field.value(cell)
                ),
                column,
                *sides,
            )
            if not all(map(field.accepts, filter(None, raw[column].values))):
                return named
        return raw.apply(field.value, column)

    def _about(self, raw: Frame, answers: Frame) -> dict[str, Column]:
        names, n_parts = list(self.content), len(self.questions)

        def question(*given: str) -> str:
            if not any(given):
                raise ValueError("The question is blank.")
            parts, data = given[:n_parts], zip(names, given[n_parts:], strict=True)
            return identity.JOINT.join(parts) if any(parts) else cells.content_id(dict(data))

        is_named = n_parts == 1 and "" not in raw[self.question].values
        return {
            "question": raw[self.question]
            if is_named
            else raw.apply(question, *self.questions, *self.content.values()),
            "worker": raw.apply(self._author, self.worker, self.model, self.worker_kind),
            "confidence": raw.apply(cells.probability, self.confidence),
            "data": raw.apply(
                lambda _, *data: tuple(zip(names, data, strict=True)), "", *self.content.values()
            ),
            "is_truth": raw[self.table.format.truth_mark],
        }

    def _author(self, worker: str, model: str, kind: str) -> tuple[str, bool]:
        if not (worker or model):
            raise ValueError("The worker is blank.")
        return worker or model, not worker or kind.lower() == "model"

    def _checked(self, answers: Frame) -> Frame:
        table, choices, main = self.table, self.wanted.choices, self.wanted.fields[0]
        lists = [
            field for field in self.wanted.fields if field.is_list and field.key in self.fields
        ]
        repeats = len(answers) - answers.distinct("question", "worker")
        sizes = (len(json.loads(x or "[]")) for f in lists for x in answers[f"{f.key}="].values)
        if repeats and lists and not choices.layout and max(sizes) == 1:
            self.layout = Layout.ROW_A_TAG
        for field in lists if self.layout is Layout.ROW_A_TAG else ():
            answers.columns[f"{field.key}="] = _as_sets(answers, f"{field.key}=")
        if self.layout is Layout.ROW_A_TAG:
            first = np.unique(answers.key("question", "worker"), return_index=True)[1]
            answers = answers.take(np.isin(np.arange(len(answers)), first))
        elif not choices.layout:
            spare = [
                c for c in table.columns if c not in self.mapping and not columns.is_bookkeeping(c)
            ]
            rivals = field_columns.rivals(table, main, self.question, spare)
            if not (
                choices.question or self.wanted.has_questions(set(answers["question"].values[:9]))
            ):
                checks.check_questions(table, answers["question"].values)
            if repeats:
                checks.check_repeats(
                    table, answers, f"{main.key}=", [self.worker, *self.questions], spare
                )
            checks.check_results(table, answers, main, [] if choices.fields else rivals)
        self.notes = list(dict.fromkeys([*self.notes, *checks.notes_on_names(answers)]))
        return answers


def _as_sets(answers: Frame, name: str) -> Column:
    """Give each row all the tags of its worker's rows for its question."""
    groups, tags = answers.key("question", "worker").tolist(), defaultdict(list)
    for group, cell in zip(groups, answers[name].cells(), strict=True):
        tags[group] += [cell] * bool(cell)
    sets = Column.of(tuple(tags[group]) for group in groups)
    return sets.map(
        lambda rows: (
            cells.as_cell(list({tag: 0 for row in rows for tag in json.loads(row)})) * bool(rows)
        )
    )


class GoldReader(AnswerReader):
    """Known labels. Of a Label Studio export, these are the answers marked as ground truth."""

    kind, naming, confidence_names = "gold", field_columns.GOLD, ()

    def _own_rows(self, raw: Frame) -> Frame:
        mark = self.table.format.truth_mark
        return raw.take(raw[mark].where()) if mark else raw

    def _author(self, worker: str, model: str, kind: str) -> tuple[str, bool]:
        return "gold", False


class PredictionReader(AnswerReader):
    """A model's labels, or its probabilities with a column for each label."""

    kind, naming = "predictions", field_columns.PREDICTIONS
    confidence_names = (*columns.CONFIDENCE, "score")

    def _field_columns(self, taken: set[str]) -> dict[str, str]:
        table, wanted = self.table, self.wanted
        self.probabilities = probability_columns(table)
        if not (wanted.choices.fields or table.format.answers or table.find(*self.naming.label)):
            unnamed = {c: c for c in table.columns if not wanted.is_named_field(c)}
            shares = {
                c: c
                for c in unnamed
                if c not in taken and table.share(c, cells.is_probability) == 1
            }
            if len(shares := self.probabilities or shares) > 1:
                self.probabilities = shares
                return field_columns.field_columns(
                    table, wanted, self.naming, "", {*taken, *unnamed}
                )
            self.probabilities = {}
        return super()._field_columns(taken | set(self.probabilities))

    def _own_rows(self, raw: Frame) -> Frame:
        """Label Studio lists people's answers beside the predictions."""
        return raw.take(raw[self.model].where()) if self.table.format.tool and self.model else raw

    def _values(self, raw: Frame, field: WantedField, sides: list[str]) -> Column:
        if field.key in self.fields or field is not self.wanted.fields[0]:
            return super()._values(raw, field, sides)
        # Sorting first lets a tie fall the same way whatever the order of the columns.
        return self._shares(raw).map(
            lambda pairs: max(sorted(pairs), key=lambda pair: pair[1], default=[""])[0]
        )

    def _about(self, raw: Frame, answers: Frame) -> dict[str, Column]:
        about = super()._about(raw, answers) | {"distribution": self._shares(raw)}
        if self.probabilities and not self.confidence:
            said = Frame(raw.rows, about | {"label": answers[f"{self.wanted.fields[0].key}="]})
            about["confidence"] = said.apply(
                lambda pairs, label: dict(pairs).get(label), "distribution", "label"
            )
        return about

    def _shares(self, raw: Frame) -> Column:
        """Pairs of a label and its probability. Beside a stated confidence, a score may be none."""

        def pairs(_: str, *given: str) -> tuple[tuple[str, float], ...]:
            read = (
                cells.probability(x) if not self.confidence or cells.is_probability(x) else 0
                for x in given
            )
            return tuple(
                (label, p) for label, p in zip(self.probabilities.values(), read, strict=True) if p
            )

        return raw.apply(pairs, "", *self.probabilities)

    def _author(self, worker: str, model: str, kind: str) -> tuple[str, bool]:
        return (model if self.model else worker) or self.name, True


def probability_columns(table: Table) -> dict[str, str]:
    """Columns such as `p(cat)` and `prob_cat`, and the label of each."""
    found = filter(None, map(_PROBABILITY_OF.fullmatch, table.columns))
    return {each[0]: each[1] or each[2] for each in found}
