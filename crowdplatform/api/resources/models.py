"""Language models as workers."""

from typing import Any

from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import Body, Choice, Money, Name, Text
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import Value, by_field, shown
from crowdplatform.llm import managing, marking, progress
from crowdplatform.llm.asking import prompts, requests
from crowdplatform.llm.models import ModelWorker, Outcome, Reply
from crowdplatform.llm.progress import Progress, Status
from crowdplatform.projects.models import Project

_PER_MILLION = "For a million tokens, in the provider's currency."


class ModelLimits(Body):
    token_cap = serializers.IntegerField(
        required=False, help_text="It never spends more tokens. By default, 5,000,000."
    )
    cost_cap = Money(required=False, allow_null=True, help_text="It needs both prices.")
    input_price = Money(required=False, allow_null=True, help_text=_PER_MILLION)
    output_price = Money(required=False, allow_null=True, help_text=_PER_MILLION)
    reply_tokens = serializers.IntegerField(
        required=False, help_text="The longest reply, thinking included. By default, 1,000."
    )
    concurrency = serializers.IntegerField(
        required=False, help_text="The most calls at once. By default, 16."
    )


class NewModel(ModelLimits):
    name = Name(max_length=180, help_text="Its name among the project's workers.")
    model = Text(max_length=200, help_text="The endpoint's name for it.")
    endpoint = Text(required=False, help_text="One of `models/setup/`; by default, the first.")
    prompt = Text(
        required=False, allow_blank=True, allow_null=True, help_text="By default, the project's."
    )
    reasons = serializers.BooleanField(required=False, help_text="Ask why. By default, true.")
    pictures = serializers.BooleanField(required=False, help_text="Send them. By default, true.")
    start = serializers.BooleanField(
        default=True, write_only=True, help_text="With false, nothing is sent yet."
    )


class Amount(serializers.Serializer):
    tokens = serializers.IntegerField()
    cost = Money(allow_null=True, help_text="Null without prices.")


class ModelEstimate(serializers.Serializer):
    questions = serializers.IntegerField(help_text="Those that it has not been asked yet.")
    at_most = Amount(help_text="With one try each, at the longest reply.")
    likely = Amount(allow_null=True, help_text="At the mean of its replies so far.")
    is_within_cap = serializers.BooleanField()


class ModelSerializer(NewModel):
    id = serializers.IntegerField()
    worker_id = serializers.IntegerField(allow_null=True, help_text="Once it has been started.")
    status = serializers.ChoiceField(Status.values)
    problem = serializers.CharField(help_text="Why it has stopped or waits; else empty.")
    simulated = serializers.BooleanField()
    answered = serializers.IntegerField()
    failed = serializers.IntegerField(help_text="Questions that got no answer.")
    failures = serializers.DictField(child=serializers.IntegerField(), help_text="By outcome.")
    left = serializers.IntegerField(help_text="At most how many it is still to be asked.")
    calls = serializers.IntegerField(help_text="Those that count towards the caps.")
    unbilled_calls = serializers.IntegerField(help_text="Those counted at their upper bound.")
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cost = Money(allow_null=True)


class ModelDetail(ModelSerializer):
    checked = serializers.IntegerField(help_text="Checked labels that it has been asked.")
    agreement = serializers.FloatField(allow_null=True, help_text="Its mean mark on those.")
    estimate = ModelEstimate()


class ModelTrial(Body):
    on = Choice(list(managing.TRIALS), default="sample")


class ModelEndpoint(serializers.Serializer):
    name = serializers.CharField()
    host = serializers.CharField()
    models = serializers.ListField(child=serializers.CharField(), help_text="Empty allows any.")


class ModelSetup(serializers.Serializer):
    endpoints = ModelEndpoint(many=True)
    prompt = serializers.CharField(help_text="What a new model gets unless it is given another.")
    rules = serializers.CharField(help_text="What follows every prompt.")
    columns = serializers.ListField(child=serializers.CharField(), help_text="Those that are sent.")


class ModelCall(serializers.Serializer):
    outcome = serializers.ChoiceField(Outcome.values)
    detail = serializers.CharField()
    raw = serializers.CharField(help_text="The model's text, or the provider's error.")
    swapped = serializers.BooleanField(help_text="The compared columns had changed places.")
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()


class ModelReply(serializers.Serializer):
    question = serializers.CharField()
    outcome = serializers.ChoiceField(Outcome.values)
    detail = serializers.CharField(help_text="Why there is no answer; else empty.")
    label = Value(allow_null=True)  # type: ignore[assignment]
    values = by_field(required=True)
    confidence = serializers.FloatField(allow_null=True, help_text="From token probabilities.")
    reason = serializers.CharField()
    is_trial = serializers.BooleanField(help_text="It is no answer until the run comes to it.")
    calls = ModelCall(many=True)

    def to_representation(self, reply: Reply) -> dict[str, Any]:
        project = self.context["project"]
        named = {"question": reply.question.name, "confidence": reply.confidence(project)}
        said = shown(project, reply.values(project)) | {"detail": reply.detail}
        return super().to_representation(vars(reply) | named | said)


class ReplyQuery(paging.PageQuery):
    outcome = Choice([*Outcome.values, "failed"], required=False)


