"""A project's language models: the list, the form for a new one, and each one's own page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import include, path

from crowdplatform import sql
from crowdplatform.console.llm.forms import LimitsForm, ModelForm
from crowdplatform.console.parts.base import FormPage, ProjectAction, ProjectPage
from crowdplatform.console.parts.tiles import Tile
from crowdplatform.llm import managing, marking, progress
from crowdplatform.llm.asking import prompts, requests
from crowdplatform.llm.models import ModelWorker, Outcome, Reply
from crowdplatform.llm.progress import Progress
from crowdplatform.projects.access.roles import Can
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.questions import content

PAGE_SIZE = 20
_COPIED = ("endpoint", "model", "prompt", "reasons", "pictures", *managing.LIMITS)
_TRIED = "The trial has begun. Its replies appear below, and do not count as answers."
_STARTED = "Started. Its answers join the results as they come."


def _what_goes(project: Project) -> dict[str, Any]:
    """Return the context of `console/llm/what_goes.html`."""
    asked = prompts.asked_fields(project)
    return {
        "sent_columns": list(requests.column_titles(project)),
        "hidden_columns": [column["name"] for column in project.columns if column["hidden"]],
        "unasked_fields": [field for field in project.fields.values() if field not in asked],
        "compares": bool(content.compared(project)),
    }


class Models(ProjectPage):
    template_name = "console/llm/list.html"
    title = "Language models"
    tab = "models"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project = self.project
        models = list(project.model_workers.select_related("worker").order_by("pk"))
        scores = marking.scores(project, models)
        return super().get_context_data(
            rows=[(score.model, Progress.of(project, score.model), score) for score in scores],
            duels=marking.duels(scores),
            has_endpoint=bool(managing.endpoints(project)),
            **context,
        )


class NewModel(FormPage, ProjectPage):
    template_name = "console/llm/new.html"
    title = "Add a language model"
    tab = "models"
    form_class = ModelForm

    @cached_property
    def endpoints(self) -> dict[str, Any]:
        return managing.endpoints(self.project)

    @cached_property
    def original(self) -> ModelWorker | None:
        """The model whose prompt is being changed, if any."""
        pk = self.request.GET.get("like", "")[:15]
        return self.project.model_workers.filter(pk=pk).first() if pk.isdecimal() else None

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"endpoints": self.endpoints}

    def get_initial(self) -> dict[str, Any]:
        model = self.original or ModelWorker(prompt=prompts.default(self.project))
        initial = {name: getattr(model, name) for name in _COPIED}
        first = next(iter(self.endpoints.values()), None)
        return initial | {"model": model.model or (first and next(iter(first.models), ""))}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        if self.original:
            context["title"] = "Change the prompt"
        return super().get_context_data(
            original=self.original,
            endpoints=self.endpoints.values(),
            rules=prompts.rules(self.project, with_reason=True),
            has_checked=bool(marking.checked_labels(self.project)),
            **_what_goes(self.project) | context,
        )

    def save(self, form: ModelForm) -> HttpResponse:
        chosen = form.cleaned_data
        chosen["name"] = chosen["name"] or managing.free_name(self.project, chosen["model"])
        model = managing.add(self.project, self.user, **chosen)
        if (trial := self.request.POST.get("try")) not in managing.TRIALS:
            messages.success(self.request, "Saved. Nothing has been sent.")
        else:
            try:
                managing.try_out(model, self.user, trial)
                messages.success(self.request, _TRIED)
            except ValidationError as refusal:
                self.report(refusal)
        return self.go_to("model", model.pk)


@dataclass(frozen=True)
class Row:
    """One reply, as the table shows it."""

    project: Project
    reply: Reply
    checked: Values | None

    @property
    def tile(self) -> Tile:
        return Tile(self.project, self.reply.question)

    @property
    def said(self) -> str:
        return values.in_words(self.project, self.reply.values(self.project))

    @property
    def confidence(self) -> float | None:
        return self.reply.confidence(self.project)

    @property
    def wanted(self) -> str:
        return values.in_words(self.project, self.checked or {})

    @property
    def agrees(self) -> bool:
        return marking.mark(self.project, self.reply.values(self.project), self.checked or {}) == 1


class OfModel(ProjectPage):
    tab = "models"

    @cached_property
    def model(self) -> ModelWorker:
        models = self.project.model_workers.select_related("worker")
        return get_object_or_404(models, pk=self.kwargs["model_id"])


class ModelPage(FormPage, OfModel):
    template_name = "console/llm/model.html"
    form_class = LimitsForm

    def get_initial(self) -> dict[str, Any]:
        return {name: getattr(self.model, name) for name in managing.LIMITS}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project, model, show = self.project, self.model, self.request.GET.get("show", "")
        checked = marking.checked_labels(project)
        score = marking.score(project, model, checked)
        now = Progress.of(project, model)
        page = self._replies(show, now, score).get_page(self.request.GET.get("page"))
        return super().get_context_data(
            title=model.name,
            model=model,
            progress=now,
            failures=[(Outcome(name).label, count) for name, count in now.failures.items()],
            score=score,
            has_checked=bool(checked),
            has_untried_gold=score.size < min(len(checked), managing.TRIALS["gold"]),
            estimate=progress.estimate(now),
            endpoints=filter(None, [model.destination]),
            rules=prompts.rules(project, model.reasons),
            show=show,
            page=page,
            rows=[Row(project, reply, checked.get(reply.question.number)) for reply in page],
            **_what_goes(project) | context,
        )

    def _replies(self, show: str, now: Progress, score: marking.Score) -> Paginator:
        own, count = self.model.replies, now.answered + now.failed
        replies = own.exclude(outcome=Outcome.WAITING)
        if show == "differs":
            numbers = [number for number, mark in score.marks.items() if mark < 1]
            among = Question.objects.filter(project=self.project, number__in=sql.listed(numbers))
            replies, count = own.filter(question__in=among).by_id(), len(numbers)
        elif show == "failed":
            replies, count = own.having("failed"), now.failed
        paginator = Paginator(replies.select_related("question").order_by("pk"), PAGE_SIZE)
        paginator.count = count  # A second count would read the whole index again.
        return paginator

    def save(self, form: LimitsForm) -> HttpResponse:
        managing.change_limits(self.model, self.user, **form.cleaned_data)
        messages.success(self.request, "Saved.")
        return self.go_to("model", self.model.pk)


class ModelAction(ProjectAction, OfModel):
    tab = "models"

    def go_back(self) -> HttpResponse:
        return self.go_to("model", self.model.pk)


class Try(ModelAction):
    def act(self, **ids: Any) -> str:
        trial = "gold" if self.request.POST.get("try") == "gold" else "sample"
        managing.try_out(self.model, self.user, trial)
        return _TRIED


class Start(ModelAction):
    def act(self, **ids: Any) -> str:
        managing.start(self.model, self.user)
        return _STARTED


class Pause(ModelAction):
    def act(self, **ids: Any) -> str:
        managing.pause(self.model, self.user)
        return "It makes no further calls."


class AskAgain(ModelAction):
    def act(self, **ids: Any) -> str:
        managing.ask_again(self.model, self.user)
        return "It is being asked again."


class Remove(ProjectAction, OfModel):
    tab = "models"

    def act(self, **ids: Any) -> str:
        managing.remove(self.model, self.user)
        return "Removed."


_of_a_model = [
    path("", needs(ModelPage, read=Can.VIEW, write=Can.CONFIGURE), name="model"),
    path("try/", needs(Try, write=Can.CONFIGURE), name="try-model"),
    path("start/", needs(Start, write=Can.CONFIGURE), name="start-model"),
    path("pause/", needs(Pause, write=Can.CONFIGURE), name="pause-model"),
    path("again/", needs(AskAgain, write=Can.CONFIGURE), name="ask-model-again"),
    path("remove/", needs(Remove, write=Can.CONFIGURE), name="remove-model"),
]
urlpatterns = [
    path("models/", needs(Models, read=Can.VIEW), name="models"),
    path("models/add/", needs(NewModel, read=Can.CONFIGURE, write=Can.CONFIGURE), name="add-model"),
    path("models/<int:model_id>/", include(_of_a_model)),
]
