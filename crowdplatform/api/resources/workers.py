from typing import Any

from rest_framework import serializers

from crowdplatform.accounts import tokens
from crowdplatform.api import paging
from crowdplatform.api.fields import Body, Choice, Confusion, Money, Text
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import FieldQuery
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Worker
from crowdplatform.projects.people import members
from crowdplatform.projects.people.status import Status, status_of
from crowdplatform.results.quality import workers


class Quality(serializers.Serializer):
    accuracy = serializers.FloatField(
        allow_null=True, help_text="The model's estimate. Null until an answer can be compared."
    )
    gold_accuracy = serializers.FloatField(allow_null=True)
    gold_seen = serializers.IntegerField()
    confusions = Confusion(many=True)
    declined = serializers.CharField(help_text="Why the policy would give them no more HITs.")


class WorkerSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    kind = Choice(Worker.Kind.values)
    blocked = serializers.BooleanField()
    left_out = serializers.BooleanField()
    answers_withdrawn = serializers.BooleanField(help_text="They left with their consent.")
    always_serve = serializers.BooleanField()
    passed_quiz = serializers.BooleanField(allow_null=True)
    turned_away = serializers.CharField(help_text="The reason, if they last got no HIT.")
    answers = serializers.IntegerField(source="answer_count")
    skips = serializers.IntegerField(source="skip_count")
    seconds_worked = serializers.FloatField()
    earned = Money()
    paid = Money()
    owed = Money()
    last_seen_at = serializers.DateTimeField(allow_null=True)
    quality = Quality(help_text="As of the latest refit.")
    status = Choice(Status.values, help_text="What keeps them from getting HITs, if anything.")


class WorkerQuery(paging.PageQuery, FieldQuery):
    name = serializers.CharField(required=False)
    kind = Choice(Worker.Kind.values, required=False)
    blocked = serializers.BooleanField(required=False)


class NewWorker(Body):
    username = Text(max_length=200, help_text="Unique within this project.")
    simulated = serializers.BooleanField(default=False, help_text="Marks them so everywhere.")


class WorkerToken(serializers.Serializer):
    id = serializers.IntegerField()
    username = serializers.CharField()
    token = serializers.CharField(help_text="Shown only now.")


class WorkerChange(Body):
    blocked = serializers.BooleanField(required=False)
    left_out = serializers.BooleanField(
        required=False, help_text="Their answers shape no result. This blocks them too."
    )
    always_serve = serializers.BooleanField(
        required=False, help_text="Overrides declining, the quiz and the cap on skipping."
    )


def _with_quality(route: ProjectRoute, rows: list[Worker]) -> list[dict[str, Any]]:
    project = route.project
    quality = workers.read(project, route.field, [row.number for row in rows])
    return [
        vars(row)
        | {
            "owed": row.owed,
            "quality": quality[row.number],
            "status": status_of(project, row, quality[row.number].declined).value,
        }
        for row in rows
    ]


def _with_new_token(worker: Worker) -> dict[str, Any]:
    assert worker.user is not None
    tokens.revoke_all(worker.user)
    return {"id": worker.pk, "username": worker.name, "token": tokens.issue(worker.user)}


class Workers(ProjectRoute):
    @operation("listWorkers", query=WorkerQuery, reply=paging.page_of(WorkerSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """Every source of answers: people, imported workers and models."""
        page = paging.cut(self.request, query, self.project.workers.filter(**paging.filters(query)))
        return paging.Page(_with_quality(self, page.results), page.next)

    @operation("enrolWorker", body=NewWorker, reply=WorkerToken, status=201)
    def post(self, body: dict[str, Any]) -> dict[str, Any]:
        """Make a worker with a new account, which belongs to this project alone."""
        kind = Worker.Kind.SIMULATED if body["simulated"] else Worker.Kind.PERSON
        with locked(self.project.pk):
            return _with_new_token(members.enrol(self.project, body["username"], kind))


class OneWorker(ProjectRoute):
    @operation("getWorker", reply=WorkerSerializer)
    def get(self, worker_id: int) -> dict[str, Any]:
        """One worker."""
        return _with_quality(self, [self.project.workers.get(pk=worker_id)])[0]

    @operation("changeWorker", body=WorkerChange, reply=WorkerSerializer)
    def patch(self, worker_id: int, body: dict[str, Any]) -> dict[str, Any]:
        """Block a worker, leave their answers out, or always serve them."""
        worker = members.change(self.project.workers.get(pk=worker_id), self.user, **body)
        return _with_quality(self, [worker])[0]


class ReplaceToken(ProjectRoute):
    @operation("replaceWorkerToken", reply=WorkerToken)
    def post(self, worker_id: int) -> dict[str, Any]:
        """Revoke the token of a worker whom you enrolled, and make another."""
        with locked(self.project.pk) as project:
            worker = project.workers.get(pk=worker_id)
            # Any other account is a person's own, which a requester must never get into.
            if not (worker.user and worker.user.single_project) or worker.invitation_id:
                raise serializers.ValidationError("This worker was not enrolled through the API.")
            history.log(project, self.user, "Token replaced.", worker)
            return _with_new_token(worker)
