"""Asking for a guarantee of one field's results, and telling where it stands.

`assignment.quality.guarantee` has the maths. This module compares the results that a guarantee
was drawn from with the requester's labels, and with the results as they are today.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.core.exceptions import ValidationError
from django.utils import timezone
from numpy.typing import NDArray

from assignment import Beliefs, tables
from assignment.arrays import Arrays, prefixed, unprefixed
from assignment.content.verdicts import NOBODY, REQUESTER
from assignment.quality import guarantee as maths
from assignment.quality.guarantee import ALL, REST, TARGET, Findings, Promise, Standing
from assignment.quality.sources import is_right
from assignment.quality.sweep import Sweep
from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.fields import values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Field, Guarantee, Project, Question
from crowdplatform.projects.packing import pack, unpack
from crowdplatform.projects.review import blind_labels
from crowdplatform.results.reading import Results
from crowdplatform.results.refit.catching_up import catch_up

LOWEST = 0.5


@dataclass(frozen=True)
class Status:
    guarantee: Guarantee
    standing: Standing
    #: The results that it is about, those of them that are the requester's own, and the questions
    #: that it says nothing of because they have no result.
    covers: int = 0
    labelled: int = 0
    uncovered: int = 0
    #: Whether the field, its labels or the questions' numbers have changed since it was asked for.
    is_outdated: bool = False

    @property
    def void(self) -> str:
        """Why it has stopped holding or cannot come to hold, as a sentence; or else nothing."""
        standing = self.standing
        if self.is_outdated:
            return "The field or its labels have changed, or an import was undone. Ask again."
        if standing.is_refuted:
            return "Your other labels have found more mistakes than its draw allows. Ask again."
        if standing.is_met or not self.guarantee.met_at:
            return ""
        if count := standing.changed:
            results = (
                "1 result is new or has" if count == 1 else f"{count:,} results are new or have"
            )
            return f"{results} changed since it was asked for."
        return "Questions or labels that it rested on have been changed or removed."


def has_target(field: Field) -> bool:
    """Return whether the field's values are labels, one of which can be a target."""
    return field.type.has_labels and field.type.is_named


def ask(
    project: Project, actor: User, field: Field, promise: Promise, target: int | None = None
) -> Status:
    """Draw a guarantee in place of the field's last. `target` is a label's id.

    Asking for the same again changes nothing, unless changes or skips stand in the way of the last.
    """
    target = _checked(field, promise, target)
    last = status(project, field)
    if last and (last.guarantee.promise, last.guarantee.target_id) == (promise, target):
        standing = last.standing
        if standing.is_met or not (last.void or standing.changed or standing.skipped):
            return last
    design, basis = _design(project, field, promise, target), _basis(project, field)
    with locked(project.pk) as now:
        if field.key not in now.fields or _basis(now, now.fields[field.key]) != basis:
            raise ValidationError("The project has just changed. Ask again.")
        now.guarantees.filter(field=field).delete()
        made = now.guarantees.create(
            field=field,
            target_id=target,
            basis=basis,
            design=pack(design),
            **promise._asdict(),
        )
        history.log(now, actor, f"Asked for a guarantee of {_in_words(now, made)}.")
    return _Comparison(made).status()


def cancel(project: Project, actor: User, field: Field) -> None:
    """Drop the field's guarantee. The labels that were given for it stay."""
    with locked(project.pk) as project:
        for found in project.guarantees.filter(field=field).defer("design"):
            history.log(project, actor, f"Dropped the guarantee of {_in_words(project, found)}.")
            found.delete()


def status(project: Project, field: Field, *, may_refit: bool = True) -> Status | None:
    """Return where the field's guarantee stands, by the results that a download would have."""
    if not (found := project.guarantees.filter(field=field).first()):
        return None
    if may_refit:
        catch_up(project)
    return _Comparison(found).status()


def statuses(project: Project) -> list[Status]:
    """Return where each field's guarantee stands, by the results as they are without a refit."""
    return [_Comparison(found).status() for found in project.guarantees.order_by("field__position")]


def queue(project: Project) -> list[int]:
    """Return the numbers of the questions to label next, for the first guarantee that needs any."""
    for found in project.guarantees.order_by("field__position"):
        comparison = _Comparison(found)
        if comparison.is_outdated:
            continue
        # What the draw calls for does not depend on today's results, so most HITs need no refit.
        standing = comparison.standing(*comparison.then, looks_ahead=False)
        if not len(standing.queue):
            catch_up(project)
            standing = comparison.status().standing
        if len(standing.queue):
            return standing.queue.tolist()
    return []


