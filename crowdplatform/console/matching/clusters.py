"""The gallery of clusters, least sure first, in which a reviewer splits and joins them."""

from typing import Any

import numpy as np
from django import forms
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from crowdplatform.console.matching import cards
from crowdplatform.console.parts.base import ProjectAction, ProjectPage
from crowdplatform.console.review.gallery import Ranked
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.projects.models import Mend
from crowdplatform.projects.records import editing, mending
from crowdplatform.results.delivered import recording
from crowdplatform.results.matching import mends
from crowdplatform.results.matching.grouping import Grouping
from crowdplatform.search import finding

PAGE_SIZE = 20
#: The records that a card lists in the gallery, and when it is opened alone.
_LISTED, _LISTED_ALONE = 6, 500
_LATEST_MENDS = 10
_SIZES: dict[str, dict[str, int]] = {"matched": {"min_size": 2}, "alone": {"max_size": 1}}
_STEPS = 10**6


class ClusterFilters(forms.Form):
    q = forms.CharField(
        label="Search", required=False, max_length=finding.LONGEST, widget=forms.SearchInput
    )
    show = forms.ChoiceField(
        choices={"": "All", "matched": "With a match", "alone": "With no match"}, required=False
    )
    order = forms.ChoiceField(
        choices={"": "Least sure", "largest": "Largest", "added": "As added"}, required=False
    )
    record = forms.IntegerField(required=False, min_value=0, widget=forms.HiddenInput)

    def ranked(self, grouping: Grouping) -> Ranked:
        """Return the clusters that match, in the order asked for. An error matches none."""
        if not self.is_valid():
            return Ranked(np.empty(0, int), np.empty(0, int))
        wanted = self.cleaned_data
        found = grouping.select(wanted["q"], **_SIZES.get(wanted["show"], {}))
        if (record := wanted["record"]) is not None:
            found = np.intersect1d(found, grouping.cluster[record : record + 1])
        if wanted["order"] == "added":
            return Ranked(found, np.zeros_like(found))
        if wanted["order"] == "largest":
            return Ranked(found, len(grouping.size) - grouping.size[found])
        sure = grouping.least_confidence[found]
        np.fmin(sure, 2, out=sure)  # Those that have no confidence yet come last.
        sure *= _STEPS
        return Ranked(found, np.rint(sure, out=sure).astype(np.int64))


class Clusters(ProjectPage):
    template_name = "console/matching/clusters.html"
    title = "Clusters"
    tab = "clusters"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        if not self.project.record_total:
            return super().get_context_data(**context)
        grouping, form = Grouping.of(self.project), ClusterFilters(self.request.GET)
        self.project = project = grouping.project
        ranked: Any = form.ranked(grouping)
        page = Paginator(ranked, PAGE_SIZE).get_page(self.request.GET.get("page"))
        is_alone = form.cleaned_data.get("record") is not None
        latest = list(project.mends.defer("changes", "others").order_by("-pk")[:_LATEST_MENDS])
        named = cards.load(project, [number for mend in latest for number in mend.records[:3]])
        return super().get_context_data(
            form=form,
            page=page,
            is_alone=is_alone,
            is_behind=grouping.is_behind,
            delivered=recording.status(project),
            matched=np.count_nonzero(grouping.size > 1),
            alone=np.count_nonzero(grouping.size == 1),
            captions=cards.captions(project),
            cards=cards.of_clusters(grouping, list(page), _LISTED_ALONE if is_alone else _LISTED),
            mends=[(mend, [named[n] for n in mend.records[:3] if n in named]) for mend in latest],
            **context,
        )


class _GalleryAction(ProjectAction):
    def go_back(self) -> HttpResponse:
        return self.go_to("clusters", query=self.request.GET)


class Split(_GalleryAction):
    def act(self, **ids: Any) -> str:
        records, others = (
            cards.posted(self.project, self.request.POST.getlist(name))
            for name in ("record", "other")
        )
        if not records:
            raise ValidationError("Tick the records to split off.")
        mends.split(self.project, self.user, records, others)
        return f"Split {mending.in_words(records)} off."


class Join(_GalleryAction):
    def act(self, **ids: Any) -> str:
        posted = self.request.POST
        records = cards.posted(self.project, posted.getlist("record"))
        if typed := clean(posted.get("id", "")):
            # Between two tables, an id that both have means the one on the other side.
            sides = {each.side for each in records}
            other = {"left": "right", "right": "left"}.get("".join(sides), "")
            records += editing.named(self.project, [(typed, other)])
        mends.join(self.project, self.user, records)
        return f"Joined {mending.in_words(records)}."


class Undo(_GalleryAction):
    def act(self, **ids: Any) -> str:
        mend: Mend = get_object_or_404(self.project.mends, pk=ids["mend_id"])
        mending.undo(self.project, self.user, mend)
        return f"The {mend.kind} is undone."
