"""The workers' routes for practice and feedback. Nothing here tells of gold that is in use."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import GivesValues, by_field
from crowdplatform.projects.fields import field_specs, values
from crowdplatform.projects.models import Question, Worker
from crowdplatform.projects.questions import content
from crowdplatform.work.assigning import handout
from crowdplatform.work.page import layout
from crowdplatform.work.training import feedback, practice


def _cells() -> serializers.DictField:
    help_text = "By column: text, or the URL of a file."
    return serializers.DictField(child=serializers.CharField(), help_text=help_text)


class PracticeQuestion(serializers.Serializer):
    id = serializers.IntegerField()
    data = _cells()  # type: ignore[assignment]
    fields = serializers.ListField(child=serializers.DictField(), help_text="What to answer.")  # type: ignore[assignment]


class NextPractice(serializers.Serializer):
    question = PracticeQuestion(allow_null=True, help_text="Null if none is left.")
    left = serializers.IntegerField(help_text="With this one.")


class PracticeAnswer(GivesValues):
    """A null `label` or `values` skips the question."""

    allows_none = True


class WorkedExample(serializers.Serializer):
    data = _cells()  # type: ignore[assignment]
    given = by_field(help_text="What you said, by field key.")
    right = by_field(help_text="Null for a field whose right value is not known.")
    is_right = serializers.BooleanField(allow_null=True)
    explanation = serializers.CharField()


class ReadNote(serializers.Serializer):
    text = serializers.CharField()
    created_at = serializers.DateTimeField()
    is_new = serializers.BooleanField()
    example = WorkedExample(allow_null=True, help_text="The answer that it is about.")


class WorkerFeedback(serializers.Serializer):
    notes = ReadNote(many=True)
    mistakes = WorkedExample(many=True, help_text="Your wrong answers to retired gold.")
    standing = serializers.DictField(
        child=serializers.FloatField(allow_null=True),
        allow_null=True,
        help_text="By field key, how well your latest answers match the results, from 0 to 1. "
        "Null unless the project has `show_standing`.",
    )


class WorkerRoute(ProjectRoute):
    worker: Worker

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.worker = handout.worker_for(self.user, self.project.pk)

    def cells(self, question: Question) -> dict[str, str]:
        absolute = self.request.build_absolute_uri
        return {
            part.column: absolute(layout.lesson_media_path(question, position))
            if part.media_id
            else part.text
            for position, part in enumerate(content.parts(self.project, question))
        }

    def worked(self, example: feedback.Example) -> dict[str, Any]:
        return {
            "data": self.cells(example.question),
            "given": values.public(self.project, example.given),
            "right": values.public(self.project, example.known),
            "is_right": example.is_right if example.known else None,
            "explanation": example.explanation,
        }


class Practice(WorkerRoute):
    @operation("takePractice", reply=NextPractice)
    def post(self) -> dict[str, Any]:
        """Take the next practice question, as a worker. `hits/` does not wait for the round."""
        project, untried = self.project, practice.untried(self.project, self.worker)
        if not (first := untried.first()):
            return {"question": None, "left": 0}
        question = practice.show(self.worker, first.pk)
        fields = [field_specs.for_workers(project, field) for field in project.fields.values()]
        shown = {"id": question.pk, "data": self.cells(question), "fields": fields}
        return {"question": shown, "left": untried.count()}


class Try(WorkerRoute):
    @operation("tryPractice", body=PracticeAnswer, reply=WorkedExample)
    def post(self, practice_id: int, body: dict[str, Any]) -> dict[str, Any]:
        """Answer a practice question, and be told the right answer. It is not paid."""
        given = body["values"] or {}
        question = practice.attempt(self.worker, practice_id, given)
        return self.worked(feedback.Example(self.project, question, given))


class ReadFeedback(WorkerRoute):
    @operation("readFeedback", reply=WorkerFeedback)
    def get(self) -> dict[str, Any]:
        """Your notes from reviewers, which then count as read, and how you are doing."""
        project, worker = self.project, self.worker
        notes = [
            {
                "text": note.text,
                "created_at": note.created_at,
                "is_new": is_new,
                "example": example and self.worked(example),
            }
            for note, is_new, example in feedback.read_notes(worker)
        ]
        return {
            "notes": notes,
            "mistakes": [self.worked(example) for example in feedback.read_mistakes(worker)],
            "standing": feedback.standing(project, worker) if project.show_standing else None,
        }
