from collections.abc import Callable
from operator import itemgetter
from typing import Any

from rest_framework import serializers

from assignment import InputError
from crowdplatform.api import paging
from crowdplatform.api.fields import Counts, Money, Name, Rows, Share, label_id
from crowdplatform.api.filters import ArmQuery
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import GivesValues, Value, by_field, shown
from crowdplatform.exchange.importing import adding
from crowdplatform.exchange.importing.staging.stage import Tally
from crowdplatform.projects.arms import lineup
from crowdplatform.projects.fields import sides
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Answer, Project, Question, Worker
from crowdplatform.work import own_answers


class EarlierVersion(serializers.Serializer):
    label = Value(allow_null=True)  # type: ignore[assignment]
    values = by_field()
    confidence = serializers.FloatField(allow_null=True)
    replaced_at = serializers.DateTimeField()


class AnswerSerializer(serializers.Serializer):
    question = serializers.CharField()
    worker = serializers.CharField()
    worker_kind = serializers.ChoiceField(Worker.Kind.values, source="worker.kind")
    label = Value(allow_null=True)  # type: ignore[assignment]
    confidence = serializers.FloatField(allow_null=True)
    price = Money()
    created_at = serializers.DateTimeField()
    note = serializers.CharField(help_text="What the worker sent with it.")
    values = by_field()
    suggestion = by_field(help_text="By field key, the model's values that its worker was shown.")
    order = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="The compared columns as its worker saw them: first their A, then their B.",
    )
    earlier = EarlierVersion(
        many=True, required=False, help_text="If its worker corrected it, what it said before."
    )
    hit = serializers.IntegerField(allow_null=True, help_text="Null if it was imported.")
    policy = serializers.CharField(allow_null=True, help_text="That chose it, if one did alone.")
    arms = serializers.ListField(
        child=serializers.CharField(), help_text="In a comparison, the policies that bought it."
    )


class AnswerQuery(paging.PageQuery, ArmQuery):
    question = Name(required=False, help_text="Its id.")
    worker = serializers.CharField(required=False, help_text="Their name.")


class Opinion(GivesValues):
    question = Name(help_text="Its id.")
    confidence = Share(default=None, allow_null=True)


class ImportedAnswer(Opinion):
    worker = Name()


class ImportedAnswers(Rows):
    child = ImportedAnswer()


class Distribution(serializers.DictField):
    def to_internal_value(self, data: Any) -> dict[str, float]:
        shares = super().to_internal_value(data)
        for name in shares:
            label_id(self, name)
        return shares


class Prediction(Opinion):
    model = Name(default="model", help_text="Each model is trusted as far as it proves right.")
    distribution = Distribution(
        child=Share(),
        default=None,
        allow_null=True,
        help_text="Probabilities by label. `label` is then by default the likeliest.",
    )

    distributions = serializers.DictField(
        child=serializers.DictField(child=Share()),
        default=dict,
        help_text="By field key, in place of `distribution`. A value defaults to the likeliest.",
    )

    def validate(self, row: dict[str, Any]) -> dict[str, Any]:
        project = self.context["project"]
        if shares := row.pop("distribution"):
            row["distributions"] = {project.main_field.key: shares} | row["distributions"]
        for key, shares in row["distributions"].items():
            _check_distribution(project, key, shares)
            likeliest = max(sorted(shares), key=shares.get)
            if key == project.main_field.key and key not in (row.get("values") or {}):
                label = row.setdefault("label", likeliest)
            else:
                row["values"] = {key: likeliest} | (row.get("values") or {})
                label = row["values"][key]
            if row["confidence"] is None and isinstance(label, str):
                row["confidence"] = shares.get(label)
        return super().validate(row)


def _check_distribution(project: Project, key: str, shares: dict[str, float]) -> None:
    if not (shares and key in project.fields and project.fields[key].type.has_labels):
        reason = f"“{key}” must be a field that has labels, with a probability for at least one."
        raise serializers.ValidationError({"distributions": reason})
    try:
        for name in shares:
            project.fields[key].labels.find_id(name)
    except InputError as error:
        raise serializers.ValidationError({"distributions": str(error)}) from error


