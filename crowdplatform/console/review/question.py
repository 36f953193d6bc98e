"""One question: what it shows, its answers and its result, and settling it."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from assignment.metrics import METRIC_TYPES
from crowdplatform.console.parts import tiles
from crowdplatform.console.parts.base import FormPage, ProjectAction, ProjectPage
from crowdplatform.console.parts.choosing import ReviewForm
from crowdplatform.console.parts.tiles import Result, Tile
from crowdplatform.console.setup.learning import content_guesses
from crowdplatform.learning import vectors
from crowdplatform.projects.fields import values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Question
from crowdplatform.projects.questions import decisions
from crowdplatform.results.refit import summary
from crowdplatform.work import own_answers

PAGE_SIZE = 50
SIMILAR = 6


class SettleForm(ReviewForm):
    role = forms.ChoiceField(choices=Question.Role)
    version = forms.CharField(required=False)


class OfQuestion(ProjectPage):
    @cached_property
    def question(self) -> Question:
        questions = Question.objects.visible(self.project)
        return get_object_or_404(questions, pk=self.kwargs["question_id"])


class QuestionPage(FormPage, OfQuestion):
    template_name = "console/question.html"
    tab = "results"
    form_class = SettleForm

    @cached_property
    def results(self) -> list[Result]:
        fields = self.project.inferred_fields
        return [tiles.results_of(self.project, field, [self.question])[0] for field in fields]

    def get_form_kwargs(self) -> dict[str, Any]:
        """Fill in a lone result. Several start blank, or correcting one would fix them all."""
        shown = self.question.known or {}
        if len(self.results) == 1:
            shown = {each.field.key: each.stored for each in self.results if each.text}
        about = {"project": self.project, "question": self.question, "shown": shown}
        return super().get_form_kwargs() | about | {"asked": self.project.inferred_fields}

    def _explained(self, result: Result) -> dict[str, Any]:
        field, number = result.field, self.question.number
        guesses = content_guesses(self.project, field, [number]) if result.is_disputed else {}
        is_target = (
            METRIC_TYPES[field.metric].needs_target and result.stored == field.target_label_id
        )
        return {
            "result": result,
            "content_says": guesses.get(number),
            "is_audited": summary.read(self.project, field).audit is not None,
            "is_unlikely_target": is_target and result.confidence < 0.5,
        }

    def _similar(self) -> list[Tile]:
        project = self.project
        numbers = vectors.similar(project, self.question.number, SIMILAR) if project.learn else []
        if not numbers:
            return []
        found = Question.objects.filter(project=project, number__in=numbers)
        questions = sorted(found, key=lambda question: numbers.index(question.number))
        results = tiles.results_of(project, project.main_field, questions)
        return [Tile(project, result.question, [result]) for result in results]

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project, question = self.project, self.question
        answers = Answer.objects.to(project, [question.pk]).consented()
        answers = answers.select_related("worker", "hit", "question").order_by("pk")
        page = Paginator(answers, PAGE_SIZE).get_page(self.request.GET.get("answers"))
        earlier = own_answers.earlier(list(page))
        plain_skips = question.skips.filter(flagged=False)
        return super().get_context_data(
            title=question.name,
            question=question,
            version=decisions.version(question),
            results=self.results,
            explained=[self._explained(result) for result in self.results],
            comments=tiles.comments_of(project, [question])[0],
            similar=self._similar(),
            answers=page,
            rows=[(answer, earlier[answer.pk]) for answer in page],
            has_confidence=answers.filter(confidence__isnull=False).exists(),
            flags=question.skips.filter(flagged=True).select_related("worker").order_by("-pk")[:20],
            skips=plain_skips.count(),
            noted_skips=plain_skips.exclude(note="").select_related("worker").order_by("-pk")[:20],
            hidden=[
                (column["name"], question.data[column["name"]])
                for column in project.columns
                if column["hidden"] and question.data.get(column["name"])
            ],
            **context,
        )

    def save(self, form: SettleForm) -> HttpResponse:
        with locked(self.project.pk) as project:
            if seen := form.cleaned_data["version"]:
                decisions.check_version(project, self.question, seen)
            messages.success(self.request, self._settle(form))
        # One who came from the gallery goes back to it, where the next doubtful result is first.
        if "page" in self.request.GET:
            return self.go_to("results", query=self.request.GET)
        return self.go_to("question", self.question.pk)

    def _settle(self, form: SettleForm) -> str:
        project, question, role = self.project, self.question, form.cleaned_data["role"]
        if role == Question.Role.OPEN:
            decisions.reopen(project, self.user, question)
            return f"“{question}” is back with the crowd."
        if role == Question.Role.WITHDRAWN:
            decisions.withdraw(project, self.user, question)
            return f"“{question}” is withdrawn. Its answers stay."
        if not (stored := form.values()):
            raise ValidationError("Give the right value first.")
        words = values.in_words(project, stored)
        if role == Question.Role.GOLD:
            decisions.set_gold(
                project, self.user, {question.pk: stored}, reviewed=True, replace=True
            )
            return f"“{question}” is gold, with {words}."
        # The form also holds the gold of the fields that the requester did not touch.
        keep_gold = stored != question.known
        decisions.overrule(project, self.user, question, stored, replace=True, keep_gold=keep_gold)
        return f"“{question}” now has {words}."


class DismissFlags(OfQuestion, ProjectAction):
    def act(self, **ids: Any) -> str:
        decisions.dismiss_flags(self.project, self.user, self.question)
        return "The flags are dismissed."

    def go_back(self) -> HttpResponse:
        return self.go_to("question", self.kwargs["question_id"], query=self.request.GET)