class _Comparison:
    """A guarantee's results beside the requester's labels. Arrays are (n,), by question number."""

    def __init__(self, guarantee: Guarantee) -> None:
        # It is read after the guarantee, so that it has every question which that knows of.
        self.project, self.guarantee = Project.objects.get(pk=guarantee.project_id), guarantee
        self.field = self.project.fields[guarantee.field.key]
        self.is_outdated = guarantee.basis != _basis(self.project, self.field)

    def status(self) -> Status:
        if self.is_outdated:
            return Status(self.guarantee, Standing(False, np.empty(0, int), 0), is_outdated=True)
        results = Results(self.project, self.field)
        result, has_result = results.overview()[0], results.origins()[0] != NOBODY
        standing, (is_labelled, _, _) = self.standing(result, has_result), self._labels
        if standing.is_met and not self.guarantee.met_at:
            self._record_as_met()
        counts = self._counts(has_result)
        without = ~(counts | is_labelled | self._is_withdrawn)
        uncovered = 0 if self.field.shown_if else int(without.sum())
        labelled = int((counts & is_labelled).sum())
        return Status(self.guarantee, standing, int(counts.sum()), labelled, uncovered)

    def standing(self, result: NDArray, has_result: NDArray, looks_ahead: bool = True) -> Standing:
        """Return where it would stand if these were the crowd's results."""
        (old, had_result), (is_labelled, rows, truth) = self.then, self._labels
        counts, is_new = self._counts(has_result), ~had_result
        seen = {ALL: (counts, is_new | tables.differ(old, result))}
        if (target := self.guarantee.target_id) is not None:
            was, now, true = (_is_target(self.field, each, target) for each in (old, result, truth))
            has_changed = is_new | (was != now)
            now[rows] = true
            seen |= {TARGET: (counts & now, has_changed), REST: (counts & ~now, has_changed)}
        is_skipped = self._marked(self.guarantee.skipped) & ~is_labelled
        sweeps, findings = self._sweeps, {}
        for name in sweeps:
            right, wrong = (self._verdicts[f"{name}.{which}"] for which in ("right", "wrong"))
            own, has_changed = seen[name]
            findings[name] = Findings(
                own, is_labelled, is_skipped, self._is_gone, right, wrong, has_changed
            )
        return maths.standing(self.guarantee.promise, sweeps, findings, looks_ahead=looks_ahead)

    @cached_property
    def then(self) -> tuple[NDArray, NDArray]:
        """The results that it was drawn from, and which questions had one that is not labelled."""
        old, has_result = self._design["result"], self._design["has_result"]
        added = tables.blank(old, self.project.question_count - len(old))
        return np.concatenate([old, added]), self._marked(np.flatnonzero(has_result))

    @cached_property
    def _design(self) -> Arrays:
        return tables.unflattened(unpack(self.guarantee.design))

    @cached_property
    def _sweeps(self) -> dict[str, Sweep]:
        stored = {name: unprefixed(name, self._design) for name in (ALL, TARGET, REST)}
        return {name: Sweep.from_arrays(arrays) for name, arrays in stored.items() if arrays}

    @cached_property
    def _labels(self) -> tuple[NDArray, NDArray, NDArray]:
        """Whether the requester has decided the field; the rows that have a value; those values."""
        project, field = self.project, self.field
        known = Question.objects.visible(project).filter(known__isnull=False)
        said = dict(known.values_list("number", "known")) | blind_labels.by_number(project)
        decided, given = [], {}
        for number, own in said.items():
            if field.shown_if and field.key in values.ruled_out(project, own or {}):
                decided.append(number)
            elif own and field.key in own:
                given[number] = own[field.key]
        rows = np.array(list(given), int)
        return self._marked([*decided, *given]), rows, field.table(list(given.values()))

    @cached_property
    def _verdicts(self) -> Arrays:
        """For each sweep, which of its results were right and which wrong. They are also stored."""
        (old, _), (is_labelled, rows, truth) = self.then, self._labels
        is_replaced, fits = self._marked(self.guarantee.replaced), {}
        if ALL in self._sweeps:
            judged = self.then[1][rows]
            fits[ALL] = rows[judged][is_right(self.field.task, old[rows[judged]], truth[judged])]
        if (target := self.guarantee.target_id) is not None:
            was, true = (_is_target(self.field, each, target) for each in (old[rows], truth))
            fits[TARGET] = fits[REST] = rows[was == true]
        before = unpack(self.guarantee.verdicts) if self.guarantee.verdicts else {}
        is_judged, found = is_labelled & ~is_replaced, {}
        for name, numbers in fits.items():
            right = self._marked(numbers)
            for key, now in ((f"{name}.right", right), (f"{name}.wrong", ~right)):
                remembered = self._marked(before.get(key, [])) & self._is_gone
                found[key] = np.where(is_judged, now, remembered)
        after = {key: np.flatnonzero(each) for key, each in found.items()}
        if any(not np.array_equal(before.get(key, []), each) for key, each in after.items()):
            with locked(self.project.pk):
                # A question that was replaced meanwhile may have been judged by its new label.
                same = Guarantee.objects.filter(replaced=self.guarantee.replaced)
                same.filter(pk=self.guarantee.pk).update(verdicts=pack(after))
        return found

    @cached_property
    def _is_withdrawn(self) -> NDArray:
        return self._marked(_withdrawn(self.project))

    @cached_property
    def _is_gone(self) -> NDArray:
        return self._is_withdrawn | self._marked(self.guarantee.replaced)

    def _counts(self, has_result: NDArray) -> NDArray:
        """Return which questions have a result, once the requester's labels are in."""
        is_labelled, rows, _ = self._labels
        return np.where(is_labelled, self._marked(rows), has_result) & ~self._is_withdrawn

    def _marked(self, numbers: NDArray | list[int]) -> NDArray:
        return np.isin(np.arange(self.project.question_count), numbers)

    def _record_as_met(self) -> None:
        with locked(self.project.pk) as project:
            self.guarantee.met_at = now = timezone.now()
            if project.guarantees.filter(pk=self.guarantee.pk, met_at=None).update(met_at=now):
                words = _in_words(project, self.guarantee)
                history.log(project, None, f"The guarantee of {words} was met.")