class Replacing(serializers.Serializer):
    replace = serializers.BooleanField(
        default=False, help_text="Correct the fields given, where an earlier import has them."
    )


class NewPredictions(Rows):
    child = Prediction()


def earlier_versions(
    project: Project, answers: list[Answer], read: Callable[[Project, Answer, Values], Values]
) -> dict[int, list[dict[str, Any]]]:
    """Return each answer's `EarlierVersion`s by its id. `read` says how values are to be shown."""
    history = own_answers.earlier(answers)
    return {
        answer.pk: [
            shown(project, read(project, answer, each.values))
            | {"confidence": each.confidence, "replaced_at": each.replaced_at}
            for each in history[answer.pk]
        ]
        for answer in answers
    }


def _as_read(project: Project, answer: Answer, stored: Values) -> Values:
    return sides.as_read(project, stored, sides.order_shown(project, answer))


def _row(project: Project, answer: Answer, earlier: list[dict[str, Any]]) -> dict[str, Any]:
    names = "question", "worker", "confidence", "price", "created_at"
    order = sides.order_shown(project, answer)
    row = {name: getattr(answer, name) for name in names} | ({"order": order} if order else {})
    row |= shown(project, sides.as_read(project, answer.values, order))
    row |= {"earlier": earlier} if earlier else {}
    row["note"] = sides.with_key(project, answer.note, order)
    row |= {"hit": answer.hit_id, "policy": answer.hit and (answer.hit.policy or None)}
    row["arms"] = sorted(purchase.arm for purchase in answer.purchases.all())
    return row | ({"suggestion": answer.suggestion} if answer.suggestion else {})


class Answers(ProjectRoute):
    @operation("listAnswers", query=AnswerQuery, reply=paging.page_of(AnswerSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """Raw answers, with imported ones and models' predictions."""
        project = lineup.view_of(self.project, query.get("arm"))
        answers = Answer.objects.of(project)
        if query.keys() & {"question", "worker"}:  # SQLite would prefer the project's index.
            answers = Answer.objects.seen_by(project)
        if "question" in query:
            question = Question.objects.of(project).filter(name=query["question"])
            answers = answers.filter(question__in=question)
        if "worker" in query:
            answers = answers.filter(worker__in=project.workers.filter(name=query["worker"]))
        # Prefetched, not joined, so that only the page's rows are looked up.
        answers = answers.consented().prefetch_related("question", "worker", "hit", "purchases")
        page = paging.cut(self.request, query, answers)
        earlier = earlier_versions(project, page.results, _as_read)
        rows = [_row(project, answer, earlier[answer.pk]) for answer in page.results]
        return paging.Page(rows, page.next)

    @operation("importAnswers", query=Replacing, body=ImportedAnswers, reply=Counts, status=201)
    def post(self, query: dict[str, Any], body: list[dict[str, Any]]) -> Tally:
        """Add up to 10,000 answers that were given elsewhere. They cost nothing, and count."""
        rows = list(map(itemgetter("question", "worker", "values", "confidence"), body))
        return adding.add_answers(self.project, self.user, rows, replace=query["replace"])


class Predictions(ProjectRoute):
    @operation("importPredictions", query=Replacing, body=NewPredictions, reply=Counts, status=201)
    def post(self, query: dict[str, Any], body: list[dict[str, Any]]) -> Tally:
        """Add up to 10,000 of a classifier's or an LLM's labels.

        Workers see them only with `show_suggestions`.
        """
        rows = list(map(itemgetter("question", "model", "values", "confidence"), body))
        shares = [row["distributions"] for row in body]
        return adding.add_answers(
            self.project,
            self.user,
            rows,
            from_models=True,
            distributions=shares,
            replace=query["replace"],
        )
