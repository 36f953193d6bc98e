"""Results that cover every answer so far: the snapshot's, with what came since folded in."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from assignment import Fit, fit, tables
from assignment.arrays import unprefixed
from assignment.confidence.calibration import Calibration
from crowdplatform import sql
from crowdplatform.projects import size
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Answer, Field, Project, Question
from crowdplatform.projects.review import blind_labels
from crowdplatform.results import overviews, snapshots
from crowdplatform.results.delivered import holding
from crowdplatform.results.feed import frozen
from crowdplatform.results.models import Snapshot, SnapshotPage
from crowdplatform.results.overviews import Overview
from crowdplatform.results.refit import checked, reporting
from crowdplatform.results.refit.catching_up import SMALL, catch_up
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.field_evidence import FieldEvidence
from crowdplatform.results.refit.reporting import Reported
from crowdplatform.results.refit.summary import Summary
from crowdplatform.results.snapshots import PAGE

_MOST_IN_A_QUERY, _FEW = 30_000, 200


class Results:
    """One field's results: the main field's, unless another is given."""

    def __init__(self, project: Project, field: Field | None = None) -> None:
        self.project, self.field = project, field or project.main_field
        self._snapshot = snapshots.in_force(project).defer("workers").first()

    @classmethod
    def for_download(cls, project: Project, field: Field | None = None) -> Self:
        """Return the results for a download.

        A small project whose snapshot is behind is refitted first.
        """
        catch_up(project)
        return cls(project, field)

    def of(self, questions: Sequence[Question]) -> Reported:
        """Return what is reported of these questions, in the order given."""
        numbers, order = np.unique([q.number for q in questions], return_inverse=True)
        return self._rescored(numbers.astype(int)).select(order)

    def without_blind_labels(self, questions: Sequence[Question]) -> Reported:
        """Return the same as `of`, but with the crowd's results where a blind label replaces
        them.
        """
        numbers, order = np.unique([q.number for q in questions], return_inverse=True)
        return self._inferred(self._evidence(numbers.astype(int)), {}).select(order)

    def pages(self) -> Iterator[tuple[int, Reported]]:
        """Yield every question's results in order, a run at a time, each run with its first
        number.
        """
        for first in range(0, self.project.question_count, PAGE):
            numbers = np.arange(first, min(first + PAGE, self.project.question_count))
            stored = self._stored(first // PAGE) if self._has_this_revision else None
            if stored is None:
                yield first, self._rescored(numbers)
                continue
            touched = self._touched[(self._touched >= first) & (self._touched < first + PAGE)]
            if len(touched):
                stored.overwrite(touched - first, self._rescored(touched))
            yield first, stored

    def overview(self) -> tuple[NDArray, NDArray]:
        """Return every question's result and confidence, by number.

        In a large project a change of settings, gold or workers shows here after the next refit.
        """
        return self._columns["result"], self._columns["confidence"]

    def origins(self) -> tuple[NDArray, NDArray]:
        """Return, by question number, what decided each result and whether content disputes it."""
        return self._columns["decider"], self._columns["is_disputed"]

    def dissent(self) -> NDArray:
        """Return, by question number, the share of people's answers that contradict the result."""
        return self._columns["dissent"]

    def listed(self, numbers: NDArray, *names: str) -> list[NDArray]:
        """Return some of the `reporting.COLUMNS` for these sorted questions, as a list shows them.

        A few questions are worked out by themselves, unless a filter has read every result.
        """
        if len(numbers) == self.project.question_count:
            return [self._columns[name] for name in names]
        if "_columns" in vars(self) or len(numbers) > _FEW:
            return [self._columns[name][numbers] for name in names]
        own = self._rescored(numbers)
        return [getattr(own, name) for name in names]

    @cached_property
    def _columns(self) -> dict[str, NDArray]:
        project, snapshot = self.project, self._snapshot
        if not self._has_this_revision and size.rows(project) <= SMALL:
            return self._updated(
                self._blank_columns(project.question_count), np.arange(project.question_count)
            )
        if snapshot is None:
            return self._blank_columns(project.question_count)
        key = snapshot.pk, self.field.key, project.revision, project.question_count
        if (earlier := overviews.recall(key)) is None:
            columns, unread = self._stored_columns(snapshot)
            stale = np.union1d(unread, self._touched)
        elif len(stale := self._touched_since(earlier)):
            columns = {name: column.copy() for name, column in earlier.columns.items()}
        else:
            return earlier.columns
        self._updated(columns, stale)
        overviews.keep(key, Overview(columns, project.last_answer, project.last_settlement))
        return columns

    def _blank_columns(self, count: int) -> dict[str, NDArray]:
        return {
            "result": tables.blank(self._model.beliefs.result, count),
            "confidence": np.zeros(count),
            "decider": np.zeros(count, np.int8),
            "is_disputed": np.zeros(count, bool),
            "dissent": np.zeros(count, np.float32),
        }

    def _stored_columns(self, snapshot: Snapshot) -> tuple[dict[str, NDArray], NDArray]:
        """Return the snapshot's columns, and the questions that they lack because it is damaged or
        was just replaced. Questions that were added since have blank rows.
        """
        own, count = Snapshot.objects.filter(pk=snapshot.pk), self.project.question_count
        if not (found := snapshots.read_part(own, snapshots.overview_of(self.field.key))):
            return self._blank_columns(count), np.arange(min(count, snapshot.question_count))
        stored = tables.unflattened(found[-1])
        added = self._blank_columns(max(count - snapshot.question_count, 0))
        columns = {name: _extended(stored[name][:count], added[name]) for name in added}
        return columns, np.empty(0, int)

    def _updated(self, columns: dict[str, NDArray], stale: NDArray) -> dict[str, NDArray]:
        for start in range(0, len(stale), _MOST_IN_A_QUERY):
            numbers = stale[start : start + _MOST_IN_A_QUERY]
            rescored = self._rescored(numbers)
            for name, column in columns.items():
                column[numbers] = getattr(rescored, name)
        return columns

    @property
    def _has_this_revision(self) -> bool:
        return self._snapshot is not None and self._snapshot.revision == self.project.revision

    @cached_property
    def _touched(self) -> NDArray:
        return self._touched_since(self._snapshot) if self._snapshot else np.empty(0, int)

    def _touched_since(self, then: Snapshot | Overview) -> NDArray:
        """Return the questions that were answered, settled or reopened since then."""
        since = Answer.objects.filter(
            project=self.project, number__gt=then.last_answer, number__lte=self.project.last_answer
        )
        if self.project.arm:
            bought = self.project.purchases.filter(
                arm=self.project.arm, number__gt=then.last_answer
            )
            since = Answer.objects.filter(pk__in=bought.values("answer"))
        numbers = list(since.values_list("question__number", flat=True))
        if self.project.last_settlement > then.last_settlement:
            numbers += self.project.settlements.filter(
                number__gt=then.last_settlement, question__number__lt=self.project.question_count
            ).values_list("question__number", flat=True)
        return np.unique(np.array(numbers, int))

    @cached_property
    def _model(self) -> Fit:
        """The snapshot's model, or else the one that has seen no answers."""
        task, snapshot = self.field.task, self._snapshot
        if arrays := snapshot and snapshots.opened(snapshot.pk, snapshot.model):
            return Fit.from_arrays(task, unprefixed(self.field.key, arrays))
        return fit(task, task.no_answers())

    @property
    def calibration(self) -> Calibration:
        return self._model.calibration

    def _stored(self, number: int) -> Reported | None:
        """Return a stored page, or None if it is damaged or a newer snapshot has replaced ours."""
        pages = SnapshotPage.objects.filter(
            snapshot=self._snapshot, field=self.field.key, number=number
        )
        if not (page := pages.defer("prior").first()):
            return None
        parts = [snapshots.opened(page.snapshot_id, part) for part in (page.beliefs, page.results)]
        if not (parts[0] and parts[1]):
            return None
        return Reported.from_arrays(self.field, parts[0] | parts[1])

    def _rescored(self, numbers: NDArray) -> Reported:
        """Return what is reported of these questions, whose numbers are sorted and distinct."""
        evidence = self._evidence(numbers)
        return self._inferred(evidence, blind_labels.by_number(self.project, evidence.questions))

    def _evidence(self, numbers: NDArray) -> Evidence:
        """Load the evidence about these questions, whose numbers are sorted and distinct."""
        questions = Question.objects.filter(project=self.project)
        if len(numbers) and numbers[-1] - numbers[0] == len(numbers) - 1:
            questions = questions.filter(number__range=(int(numbers[0]), int(numbers[-1])))
        else:
            questions = questions.filter(number__in=sql.listed(numbers.tolist()))
        return Evidence.of_questions(self.project, questions)

    def _inferred(self, evidence: Evidence, labels: Mapping[int, Values]) -> Reported:
        project, field, snapshot = self.project, self.field, self._snapshot
        prior = snapshots.prior_of(project, field, evidence.numbers)
        answers = FieldEvidence.of(evidence, field).answers.replace(prior=prior)
        summary = Summary.from_json(snapshot.summary[field.key]) if snapshot else Summary()
        model = self._model
        own = reporting.reported(field, model, model.infer(answers), answers, summary.uses_content)
        own = holding.applied(project, own, evidence)
        keys = [field.shown_if["field"]] if field.shown_if else []
        earlier = {
            key: Results(project, project.fields[key])._inferred(evidence, labels) for key in keys
        }
        crowds = frozen.applied(reporting.where_asked(own, earlier), evidence)
        return checked.applied(project, crowds, model, evidence, labels)


def _extended(stored: NDArray, added: NDArray) -> NDArray:
    """Return the rows of both, without a copy where that would change nothing."""
    if not len(added) and stored.dtype == added.dtype:
        return stored
    return np.concatenate([stored, added])
