"""What workers are taught: gold's explanations and uses, and notes."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from crowdplatform.console.parts.base import FormPage, ProjectAction, ProjectPage
from crowdplatform.console.parts.tiles import Tile
from crowdplatform.console.review.question import OfQuestion
from crowdplatform.projects.access.roles import Can
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.fields import values
from crowdplatform.projects.models import Lesson, Question, Worker
from crowdplatform.projects.review import lessons, notes

PAGE_SIZE = 50


class ColumnForm(forms.Form):
    column = forms.CharField(strip=False)


class GoldList(FormPage, ProjectPage):
    template_name = "console/gold.html"
    title = "Gold"
    tab = "gold"
    form_class = ColumnForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project = self.project
        gold = lessons.gold(project).select_related("lesson").order_by("number")
        page = Paginator(gold, PAGE_SIZE).get_page(self.request.GET.get("page"))
        in_use, in_practice = lessons.in_use(project).count(), lessons.in_practice(project).count()
        return super().get_context_data(
            page=page,
            rows=[
                (Tile(project, each), values.in_words(project, each.known or {}), lessons.of(each))
                for each in page
            ],
            in_use=in_use,
            in_practice=in_practice,
            retired=page.paginator.count - in_use - in_practice,
            hidden=[column["name"] for column in project.columns if column["hidden"]],
            **context,
        )

    def save(self, form: ColumnForm) -> HttpResponse:
        count = lessons.explain_from_column(self.project, self.user, form.cleaned_data["column"])
        messages.success(self.request, f"Added {count:,} explanation{'s' * (count != 1)}.")
        return self.go_to("gold")


class LessonForm(forms.Form):
    explanation = forms.CharField(
        required=False,
        max_length=lessons.LONGEST_EXPLANATION,
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
        help_text="Why this answer is right. Workers never see it while the question checks them.",
    )
    use = forms.ChoiceField(
        choices=Lesson.Use,
        help_text="Practice comes before a worker's first HIT. Retired gold is shown to those who "
        "got it wrong. Once it has been shown either way, it can never check anyone again.",
    )


class LessonPage(FormPage, OfQuestion):
    template_name = "console/lesson.html"
    tab = "gold"
    form_class = LessonForm

    def get_initial(self) -> dict[str, Any]:
        lesson = lessons.of(self.question)
        return {"explanation": lesson.explanation, "use": lesson.use}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        question = self.question
        return super().get_context_data(
            title=question.name,
            question=question,
            lesson=lessons.of(question),
            right=values.in_words(self.project, question.known or {}),
            **context,
        )

    def save(self, form: LessonForm) -> HttpResponse:
        lessons.change(self.project, self.user, self.question, **form.cleaned_data)
        messages.success(self.request, f"“{self.question}” is saved.")
        return self.go_to("gold", query=self.request.GET)


class NoteForm(forms.Form):
    text = forms.CharField(
        label="Note", max_length=notes.LONGEST, widget=forms.Textarea({"rows": 4, "dir": "auto"})
    )
    question = forms.ModelChoiceField(
        Question.objects.none(),
        required=False,
        to_field_name="name",
        widget=forms.TextInput,
        label="About the question",
        help_text="Its id; or leave it empty. They are shown the question, their answer and any "
        "value that you fixed, so it can never check workers afterwards.",
        error_messages={"invalid_choice": "The project has no question of that id."},
    )


class Notes(FormPage, ProjectPage):
    template_name = "console/notes.html"
    tab = "workers"
    form_class = NoteForm

    @cached_property
    def worker(self) -> Worker:
        return get_object_or_404(self.project.workers, pk=self.kwargs["worker_id"])

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.fields["question"].queryset = Question.objects.visible(self.project)
        return form

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        written = notes.of(self.project).filter(worker=self.worker).order_by("-pk")
        return super().get_context_data(
            title=f"Notes to {self.worker}",
            worker=self.worker,
            page=Paginator(written, PAGE_SIZE).get_page(self.request.GET.get("page")),
            **context,
        )

    def save(self, form: NoteForm) -> HttpResponse:
        notes.write(self.worker, self.user, **form.cleaned_data)
        messages.success(self.request, f"{self.worker} will be told of it with their next HIT.")
        return self.go_to("notes", self.worker.pk)


class TakeBackNote(ProjectAction):
    def act(self, **ids: Any) -> str:
        written = notes.of(self.project).filter(worker=ids["worker_id"])
        if note := written.filter(pk=ids["note_id"]).first():
            notes.take_back(note, self.user)
        return "The note is taken back."

    def go_back(self) -> HttpResponse:
        return self.go_to("notes", self.kwargs["worker_id"])


urlpatterns = [
    path("gold/", needs(GoldList, read=Can.VIEW, write=Can.REVIEW), name="gold"),
    path(
        "gold/<int:question_id>/", needs(LessonPage, read=Can.VIEW, write=Can.REVIEW), name="lesson"
    ),
    path(
        "workers/<int:worker_id>/notes/",
        needs(Notes, read=Can.VIEW, write=Can.REVIEW),
        name="notes",
    ),
    path(
        "workers/<int:worker_id>/notes/<int:note_id>/remove/",
        needs(TakeBackNote, write=Can.REVIEW),
        name="take-back-note",
    ),
]
