"""What one import has written so far."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model

from crowdplatform import sql
from crowdplatform.accounts.models import User
from crowdplatform.exchange.field_values import FieldValues
from crowdplatform.exchange.importing.staging.workers import StagedWorkers
from crowdplatform.exchange.readers.uploads.source import BadRow
from crowdplatform.projects.fields import against_question
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project
from crowdplatform.projects.questions import batches
from crowdplatform.projects.steps import Steps

#: Rows that are read and checked at once.
STEP = 2000
#: Rows. Taking the lock and committing cost about as much as inserting this many.
_SMALLEST_INSERT = 700
TO_REPLACE = (
    "For the file to prevail, import it again and choose to replace (in the API, replace=true)"
)
T = TypeVar("T")


class Stage:
    """The rows that an import has written, which stay out of sight until they are published.

    `check` is called inside the lock before each write, and raises to stop the import.
    """

    def __init__(
        self,
        project: Project,
        check: Callable[[Project], None] = lambda _: None,
        replaces: bool = False,
    ) -> None:
        self.project, self.replaces = project, replaces
        self.question_count = project.question_count
        self.answer_count = 0
        #: The keys of the fields that the staged answers have values for.
        self.answered_fields: set[str] = set()
        self.columns: dict[str, dict[str, Any]] = {}
        self.workers = StagedWorkers(project)
        self._steps = Steps(project.pk, check, _SMALLEST_INSERT)
        self._check = check

    @property
    def new_questions(self) -> int:
        return self.question_count - self.project.question_count

    @cached_property
    def values(self) -> FieldValues:
        return FieldValues(self.project)

    @contextmanager
    def step(self) -> Iterator[Project]:
        with locked(self.project.pk) as project:
            self._check(project)
            yield project

    def check_values(
        self, rows: Sequence[tuple[int, Values, int]]
    ) -> Mapping[int, against_question.Cells]:
        """Check values against their questions, and return any cells that they point at, by id.

        Each row is a question's id, values, and a line.
        """
        shown = against_question.load(self.project, "pk", {pk for pk, _, _ in rows})
        for pk, values, line in rows if shown else ():
            self.check_cells(shown[pk], values, line)
        return shown

    def check_cells(self, cells: against_question.Cells, values: Values, line: int) -> None:
        try:
            against_question.check_cells(self.project, cells, values)
        except ValidationError as error:
            [(key, reasons)] = error.message_dict.items()
            problem = f"In the field “{self.project.fields[key]}”: {' '.join(reasons)}"
            raise BadRow(problem, line) from None

    def insert(
        self, template: Model, names: Sequence[str], rows: Sequence[tuple[Any, ...]]
    ) -> None:
        """Insert rows as `sql.insert_copies` does, in short steps."""
        self._steps.write(rows, lambda _, step: sql.insert_copies(template, names, step))

    def publish(
        self, project: Project, actor: User | None, message: str, counts_later: bool = False
    ) -> None:
        """Make the staged rows visible. Call it inside a step, with that step's project."""
        if self.new_questions or self.answer_count:
            self.workers.publish()
            batches.publish(
                project,
                actor,
                question_count=self.question_count,
                columns=list(self.columns.values()) if self.new_questions else [],
                message=message,
                counts_later=counts_later,
            )


class Tally:
    """How many rows were added, and how many were skipped for each reason."""

    def __init__(self) -> None:
        self.added = 0
        self.reasons: Counter[str] = Counter()
        #: Further sentences, on how the rows were read.
        self.remarks: list[str] = []

    @property
    def skipped(self) -> int:
        return self.reasons.total()

    @property
    def notes(self) -> list[str]:
        reasons = self.reasons.most_common()
        return [f"{count:,} skipped: {why}." for why, count in reasons if count] + self.remarks


def in_steps(rows: Iterable[T], size: int = STEP) -> Iterator[list[T]]:
    remaining = iter(rows)
    while step := list(islice(remaining, size)):
        yield step
