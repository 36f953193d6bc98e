"""The downloads, of all questions or of those that the gallery's filters select."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Sum
from django.http import Http404, HttpRequest, HttpResponseBase
from django.urls import path

from crowdplatform.console.parts.base import ProjectPage
from crowdplatform.console.review.gallery import FilterForm
from crowdplatform.exchange import exports
from crowdplatform.exchange.exports import marks
from crowdplatform.exchange.exports.media import has_pictures
from crowdplatform.exchange.writers import FORMATS
from crowdplatform.projects.access.roles import Can
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.arms import lineup
from crowdplatform.projects.models import Media
from crowdplatform.projects.panels import participations
from crowdplatform.projects.people import consent
from crowdplatform.projects.review import auditing
from crowdplatform.results import leaderboard
from crowdplatform.results.delivered import recording


class Downloads(ProjectPage):
    template_name = "console/downloads.html"
    title = "Downloads"
    tab = "downloads"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project, query = self.project, self.request.GET
        form = FilterForm(project, query)
        readable = project.workers.filter(answers_withdrawn=False)
        given = readable.aggregate(answers=Sum("answer_count", default=0))["answers"]
        counts = {
            "results": project.question_total,
            "answers": given - project.discarded.filter(worker__in=readable).count(),
            "corrections": project.earlier_answers.filter(worker__in=readable).count(),
            "workers": project.workers.count(),
            "audit": auditing.progress(project).done,
            "consents": consent.records(project).count(),
            "participants": participations.of_project(project).count(),
            "media": Media.objects.filter(project=project).count(),
        }
        among = form.numbers()
        return super().get_context_data(
            formats=FORMATS,
            counts=counts,
            delivered=recording.status(project),
            is_filtered=among is not None,
            selected=0 if among is None else len(among),
            filters=[(name, x) for name, values in query.lists() for x in values if x],
            ranked_fields=leaderboard.fields_with_one(project),
            marked_fields=marks.offered(project),
            has_pictures=has_pictures(project),
            **context,
        )


class Download(ProjectPage):
    def get(self, request: HttpRequest, **names: Any) -> HttpResponseBase:  # type: ignore[override]
        project, table, format, query = self.project, names["table"], names["format"], request.GET
        if not exports.exists(table, format):
            raise Http404
        try:
            return exports.response(
                lineup.view_of(project, query.get("arm")),
                table,
                format,
                distribution="distribution" in query,
                among=FilterForm(project, query).numbers(),
                field=project.fields.get(query.get("ranked") or query.get("marked", "")),
            )
        except ValidationError as refusal:
            if getattr(refusal, "code", None) == "busy":
                self.report(refusal)
                return self.go_to("downloads")
            # The page offers no such download for this project.
            raise Http404(" ".join(refusal.messages)) from None


urlpatterns = [
    path("downloads/", needs(Downloads, read=Can.VIEW), name="downloads"),
    path("downloads/<slug:table>.<slug:format>", needs(Download, read=Can.VIEW), name="download"),
]
