"""Which results the gallery shows, and in what order."""

from typing import Any

import numpy as np
from django import forms
from django.db.models import QuerySet
from numpy.typing import NDArray

from assignment.content.verdicts import NOBODY
from crowdplatform.console.parts.by_field import chosen
from crowdplatform.console.parts.choosing import ValueField
from crowdplatform.console.setup.learning import DECIDER_TITLES
from crowdplatform.projects.models import Project, Question, Skip
from crowdplatform.results.filtering import among, matching, of_questions
from crowdplatform.results.reading import Results
from crowdplatform.results.refit.catching_up import catch_up
from crowdplatform.search import finding

_CONFIDENCE = {
    "": "Any",
    "0-50": "Under 50%",
    "0-80": "Under 80%",
    "0-95": "Under 95%",
    "80-101": "80% or more",
    "95-101": "95% or more",
}
_SHOW = {
    "": "All",
    "flagged": "Flagged",
    "unanswered": "No result yet",
    "gold": "Gold",
    "overruled": "Overruled",
    "withdrawn": "Withdrawn",
}
_SETTLING = {"settled": "Settled", "unsettled": "Not settled yet"}
_OF_QUESTIONS: dict[str, dict[str, Any]] = {
    "flagged": {"flagged": True},
    "gold": {"role": Question.Role.GOLD},
    "withdrawn": {"role": Question.Role.WITHDRAWN},
    "settled": {"settled": True},
    "unsettled": {"settled": False},
}
_ORDER = {"": "Least sure", "surest": "Surest", "added": "As added"}
_BY_VALUE = {"highest": "Highest first", "lowest": "Lowest first"}
_STEPS = 10**6


def flagged_numbers(project: Project) -> QuerySet[Skip, int]:
    """Return the numbers of the flagged questions, without those that have been withdrawn."""
    flags = Skip.objects.filter(worker__project=project, flagged=True)
    flags = flags.exclude(question__role=Question.Role.WITHDRAWN)
    return flags.values_list("question__number", flat=True).distinct()


class FilterForm(forms.Form):
    confidence = forms.ChoiceField(choices=_CONFIDENCE, required=False)
    show = forms.ChoiceField(choices=_SHOW, required=False)
    decided_by = forms.ChoiceField(choices={"": "Any"} | DECIDER_TITLES, required=False)
    order = forms.ChoiceField(choices=_ORDER, required=False)
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=finding.LONGEST,
        widget=forms.SearchInput(
            {"placeholder": "Text or id", "title": finding.ABOUT, "dir": "auto"}
        ),
    )

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.project = project
        self.field = field = chosen(project.fitted_fields, data)
        label = ValueField(project, field, "Any", label=str(field))
        self.fields = {"q": self.fields["q"], "label": label} | self.fields
        if field.type.is_ordered:
            self.fields["order"] = forms.ChoiceField(choices=_ORDER | _BY_VALUE, required=False)
        choices = _SHOW | (_SETTLING if project.settles else {})
        choices |= {"disputed": "Disputed"} if project.learn else {}
        self.fields["show"] = forms.ChoiceField(choices=choices, required=False)
        if not field.type.is_inferred:
            self.fields = {name: self.fields[name] for name in ("q", "show")}

    def ranked(self, results: Results) -> "Ranked":
        """Return the questions that match, in the order asked for.

        A form with an error matches none.
        """
        if not self.is_valid():
            return Ranked(np.empty(0, int), np.empty(0, int))
        numbers, order = np.flatnonzero(self._matches(results)), self.cleaned_data.get("order")
        if order == "added" or not len(numbers):
            return Ranked(numbers, np.zeros_like(numbers))
        by = "result" if order in _BY_VALUE else "confidence"
        key, decider = results.listed(numbers, by, "decider")
        if order in _BY_VALUE:
            rank = np.unique(key, return_inverse=True)[1].astype(np.int64)
        else:  # This makes no copy on the way.
            rank = np.multiply(key, _STEPS, out=np.empty_like(numbers), casting="unsafe")
        highest = rank.max(initial=0)
        if order in ("surest", "highest"):
            np.subtract(highest, rank, out=rank)
        rank[decider == NOBODY] = highest + 1
        return Ranked(numbers, rank)

    def numbers(self) -> NDArray | None:
        """Return the questions that a download covers, or None where no filter is set."""
        if not set(self.changed_data) - {"order"}:
            return None
        catch_up(self.project)
        ranked = self.ranked(Results(self.project, self.field))
        return np.array(ranked[:], int)

    def _filters(self) -> dict[str, Any]:
        """Return the form's choices that are about the result, as arguments of `matching`."""
        wanted = self.cleaned_data
        filters = {
            "value": wanted.get("label"),
            "decided_by": wanted.get("decided_by") or None,
            "disputed": wanted["show"] == "disputed" or None,
        }
        if wanted.get("confidence"):
            low, high = (int(end) / 100 for end in wanted["confidence"].split("-"))
            # "Under 80%" leaves out 80% itself.
            filters |= {"min_confidence": low, "max_confidence": np.nextafter(high, 0)}
        return {name: value for name, value in filters.items() if value is not None}

    def _matches(self, results: Results) -> NDArray:
        project, show = self.project, self.cleaned_data["show"]
        matches = of_questions(project, q=self.cleaned_data["q"], **_OF_QUESTIONS.get(show, {}))
        if filters := self._filters():
            matches &= matching(results, **filters)
        if show == "unanswered":
            matches &= results.origins()[0] == NOBODY
        elif show == "flagged":
            matches &= ~of_questions(project, role=Question.Role.WITHDRAWN)
        elif show == Question.Role.OVERRULED:
            # One that is overruled in only some fields is still open.
            fixed = Question.objects.visible(project).filter(known__isnull=False)
            matches &= among(project, fixed.exclude(role=Question.Role.GOLD))
        return matches


class Ranked:
    """A list of question numbers for a `Paginator`, which sorts only the page that is asked for."""

    _SHIFT = 32

    def __init__(self, numbers: NDArray, rank: NDArray) -> None:
        # The number breaks ties, so that no question is on two pages.
        self._keys = rank << self._SHIFT
        self._keys |= numbers

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, page: slice) -> list[int]:
        start, stop, _ = page.indices(len(self))
        if start >= stop:
            return []
        # One position at a time, for which NumPy has a much faster method.
        self._keys.partition(stop - 1)
        keys = np.sort(np.partition(self._keys[:stop], start)[start:])
        return (keys & (1 << self._SHIFT) - 1).tolist()
