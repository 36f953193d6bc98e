"""How often models' replies agree with the labels that the requester has checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from scipy.special import bdtr

from crowdplatform.llm.asking import prompts
from crowdplatform.llm.models import ModelWorker, Outcome
from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.review import blind_labels

#: A lead counts as clear if luck alone would give one as large less often than this.
_LUCK = 0.05
IN_A_QUERY = 900
#: By question number, from 0 to 1.
Marks = dict[int, float]


@dataclass(frozen=True)
class Score:
    model: ModelWorker
    marks: Marks

    @property
    def size(self) -> int:
        return len(self.marks)

    @property
    def agreement(self) -> float | None:
        return fmean(self.marks.values()) if self.marks else None


@dataclass(frozen=True)
class Duel:
    """Two models, on just the checked labels that both were asked. The first did no worse."""

    first: Score
    second: Score

    @property
    def size(self) -> int:
        return self.first.size

    @property
    def wins(self) -> int:
        return sum(mark > self.second.marks[at] for at, mark in self.first.marks.items())

    @property
    def losses(self) -> int:
        return sum(mark < self.second.marks[at] for at, mark in self.first.marks.items())

    @property
    def is_clear(self) -> bool:
        """Whether the lead passes an exact two-sided sign test on the questions that differ."""
        return (
            self.wins > self.losses and 2 * bdtr(self.losses, self.wins + self.losses, 0.5) < _LUCK
        )


def checked_labels(project: Project) -> dict[int, Values]:
    """Return, by question number, the requester's values for the fields that models fill in."""
    known = Question.objects.visible(project).filter(known__isnull=False)
    every = dict(known.values_list("number", "known")) | blind_labels.by_number(project)
    keys = {field.key for field in prompts.asked_fields(project) if field.type.is_inferred}
    applying = {number: values.applicable(project, given or {}) for number, given in every.items()}
    kept = {n: {k: v for k, v in given.items() if k in keys} for n, given in applying.items()}
    return {number: given for number, given in kept.items() if given}


def mark(project: Project, given: Values, checked: Values) -> float:
    """Return the mean mark of a reply's fields. A question that got no answer earns 0."""
    return fmean(values.marks(project, given, checked) or [0])


def scores(project: Project, models: Sequence[ModelWorker]) -> list[Score]:
    checked = checked_labels(project) if models else {}
    return [score(project, model, checked) for model in models]


def score(project: Project, model: ModelWorker, checked: dict[int, Values]) -> Score:
    return Score(model, dict(_marks(project, model, checked)))


def duels(every: Sequence[Score]) -> list[Duel]:
    """Return each pair of models that have checked labels in common."""
    found = []
    for pair in combinations(every, 2):
        if shared := pair[0].marks.keys() & pair[1].marks.keys():
            alike = [Score(each.model, {at: each.marks[at] for at in shared}) for each in pair]
            found.append(Duel(*sorted(alike, key=lambda each: -(each.agreement or 0))))
    return found


def _marks(
    project: Project, model: ModelWorker, checked: dict[int, Values]
) -> Iterator[tuple[int, float]]:
    numbers = list(checked)
    for first in range(0, len(numbers), IN_A_QUERY):
        questions = Question.objects.filter(
            project=project, number__in=numbers[first : first + IN_A_QUERY]
        )
        replies = model.replies.filter(question__in=questions).exclude(outcome=Outcome.WAITING)
        for reply in replies.select_related("question").only(
            "model_worker", "outcome", "opinions", "question__number"
        ):
            number = reply.question.number
            yield number, mark(project, reply.values(project), checked[number])
