"""Gold's explanations and uses, and notes to workers. `feedback` has the workers' side."""

from typing import Any

from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import Body, Choice, Id, Name, Text
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.projects.models import Feedback, Lesson, Question
from crowdplatform.projects.review import lessons, notes


class LessonChange(Body):
    explanation = Text(required=False, allow_blank=True, max_length=lessons.LONGEST_EXPLANATION)
    use = Choice(Lesson.Use.values, required=False, help_text="Only `check` is mixed into HITs.")


class LessonSerializer(LessonChange):
    question = serializers.CharField()
    revealed = serializers.BooleanField(help_text="A worker was shown it, so it checks nobody.")


class NewNote(Body):
    worker_id = Id()
    text = Text(max_length=notes.LONGEST)
    question = Name(required=False, allow_null=True, help_text="One that they have answered.")


class NoteSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    worker_id = serializers.IntegerField()
    text = serializers.CharField()
    question = serializers.CharField(allow_null=True)
    author = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()
    read_at = serializers.DateTimeField(allow_null=True)


class Lessons(ProjectRoute):
    @operation("listLessons", query=paging.PageQuery, reply=paging.page_of(LessonSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """Each gold question's explanation and use."""
        gold = lessons.gold(self.project).select_related("lesson").with_place()
        page = paging.cut(self.request, query, gold, "place")
        return paging.Page([lessons.of(question) for question in page.results], page.next)


class OneLesson(ProjectRoute):
    @operation("changeLesson", body=LessonChange, reply=LessonSerializer)
    def patch(self, question_id: str, body: dict[str, Any]) -> Lesson:
        """Explain a gold question, put it in the practice round, or retire it."""
        question = Question.objects.of(self.project).get(name=clean(question_id))
        return lessons.change(self.project, self.user, question, **body)


class Notes(ProjectRoute):
    @operation("listNotes", query=paging.PageQuery, reply=paging.page_of(NoteSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The notes to workers, oldest first."""
        return paging.cut(self.request, query, notes.of(self.project))

    @operation("writeNote", body=NewNote, reply=NoteSerializer, status=201)
    def post(self, body: dict[str, Any]) -> Feedback:
        """Write to a worker. One about gold that is in use is refused."""
        if not (worker := self.project.workers.filter(pk=body["worker_id"]).first()):
            raise serializers.ValidationError({"worker_id": "The project has no such worker."})
        name, question = body.get("question"), None
        if name and not (question := Question.objects.of(self.project).filter(name=name).first()):
            raise serializers.ValidationError({"question": f"There is no “{name}”."})
        return notes.write(worker, self.user, body["text"], question)


class OneNote(ProjectRoute):
    @operation("takeBackNote", status=204)
    def delete(self, note_id: int) -> None:
        """Take a note back."""
        notes.take_back(notes.of(self.project).get(pk=note_id), self.user)
