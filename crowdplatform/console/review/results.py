"""The gallery of results."""

from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.utils import timezone

from crowdplatform.console.parts import tiles
from crowdplatform.console.parts.by_field import FieldPage
from crowdplatform.console.parts.tiles import Tile
from crowdplatform.console.review.bulk import BulkForm, described, latest_edits
from crowdplatform.console.review.gallery import FilterForm, flagged_numbers
from crowdplatform.console.setup.learning import content_guesses
from crowdplatform.projects.models import Question
from crowdplatform.results.delivered import recording
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import summary

PAGE_SIZE = 48
#: How long the latest bulk edit is shown above the results, with its button to undo it.
TOLD_OF = timedelta(days=1)


class Gallery(FieldPage):
    template_name = "console/results.html"
    title = "Results"
    tab = "results"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project = self.project
        form = FilterForm(project, self.request.GET)
        results = Results(project, self.field)
        ranked: Any = form.ranked(results)
        page = Paginator(ranked, PAGE_SIZE).get_page(self.request.GET.get("page"))
        shown = self._tiles(results, list(page))
        figures = summary.read(project, self.field)
        return super().get_context_data(
            form=form,
            page=page,
            tiles=shown,
            has_pictures=any(tile.pictures for tile in shown),
            delivered=recording.status(project),
            is_audited=figures.audit is not None,
            awaits_refit=not figures.answers
            and any(tile.question.answer_count and not tile.label for tile in shown),
            bulk=BulkForm(project, self.field),
            edits=described(
                latest_edits(project).filter(created_at__gt=timezone.now() - TOLD_OF)[:1]
            ),
            **context,
        )

    def _tiles(self, results: Results, numbers: list[int]) -> list[Tile]:
        project = self.project
        found = Question.objects.filter(project=project, number__in=numbers)
        questions = sorted(found, key=lambda question: numbers.index(question.number))
        listed = tiles.results_as_listed(results, questions)
        columns = [
            listed if field == self.field else tiles.results_of(project, field, questions)
            for field in project.inferred_fields
        ]
        comments = tiles.comments_of(project, questions)
        flagged = set(flagged_numbers(project).filter(question__in=questions))
        disputed = [result.question.number for result in listed if result.is_disputed]
        guesses = content_guesses(project, self.field, disputed)
        return [
            Tile(
                project,
                question,
                [column[row] for column in columns],
                comments[row],
                question.number in flagged,
                guesses.get(question.number, ""),
            )
            for row, question in enumerate(questions)
        ]
