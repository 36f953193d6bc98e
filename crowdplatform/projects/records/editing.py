"""Adding records to a matching project, and deleting them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db.models import CharField, Value
from django.db.models.functions import Cast, Concat

from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Pair, Project, Question, Record
from crowdplatform.projects.money import counters
from crowdplatform.projects.questions import batches, correcting
from crowdplatform.projects.records import columns, pairing
from crowdplatform.projects.steps import Steps

#: Records. Each is in several questions, which go with it.
_SMALLEST_DELETION = 20


def check_matches(project: Project) -> None:
    if not project.match:
        raise ValidationError(
            "This project does not match records. Make one with `match` set to within or between."
        )


def publish(
    project: Project,
    actor: User | None,
    added: Mapping[str, int],
    hidden: Mapping[str, Mapping[str, bool]],
    message: str,
) -> None:
    """Show the locked project's staged records: so many on each side, with these columns."""
    project.record_count += sum(added.values())
    project.records_by_side = dict(Counter(project.records_by_side) + Counter(added))
    for side, own in hidden.items():
        project.columns = columns.with_new(project, side, own)
    columns.check(project)
    pairing.request(project)
    history.log(project, actor, message)
    ending.reconsider(project)
    project.save()


def delete(project: Project, actor: User, numbers: Sequence[int]) -> int:
    """Delete records for good, with their pairs and the answers to those. Workers stay paid.

    It returns how many were deleted. If it is cut short, each record is whole or gone.
    """
    deleted = 0

    def step(project: Project, numbers: Sequence[int]) -> None:
        nonlocal deleted
        deleted += _delete(project, actor, numbers)

    Steps(project.pk, batches.check_none_running, _SMALLEST_DELETION).write(numbers, step)
    return deleted


def take_back(
    project: Project, numbers: range, brought: Sequence[str], check: Callable[[Project], None]
) -> None:
    """Delete an import's records, and those of the columns it `brought` that no other one has.

    `check` is as in `Steps`. If this is cut short, it can be run again.
    """
    steps = Steps(project.pk, check, _SMALLEST_DELETION)
    steps.write(numbers, lambda project, step: _delete(project, None, step))
    unused = columns.unused(Project.objects.get(pk=project.pk), brought)
    with locked(project.pk) as project:
        check(project)
        project.columns = columns.without(project, unused)
        if project.record_total:  # What was learnt from the deleted records must go too.
            pairing.request(project)
        counters.save_revised(project)


def _delete(project: Project, actor: User | None, numbers: Sequence[int]) -> int:
    records = Record.objects.visible(project).filter(number__in=numbers)
    if not (found := list(records.only("name", "side"))):
        return 0
    pairs = Pair.objects.of_records(project, numbers).values("number")
    questions = list(Question.objects.visible(project).filter(number__in=pairs).defer("data"))
    if questions:
        correcting.delete_locked(project, actor, questions)
    # No real id begins with a space, as these do.
    name = Concat(Value(" deleted "), Cast("number", CharField()))
    records.update(name=name, data={}, text="", is_deleted=True)
    gone = Counter(record.side for record in found)
    project.records_by_side = dict(Counter(project.records_by_side) - gone)
    for side in gone.keys() - project.records_by_side.keys():
        project.columns = columns.without_side(project, side)
    what = f"the record “{found[0]}”" if len(found) == 1 else f"{len(found):,} records"
    history.log(project, actor, f"Deleted {what}.")
    counters.save_revised(project)
    return len(found)


def named(project: Project, ids: Sequence[tuple[str, str]], *, skips: bool = False) -> list[Record]:
    """Return the record of each (id, side). A side is needed only if both tables have the id.

    An id that the project lacks is refused, or left out if it `skips` those.
    """
    check_matches(project)
    by_name = defaultdict(list)
    stored = Record.objects.visible(project).filter(name__in={name for name, _ in ids})
    for record in stored.defer("data", "text"):
        by_name[record.name].append(record)
    records = []
    for name, side in ids:
        found = [record for record in by_name[name] if side in ("", record.side)]
        if len(found) > 1:
            raise ValidationError(f"Both tables have a record “{name}”. Say which side you mean.")
        if not (found or skips):
            raise ValidationError(f"There is no {side + ' ' if side else ''}record “{name}”.")
        records += found
    return records
