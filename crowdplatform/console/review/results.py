"""The gallery of results."""

import re
from typing import Any
from urllib.parse import unquote

from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.template.defaultfilters import pluralize

from crowdplatform.console.parts import tiles
from crowdplatform.console.parts.base import ProjectAction
from crowdplatform.console.parts.by_field import FieldPage
from crowdplatform.console.parts.tiles import Tile
from crowdplatform.console.review.gallery import MOST_FOUND, FilterForm, flagged_numbers
from crowdplatform.console.setup.learning import content_guesses
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.questions import decisions
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import summary

PAGE_SIZE = 48
_ID = re.compile(r"\d{1,18}", re.ASCII)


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
            is_audited=figures.audit is not None,
            awaits_refit=not figures.answers
            and any(tile.question.answer_count and not tile.label for tile in shown),
            most_found=MOST_FOUND,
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


class MakeGold(ProjectAction):
    """This action makes the ticked questions gold, with the results that were on the screen."""

    def act(self, **ids: Any) -> str:
        if not (ticked := self.request.POST.getlist("question")):
            raise ValidationError("Tick at least one result.")
        gold = dict(_read_box(self.project, box) for box in ticked)
        if Question.objects.visible(self.project).filter(pk__in=gold).count() != len(ticked):
            raise Http404("No such question.")
        with locked(self.project.pk) as project:
            decisions.check_agrees(project, gold)
            decisions.set_gold(project, self.user, gold, reviewed=True)
        return f"{len(gold):,} question{pluralize(len(gold), ' is,s are')} now gold."

    def go_back(self) -> HttpResponse:
        return self.go_to("results", query=self.request.GET)


def _read_box(project: Project, box: str) -> tuple[int, Values]:
    """Return the question's id and the values that `Tile.box` wrote."""
    (pk, *cells), fields = box.split(":"), project.inferred_fields
    if not (_ID.fullmatch(pk) and any(cells)):
        raise Http404("No such question.")
    if len(cells) != len(fields):
        raise ValidationError("The fields have just changed. Look at the results again.")
    try:
        return int(pk), {
            field.key: field.type.from_entries(list(map(unquote, cell.split(","))))
            for field, cell in zip(fields, cells, strict=True)
            if cell
        }
    except ValidationError:
        raise Http404("No such value.") from None
