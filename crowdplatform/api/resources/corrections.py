"""Deleting many questions, and replacing a question's file. `questions` has the rest."""

from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser

from crowdplatform.api.fields import MAX_ROWS, Body, Name
from crowdplatform.api.resources.questions import KEEP_ANSWERS, QuestionSerializer, find
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.exchange.files import replacements
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.projects.models import Question
from crowdplatform.projects.questions import correcting


class Deletion(Body):
    questions = serializers.ListField(child=Name(), max_length=MAX_ROWS, help_text="Their ids.")


class Deleted(serializers.Serializer):
    deleted = serializers.IntegerField(help_text="How many of them the project had.")


class NewFile(Body):
    column = Name()
    file = serializers.FileField(help_text="A picture, a sound or a film.")
    # A choice, because a form's absent truth value would read as false, and discard answers.
    keep_answers = serializers.ChoiceField(["true", "false"], help_text=KEEP_ANSWERS)


class Deletions(ProjectRoute):
    @operation("deleteQuestions", body=Deletion, reply=Deleted)
    def post(self, body: dict[str, Any]) -> dict[str, int]:
        """Delete up to 10,000 questions for good. Unknown ids are skipped, so a repeat is safe."""
        found = Question.objects.visible(self.project).filter(name__in=body["questions"])
        ids = list(found.values_list("pk", flat=True))
        return {"deleted": correcting.delete(self.project, self.user, ids)}


class QuestionFile(ProjectRoute):
    parser_classes = [MultiPartParser]

    @operation("replaceFile", body=NewFile, reply=QuestionSerializer)
    def post(self, question_id: str, body: dict[str, Any]) -> Question:
        """Have one of a question's columns show another file. The old one is deleted."""
        question, keeps = find(self.project, question_id), body["keep_answers"] == "true"
        files = {body["column"]: Source.from_upload(body["file"])}
        with replacements.uploaded(self.project, files) as uploads:
            correcting.correct(self.project, self.user, question, {}, uploads, keep_answers=keeps)
        return find(self.project, question_id)
