"""Where a record has at most one match, the requester's decisions may not give it two."""

from collections.abc import Collection, Iterator, Sequence

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from crowdplatform.projects.models import Pair, Project, Question, Record

#: The numbers of the field's two labels.
SAME, DIFFERENT = 0, 1
_STEP = 2000


class SecondMatch(ValidationError):
    def __init__(self, record: Record, numbers: Collection[int]) -> None:
        super().__init__(
            f"A record can have at most one match in this project, and “{record}” would have two. "
            "Split it from the other first, or change that setting."
        )
        #: The numbers of the questions without which every record would have one at most.
        self.numbers = numbers


def value(project: Project, label: int) -> dict[str, int]:
    return {project.main_field.key: project.labels.ids[label]}


def is_match(project: Project, question: Question) -> bool:
    """Whether the requester has decided that its records are the same."""
    return question.role != Question.Role.WITHDRAWN and question.known == value(project, SAME)


def check(project: Project, matches: Sequence[int], others: Collection[int] = ()) -> None:
    """Refuse to make matches of these questions, by number, if a record would then have two.

    The `others` are about to be no matches, whatever is stored. Earlier matches come first.
    """
    if not project.one_each:
        return
    match_of: dict[int, int] = {}
    for start in range(0, len(matches), _STEP):
        step = _ends(project, matches[start : start + _STEP])
        rivals = Pair.objects.of_records(project, {each for _, *two in step for each in two})
        decided = _decided(project).filter(number__in=rivals.values("number"))
        stored = [number for number in _matches(project, decided) if number not in others]
        match_of |= {each: number for number, *two in _ends(project, stored) for each in two}
        refused = {}
        for number, *records in step:
            if taken := [each for each in records if match_of.get(each, number) != number]:
                refused[number] = taken[0]
            else:
                match_of |= dict.fromkeys(records, number)
        if refused:
            record = Record.objects.get(project=project, number=next(iter(refused.values())))
            raise SecondMatch(record, refused.keys())


def check_stored(project: Project) -> None:
    """Refuse the decisions as they stand, if they give a record two matches."""
    if project.one_each:
        check(project, list(_matches(project, _decided(project))))


def _decided(project: Project) -> QuerySet[Question]:
    decided = Question.objects.visible(project).filter(known__isnull=False)
    return decided.only("number", "role", "known")


def _matches(project: Project, questions: QuerySet[Question]) -> Iterator[int]:
    return (each.number for each in questions.iterator(_STEP) if is_match(project, each))


def _ends(project: Project, numbers: Sequence[int]) -> list[tuple[int, int, int]]:
    pairs = Pair.objects.filter(project=project, number__in=numbers).order_by("number")
    return list(pairs.values_list("number", "left", "right"))
