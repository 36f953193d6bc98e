"""The review queue: one question at a time, by keyboard."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.urls import path

from crowdplatform.accounts.models import User
from crowdplatform.console.parts import tiles
from crowdplatform.console.parts.base import ProjectAction, ProjectPage
from crowdplatform.console.setup.learning import content_guesses
from crowdplatform.projects.access.roles import Can
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.fields import values
from crowdplatform.projects.models import Answer, Review
from crowdplatform.projects.review import notes, reviews, sending_back
from crowdplatform.results import review_queue
from crowdplatform.results.review_queue import Concern, Queue
from crowdplatform.work.page.controls import ValuesForm

MOST_ANSWERS = 50
_OTHER_DECISIONS: dict[str, Callable[[Review, User], Review]] = {
    "send_back": reviews.send_back,
    "withdraw": reviews.withdraw,
    "skip": reviews.skip,
}


class NoteForm(forms.Form):
    note = forms.CharField(
        required=False,
        max_length=notes.LONGEST,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
    )
    to_all = forms.BooleanField(required=False)


class ReviewQueue(ProjectPage):
    template_name = "console/review.html"
    title = "Review"
    tab = "review"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        queue = Queue(self.project, self.user)
        return self._show(queue, queue.take(), NoteForm())

    def post(self, request: HttpRequest) -> HttpResponse:
        form, sent = NoteForm(request.POST), request.POST.get("review", "")
        own = self.project.reviews.filter(reviewer=self.user)
        review = own.filter(pk=sent).first() if sent.isdecimal() and len(sent) < 19 else None
        try:
            if review is None:
                raise ValidationError("Nothing was saved: you no longer hold that question.")
            self._decide(review, form)
        except ValidationError as refusal:
            queue = Queue(self.project, self.user)
            if (current := queue.take()) and current == review:
                return self._show(queue, current, form, refusal.messages)
            self.report(refusal)
            if note := request.POST.get("note", "").strip():
                messages.error(request, f"Your note was not sent: “{note[: notes.LONGEST]}”")
        return self.go_to("review")

    def _decide(self, review: Review, form: NoteForm) -> None:
        if not form.is_valid():
            raise ValidationError(form.errors["note"].as_data())
        decision, note = self.request.POST.get("decision", ""), form.cleaned_data["note"]
        if decision == "save":
            if not (controls := self._controls(review, is_bound=True)).is_valid():
                raise ValidationError("Nothing was saved. Correct the values that are marked.")
            reviews.decide(review, self.user, controls.values, note, form.cleaned_data["to_all"])
        elif decision not in _OTHER_DECISIONS:
            raise ValidationError("Choose what to do with the question.")
        elif note:
            raise ValidationError("A note goes with a result that you accept or correct.")
        else:
            _OTHER_DECISIONS[decision](review, self.user)

    def _controls(self, review: Review, *, is_bound: bool) -> ValuesForm:
        return ValuesForm(
            self.project,
            self.request.POST if is_bound else None,
            initial=review.before["shown"],
            fields=self.project.inferred_fields,
            question=review.question,
        )

    def _show(
        self, queue: Queue, review: Review | None, form: NoteForm, errors: list[str] | None = None
    ) -> HttpResponse:
        project = self.project
        own = reviews.decided(project).filter(reviewer=self.user)
        last = reviews.latest_to_undo(project, self.user)
        is_final = last and last.state in (Review.State.ACCEPTED, Review.State.CORRECTED)
        return self.show(
            review=review,
            form=form,
            errors=errors,
            waiting=queue.length(review),
            has_more=len(queue.waiting) > review_queue.LONGEST,
            done=own.exclude(state=Review.State.SKIPPED).count(),
            sent_back=sending_back.waiting(project).count(),
            last=last,
            last_values=last and is_final and values.in_words(project, last.question.known or {}),
            **(self._evidence(queue, review, form.is_bound) if review else {}),
        )

    def _evidence(self, queue: Queue, review: Review, is_bound: bool) -> dict[str, Any]:
        project, question = self.project, review.question
        concerns, fields = queue.concerns(question), project.inferred_fields
        answers = Answer.objects.to(project, [question.pk]).consented()
        answers = answers.select_related("worker").order_by("pk")
        guesses = [
            content_guesses(project, field, [question.number]).get(question.number)
            for field in (fields if Concern.CONTENT in concerns else [])
        ]
        remarks = question.skips.exclude(flagged=False, note="").select_related("worker")
        return {
            "question": question,
            "concerns": concerns,
            "content_says": ", ".join(filter(None, guesses)),
            "controls": self._controls(review, is_bound=is_bound),
            "results": [tiles.results_of(project, field, [question])[0] for field in fields],
            "answers": answers.select_related("hit", "question")[:MOST_ANSWERS],
            "answer_count": answers.count(),
            "comments": tiles.comments_of(project, [question])[0],
            "skips": remarks.order_by("-pk")[:MOST_ANSWERS],
            "obstacle": sending_back.obstacle(project, question),
        }


class Undo(ProjectAction):
    tab = "review"

    def act(self, **ids: Any) -> str:
        if not (review := self.project.reviews.filter(pk=ids["review_id"]).first()):
            raise ValidationError("You have no such decision to undo.")
        return f"Undone. “{reviews.undo(review, self.user).question}” is yours again."


urlpatterns = [
    path("review/", needs(ReviewQueue, read=Can.REVIEW, write=Can.REVIEW), name="review"),
    path("review/<int:review_id>/undo/", needs(Undo, write=Can.REVIEW), name="undo-review"),
]
