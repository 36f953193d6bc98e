"""A row for each question: the main field's result, every field's, and the requester's columns."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignment.content import DECIDERS
from crowdplatform.exchange.exports import cell_types, distributions, naming
from crowdplatform.exchange.exports.options import DIGITS, Options, Table, rounded
from crowdplatform.exchange.question_pages import in_pages
from crowdplatform.projects.arms import stock
from crowdplatform.projects.fields import collected
from crowdplatform.projects.models import Field, Project, Question
from crowdplatform.results.delivered import recording
from crowdplatform.results.reading import Results
from crowdplatform.results.refit.catching_up import catch_up
from crowdplatform.results.refit.reporting import Reported

#: Results are worked out this many at a time.
STEP = 2500
#: What a row needs of its question. Making whole `Question`s would take longer than all the rest.
_FACTS = ("pk", "name", "role", "answer_count", "settlement", "deleted_at", "data")
Column = list[Any]


def table(project: Project, options: Options) -> Table:
    whole = ResultTable(project, options)
    return Table(whole.columns, (row for _, row in whole.rows()))


class ResultTable:
    """The columns and rows of the results download.

    `reserved` are names that the caller needs for columns of its own.
    """

    def __init__(self, project: Project, options: Options, reserved: Iterable[str] = ()) -> None:
        self.project, self.options, self.main = project, options, project.main_field
        first = ["question", "label", "confidence", "answers", *self.main.type.result_columns()]
        first += ["role", "decided_by", "settled"]
        self._names = naming.field_columns(project, [*first, *reserved, "distribution"])
        self._ours = list(dict.fromkeys([*first, *self._field_columns()]))
        self._own = [column["name"] for column in project.columns]
        self._spread = project.fitted_fields if options.distribution else []
        chances = [
            name if field is self.main else f"{self._names[field.key]}.{name}"
            for field in self._spread
            for name in distributions.names(field)
        ]
        own = naming.set_apart(self._own, [*self._ours, *chances, *reserved])
        self.columns = [*self._ours, *own, *chances]

    def place_of(self, field: Field) -> int:
        """Return which cell of a row is this field's result."""
        return self.columns.index(self._names.get(field.key, "label"))

    def rows(self, *facts: str) -> Iterator[tuple[Any, Sequence[Any]]]:
        """Yield each question's `_FACTS` and any further `facts`, with its row."""
        for numbers, reported in self._steps():
            # If an undo renumbers them meanwhile, none are found and the download breaks off.
            same = Question.objects.filter(project__numbering=self.project.numbering)
            found = same.filter(project=self.project, number__range=numbers[[0, -1]].tolist())
            if len(numbers) <= numbers[-1] - numbers[0]:
                found = found.filter(number__in=numbers.tolist())
            done = 0
            for page in in_pages(found):
                questions = list(page.values_list(*_FACTS, *facts, named=True))
                places = done + np.arange(len(questions))
                done += len(questions)
                yield from self._rows(questions, {k: r.select(places) for k, r in reported.items()})
            if done != len(numbers):
                raise ValueError("The questions were renumbered during the download.")

    def _rows(
        self, questions: list[Any], reported: dict[str, Reported]
    ) -> Iterator[tuple[Any, Sequence[Any]]]:
        ours = self._our_cells(questions, reported)
        columns = [ours[name] for name in self._ours]
        columns += [self._own_cells(questions, name) for name in self._own]
        for field in self._spread:
            shares = distributions.columns(reported[field.key], typed=self.options.typed)
            columns += [_where_known(reported[field.key], cells) for cells in shares]
        rows = zip(questions, zip(*columns, strict=True), strict=True)
        yield from (row for row in rows if not row[0].deleted_at)  # Not if deleted meanwhile.

    def _field_columns(self) -> Iterator[str]:
        for key, name in self._names.items():
            yield name
            if (field := self.project.fields[key]).type.is_inferred:
                yield from (f"{name}.{figure}" for figure in self._figures(field))

    def _figures(self, field: Field) -> list[str]:
        return ["confidence", *field.type.result_columns(), "decided_by"]

    def _steps(self) -> Iterator[tuple[NDArray, dict[str, Reported]]]:
        """Yield the numbers of a few questions at a time, and their results by field key."""
        catch_up(self.project)
        recording.note_taken(self.project)
        readers = [Results(self.project, field).pages() for field in self.project.fitted_fields]
        deleted = Question.objects.deleted_numbers(self.project)
        for pages in zip(*readers, strict=True):
            first, size = pages[0][0], len(pages[0][1])
            numbers = first + np.arange(size)
            rows = np.flatnonzero(self.options.covered(numbers) & ~np.isin(numbers, deleted))
            for start in range(0, len(rows), STEP):
                step = rows[start : start + STEP]
                yield first + step, {page.field.key: page.select(step) for _, page in pages}

    def _our_cells(self, questions: list[Any], reported: dict[str, Reported]) -> dict[str, Column]:
        fields = {key: _result_cells(each) for key, each in reported.items()}
        cells: dict[str, Column] = fields[self.main.key] | {
            "question": [question.name for question in questions],
            "answers": stock.answer_counts(self.project, questions),
            "role": [question.role for question in questions],
            "settled": [question.settlement is not None for question in questions],
        }
        texts = collected.of(self.project, [question.pk for question in questions])
        for key, name in self._names.items():
            if key in texts:
                cells[name] = [[text.value for text in texts[key][q.pk]] for q in questions]
            else:
                cells[name] = fields[key]["label"]
                cells |= {f"{name}.{figure}": column for figure, column in fields[key].items()}
        return cells

    def _own_cells(self, questions: list[Any], name: str) -> Column:
        cells = [question.data.get(name) for question in questions]
        if convert := self._converters.get(name):
            return [None if cell in (None, "") else convert(str(cell)) for cell in cells]
        return cells

    @cached_property
    def _converters(self) -> dict[str, Any]:
        return (
            cell_types.converters(self.project, self.options.format) if self.options.typed else {}
        )


def result_cell(field: Field, stored: Any) -> Any:
    public = None if stored is None else field.type.public(stored)
    return round(public, DIGITS) if isinstance(public, float) else public


def _labels(reported: Reported) -> Column:
    """Return the cell of each row's result, or None where it has no result.

    Most results recur, so each is worked out once. The rows of a ragged table are not compared.
    """
    table, known = reported.result, np.flatnonzero(reported.has_result).tolist()
    rows = table.reshape(len(table), -1).tolist() if table.dtype != object else None
    keys = known if rows is None else [tuple(rows[at]) for at in known]
    examples = dict(zip(keys, known, strict=True))
    cells = {key: result_cell(reported.field, reported.stored(at)) for key, at in examples.items()}
    by_row = dict(zip(known, map(cells.__getitem__, keys), strict=True))
    return list(map(by_row.get, range(len(table))))


def _result_cells(reported: Reported) -> dict[str, Column]:
    extra = reported.field.type.result_columns()
    columns = {
        "label": _labels(reported),
        "confidence": rounded(reported.confidence),
        "decided_by": [DECIDERS[decider] for decider in reported.decider.tolist()],
        **{name: read(reported.beliefs, reported.result) for name, read in extra.items()},
    }
    return {name: _where_known(reported, cells) for name, cells in columns.items()}


def _where_known(reported: Reported, cells: Column) -> Column:
    if (is_known := reported.has_result).all():
        return cells
    return [cell if known else None for cell, known in zip(cells, is_known.tolist(), strict=True)]
