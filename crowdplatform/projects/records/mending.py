"""A reviewer splits and joins clusters. Each such mend overrules some pairs, and can be undone.

This layer cannot read results, so the caller says which records are in each cluster.
"""

from collections.abc import Collection, Sequence
from itertools import product

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Mend, Pair, Project, Question, Record
from crowdplatform.projects.money import counters
from crowdplatform.projects.questions import batches, bulk_decisions
from crowdplatform.projects.records import columns, one_match, pair_questions
from crowdplatform.projects.records.one_match import DIFFERENT, SAME

#: The most records in the clusters that one mend is about.
MOST_RECORDS = 10_000


def split(project: Project, actor: User, records: Sequence[Record], others: Sequence[int]) -> Mend:
    """Say that none of the records is the same as any of those with the `others`' numbers."""
    with locked(project.pk) as project:
        numbers = _numbers(project, records, len(others))
        if not (others := sorted(set(others) - set(numbers))):
            raise ValidationError("There is nothing to split: their cluster has no other record.")
        questions = list(_between(project, numbers, others))
        if not questions:
            raise ValidationError("There is nothing to split: nothing links these records.")
        message = f"Split {in_words(records)} from {_count(others)}."
        return _mend(project, actor, Mend.Kind.SPLIT, numbers, others, questions, message)


def join(project: Project, actor: User, records: Sequence[Record], mates: Sequence[int]) -> Mend:
    """Say that the records are all the same. `mates` are the numbers in their clusters.

    Whatever was said before to keep those clusters apart is overruled too.
    """
    with locked(project.pk) as project:
        numbers = _numbers(project, records, len(mates))
        if len(numbers) < 2:
            raise ValidationError("Name at least two records to join.")
        _ask_about(project, _links(project, records))
        everyone = sorted({*numbers, *mates})
        apart = _between(project, everyone, everyone).filter(known__isnull=False)
        questions = {q.pk: q for q in apart if q.known == one_match.value(project, DIFFERENT)}
        questions |= {q.pk: q for q in _between(project, numbers, numbers)}
        message = f"Joined {in_words(records)}."
        others = sorted(set(everyone) - set(numbers))
        return _mend(
            project, actor, Mend.Kind.JOIN, numbers, others, [*questions.values()], message
        )


def undo(project: Project, actor: User, mend: Mend) -> Mend:
    """Put the mend's pairs back as they were, but for any that have been decided again since."""
    with locked(project.pk) as project:
        mend = project.mends.get(pk=mend.pk)
        if mend.undone_at:
            raise ValidationError("That has been undone already.")
        overruled = {pk for pk, *_ in mend.changes}
        for later in project.mends.filter(pk__gt=mend.pk, undone_at=None):
            if any(pk in overruled for pk, *_ in later.changes):
                raise ValidationError(f"A later {later.kind} changed it again. Undo that first.")
        bulk_decisions.restore(project, mend.changes, passes_over=False)
        mend.undone_at = timezone.now()
        mend.save(update_fields=["undone_at"])
        history.log(project, actor, f"Undid a {mend.kind} of {_count(mend.records)}.")
        ending.reconsider_after_undo(project)
        counters.save_revised(project)
    return mend


def _mend(
    project: Project,
    actor: User,
    kind: Mend.Kind,
    numbers: list[int],
    others: list[int],
    questions: list[Question],
    message: str,
) -> Mend:
    given = one_match.value(project, SAME if kind == Mend.Kind.JOIN else DIFFERENT)
    changes = bulk_decisions.overrule_all(project, [each.pk for each in questions], given)
    history.log(project, actor, message)
    ending.finish_if_done(project)
    counters.save_revised(project)
    return project.mends.create(
        actor=actor,
        kind=kind,
        records=numbers,
        others=others,
        changes=changes,
        revision=project.revision,
    )


def _numbers(project: Project, records: Sequence[Record], others: int) -> list[int]:
    numbers = sorted({record.number for record in records})
    if len(numbers) + others > MOST_RECORDS:
        raise ValidationError(f"One split or join can be about {MOST_RECORDS:,} records at most.")
    if Record.objects.visible(project).filter(number__in=numbers).count() < len(numbers):
        raise ValidationError("One of those records has been deleted.")
    return numbers


def _links(project: Project, records: Sequence[Record]) -> set[tuple[int, int]]:
    """Return pairs that connect all of the records, each as (left, right)."""
    if project.match == Project.Match.WITHIN:
        first, *others = sorted({record.number for record in records})
        return set(product([first], others))
    lefts, rights = ([r.number for r in records if r.side == side] for side in columns.SIDES)
    if not (lefts and rights):
        raise ValidationError("This project links two tables, so name a record of each.")
    return {*product(lefts[:1], rights), *product(lefts, rights[:1])}


def _ask_about(project: Project, links: set[tuple[int, int]]) -> None:
    """Add a question for each of these pairs that has none."""
    pairs = Pair.objects.filter(project=project, left__in={left for left, _ in links})
    asked = Question.objects.visible(project).filter(number__in=pairs.values("number"))
    present = set(asked.values_list("number", flat=True))
    had = {
        (a, b) for number, a, b in pairs.values_list("number", "left", "right") if number in present
    }
    if missing := sorted(links - had):
        batches.check_none_running(project)
        if project.pairing_due_at:
            raise ValidationError("Pairs are being proposed. Try again when that is done.", "busy")
        if not project.proposal:
            raise ValidationError("The records have nothing to compare, so there are no clusters.")
        pair_questions.append(project, [a for a, _ in missing], [b for _, b in missing])


def _between(project: Project, some: list[int], others: list[int]) -> QuerySet[Question]:
    across = Q(left__in=others, right__in=some) | Q(left__in=some, right__in=others)
    return _questions(project, Pair.objects.of_records(project, some).filter(across))


def _questions(project: Project, pairs: QuerySet[Pair]) -> QuerySet[Question]:
    found = Question.objects.visible(project).filter(number__in=pairs.values("number"))
    return found.only("known")


def in_words(records: Sequence[Record]) -> str:
    return " and ".join(f"“{each}”" for each in records) if len(records) < 3 else _count(records)


def _count(records: Collection[object]) -> str:
    return f"{len(records):,} record{'s' * (len(records) != 1)}"