class Duel(serializers.Serializer):
    first = serializers.CharField(source="first.model.name", help_text="It did no worse.")
    second = serializers.CharField(source="second.model.name")
    checked = serializers.IntegerField(source="size", help_text="The labels that both were asked.")
    first_agreement = serializers.FloatField(source="first.agreement")
    second_agreement = serializers.FloatField(source="second.agreement")
    wins = serializers.IntegerField(help_text="Where the first did better.")
    losses = serializers.IntegerField(help_text="Where the second did.")
    is_clear = serializers.BooleanField(help_text="Luck would give such a lead under 5% of times.")


class Duels(serializers.Serializer):
    results = Duel(many=True)


class Models(ProjectRoute):
    @operation("listModels", query=paging.PageQuery, reply=paging.page_of(ModelSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The project's language models, with their progress and what they have spent."""
        page = paging.cut(self.request, query, self.project.model_workers.select_related("worker"))
        rows = [_summary(Progress.of(self.project, model)) for model in page.results]
        return paging.Page(rows, page.next)

    @operation("addModel", body=NewModel, reply=ModelDetail, status=201)
    def post(self, body: dict[str, Any]) -> dict[str, Any]:
        """Start a language model as a worker. It is sent the columns that workers see."""
        starts = body.pop("start")
        model = managing.add(self.project, self.user, **body)
        return _detail(self.project, managing.start(model, self.user) if starts else model)


class Setup(ProjectRoute):
    @operation("getModelSetup", reply=ModelSetup)
    def get(self) -> dict[str, Any]:
        """What a new model would be sent, and where it can be."""
        return {
            "endpoints": managing.endpoints(self.project).values(),
            "prompt": prompts.default(self.project),
            "rules": prompts.rules(self.project, with_reason=True),
            "columns": list(requests.column_titles(self.project)),
        }


class Comparison(ProjectRoute):
    @operation("compareModels", reply=Duels)
    def get(self) -> dict[str, Any]:
        """Compare each two models on the checked labels that both were asked."""
        models = list(self.project.model_workers.order_by("pk"))
        return {"results": marking.duels(marking.scores(self.project, models))}


class OfModel(ProjectRoute):
    @property
    def model(self) -> ModelWorker:
        return self.project.model_workers.get(pk=self.kwargs["model_id"])


class OneModel(OfModel):
    @operation("getModel", reply=ModelDetail)
    def get(self, model_id: int) -> dict[str, Any]:
        """One model, with how often it agrees and what the rest would cost."""
        return _detail(self.project, self.model)

    @operation("changeModel", body=ModelLimits, reply=ModelDetail)
    def patch(self, model_id: int, body: dict[str, Any]) -> dict[str, Any]:
        """Change its caps, prices or pace. Another prompt is another model."""
        model, sent = self.model, dict(self.request.data)
        for name in ("name", "model", "endpoint", "prompt", "reasons", "pictures"):
            if name in sent and sent[name] != getattr(model, name):
                raise serializers.ValidationError({name: "It cannot change. Add another model."})
        return _detail(self.project, managing.change_limits(model, self.user, **body))

    @operation("removeModel", status=204)
    def delete(self, model_id: int) -> None:
        """Remove a model that has never been started."""
        managing.remove(self.model, self.user)


class Try(OfModel):
    @operation("tryModel", body=ModelTrial, reply=ModelDetail, status=202)
    def post(self, model_id: int, body: dict[str, Any]) -> dict[str, Any]:
        """Ask it 20 questions, or up to 200 that have checked labels. The replies do not count."""
        return _detail(self.project, managing.try_out(self.model, self.user, **body))


class Start(OfModel):
    @operation("startModel", reply=ModelDetail)
    def post(self, model_id: int) -> dict[str, Any]:
        """Start a model, or have it go on after a pause or a problem."""
        return _detail(self.project, managing.start(self.model, self.user))


class Pause(OfModel):
    @operation("pauseModel", reply=ModelDetail)
    def post(self, model_id: int) -> dict[str, Any]:
        """Make no further calls."""
        return _detail(self.project, managing.pause(self.model, self.user))


class AskAgain(OfModel):
    @operation("askModelAgain", reply=ModelDetail, status=202)
    def post(self, model_id: int) -> dict[str, Any]:
        """Ask again the questions that got no answer."""
        return _detail(self.project, managing.ask_again(self.model, self.user))


class Replies(OfModel):
    @operation("listModelReplies", query=ReplyQuery, reply=paging.page_of(ModelReply))
    def get(self, model_id: int, query: dict[str, Any]) -> paging.Page:
        """What the model made of each question, with the raw reply to every try."""
        replies = self.model.replies.having(query.get("outcome", "")).select_related("question")
        return paging.cut(self.request, query, replies.defer("question__data"))


def _summary(now: Progress) -> dict[str, Any]:
    model = now.model
    counts = {name: getattr(now, name) for name in ("answered", "failed", "failures", "left")}
    derived = {"status": now.status.value, "cost": model.cost, "simulated": model.is_simulated}
    return vars(model) | counts | derived


def _detail(project: Project, model: ModelWorker) -> dict[str, Any]:
    [score] = marking.scores(project, [model])
    judged = {"checked": score.size, "agreement": score.agreement}
    now = Progress.of(project, model)
    return _summary(now) | judged | {"estimate": progress.estimate(now)}