def _checked(field: Field, promise: Promise, target: int | None) -> int | None:
    """Refuse a promise that makes no sense for the field. Return the target, if it needs one."""
    if not field.type.is_inferred:
        raise ValidationError({"field": f"“{field}” gets no result, so none can be guaranteed."})
    asked = {name: least for name, least in promise._asdict().items() if least is not None}
    if not asked:
        raise ValidationError({"accuracy": "Give an accuracy, a precision or a recall."})
    for name, least in asked.items():
        if not LOWEST <= least <= 1:
            raise ValidationError({name: f"Give a share from {LOWEST} to 1, such as 0.95."})
    if promise.precision is None and promise.recall is None:
        return None
    if not has_target(field):
        raise ValidationError("Only a field of labels has a precision and a recall.")
    if (target := target or field.target_label_id) is None:
        raise ValidationError({"label": "Name the label that precision and recall are of."})
    return target


def _design(project: Project, field: Field, promise: Promise, target: int | None) -> Arrays:
    """Return the results as a download would give them, with the sweeps drawn from them."""
    pages = [
        (page.result, page.confidence, page.decider, _chance(field, page.beliefs, target))
        for _, page in Results.for_download(project, field).pages()
    ]
    if not any((decider != NOBODY).any() for _, _, decider, _ in pages):
        raise ValidationError("There are no results to guarantee yet.")
    result, confidence, decider, chance = map(np.concatenate, zip(*pages, strict=True))
    has_result, is_labelled = decider != NOBODY, decider == REQUESTER
    has_result[_withdrawn(project)] = False
    of_target = None if target is None else (_is_target(field, result, target), chance)
    rng = np.random.default_rng()
    sweeps = maths.draw(promise, has_result, is_labelled, confidence, rng, of_target)
    arrays = tables.flattened({"result": result, "has_result": has_result & ~is_labelled})
    for name, sweep in sweeps.items():
        arrays |= prefixed(name, sweep.to_arrays())
    return arrays


def _chance(field: Field, beliefs: Beliefs, target: int | None) -> NDArray:
    """Return each question's chance of having the target, as far as its likeliest labels tell."""
    if target is None:
        return np.zeros(len(beliefs))
    labels = field.labels
    is_below = labels.tree.covers(labels.number[target], beliefs.label.clip(0))
    return (beliefs.probability * is_below).sum(axis=1).clip(0, 1)


def _is_target(field: Field, table: NDArray, target: int) -> NDArray:
    return field.type.matches(table, [target] if field.type.is_list else target)


def _withdrawn(project: Project) -> list[int]:
    """Return the numbers of the withdrawn questions, which include the deleted ones."""
    withdrawn = Question.objects.numbered(project).filter(role=Question.Role.WITHDRAWN)
    return list(withdrawn.values_list("number", flat=True))


def _basis(project: Project, field: Field) -> str:
    facts = [project.numbering, field.kind, field.options, field.shown_if, field.metric]
    facts.append(field.type.has_labels and field.labels.shape)
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _in_words(project: Project, guarantee: Guarantee) -> str:
    return f"{guarantee} in “{guarantee.field}”" if len(project.fields) > 1 else str(guarantee)
