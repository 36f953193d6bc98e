"""What requesters do with a language model: add it, try it, start, pause and limit it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError

from crowdplatform import background
from crowdplatform.accounts.models import User
from crowdplatform.llm import marking, queue
from crowdplatform.llm.asking import prompts
from crowdplatform.llm.endpoints import SIMULATED, Endpoint
from crowdplatform.llm.models import SIMULATED_ENDPOINT, ModelWorker, Outcome
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.steps import Steps

MOST_MODELS = 50
#: How many questions each kind of trial asks at most.
TRIALS = {"sample": 20, "gold": 200}
#: What can change. Anything else would change its answers, and so makes a new worker.
LIMITS = ("token_cap", "cost_cap", "input_price", "output_price", "reply_tokens", "concurrency")
_BY_DEFAULT = ["project", "worker", "retry_at", "done_at_revision", "pace", "unsupported", "held"]


def endpoints(project: Project) -> dict[str, Endpoint]:
    """Return the endpoints that this project may use. Only the demo has the simulated one."""
    has_simulated = project.model_workers.filter(endpoint=SIMULATED).exists()
    return settings.LLM_ENDPOINTS | ({SIMULATED: SIMULATED_ENDPOINT} if has_simulated else {})


def add(project: Project, actor: User, *, endpoint: str = "", **chosen: Any) -> ModelWorker:
    """Add a model, to which nothing is sent until it is tried or started.

    By default it is at the site's first endpoint, and has the project's own prompt.
    """
    if not (offered := endpoints(project)):
        raise ValidationError(
            "This site has no endpoint for language models. Ask its operator to set "
            "CROWDPLATFORM_LLM_URL."
        )
    if not (destination := offered.get(endpoint or next(iter(offered)))):
        raise ValidationError({"endpoint": f"Choose from {', '.join(offered)}."})
    return add_at(destination, project, actor, **chosen)


def add_at(
    endpoint: Endpoint, project: Project, actor: User, prompt: str | None = None, **chosen: Any
) -> ModelWorker:
    prompt = prompts.default(project) if prompt is None else prompt.replace("\r\n", "\n").strip()
    model = ModelWorker(project=project, endpoint=endpoint.name, prompt=prompt, **chosen)
    _check(model)
    if endpoint.models and model.model not in endpoint.models:
        raise ValidationError({"model": f"Choose from {', '.join(endpoint.models)}."})
    if not any(field.type.is_inferred for field in prompts.asked_fields(project)) and (
        project.inferred_fields
    ):
        raise ValidationError("A model cannot draw boxes, and this project asks for nothing else.")
    with locked(project.pk) as project:
        if project.model_workers.count() >= MOST_MODELS:
            raise ValidationError(f"A project has at most {MOST_MODELS} models.")
        for named in (project.model_workers, project.workers):
            if named.filter(name=model.name).exists():
                taken = f"This project already has a worker “{model}”. Give the model another name."
                raise ValidationError({"name": taken})
        model.save()
        history.log(project, actor, f"Added the model “{model}”: {model.model} at {endpoint}.")
    return model


def free_name(project: Project, wanted: str) -> str:
    """Return this name, or the first of "NAME 2", "NAME 3" and so on that no worker has."""
    wanted = wanted[:170]
    taken = {
        name
        for rows in (project.model_workers, project.workers)
        for name in rows.filter(name__startswith=wanted).values_list("name", flat=True)
    }
    names = chain([wanted], (f"{wanted} {number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def try_out(model: ModelWorker, actor: User, on: str = "sample") -> ModelWorker:
    """Ask the model about a few questions, without counting its replies as answers.

    Every model of a project gets the same ones, so that their replies can be compared.
    """
    project = Project.objects.get(pk=model.project_id)
    if not (ids := _trial_questions(project, on)):
        raise ValidationError(
            "There is no gold or other checked label to try it on yet."
            if on == "gold"
            else "Add some questions first."
        )
    with _changing(model) as (project, model):
        present = set(Question.objects.of(project).filter(pk__in=ids).values_list("pk", flat=True))
        if added := queue.add(model, [pk for pk in ids if pk in present], is_trial=True):
            questions = f"{added} question{'s' * (added > 1)}"
            history.log(project, actor, f"Tried the model “{model}” on {questions}.")
        _go_on(model)
    return model


def start(model: ModelWorker, actor: User) -> ModelWorker:
    """Have the model answer the project's questions, those that are added later included."""
    with _changing(model) as (project, model):
        if model.state != ModelWorker.State.RUNNING:
            history.log(project, actor, f"Started the model “{model}”.")
        if model.worker_id is None:
            queue.enlist(project, model)
        model.state = ModelWorker.State.RUNNING
        _go_on(model)
    return model


def pause(model: ModelWorker, actor: User) -> ModelWorker:
    """Make no further calls, and call off any trial. What is under way is still paid for."""
    with _changing(model) as (project, model):
        if model.state == ModelWorker.State.RUNNING:
            model.state = ModelWorker.State.PAUSED
            history.log(project, actor, f"Paused the model “{model}”.")
        model.replies.waiting().filter(is_trial=True).delete()
    return model


def change_limits(model: ModelWorker, actor: User, **limits: Any) -> ModelWorker:
    """Change some of the `LIMITS`. A model that had reached its cap goes on if it now can."""
    with _changing(model) as (project, model):
        before = {name: getattr(model, name) for name in LIMITS}
        vars(model).update({name: limits[name] for name in LIMITS if name in limits})
        _check(model)
        for name, old in before.items():
            if (new := getattr(model, name)) != old:
                history.log(
                    project, actor, history.change_in_words(f"{name} of “{model}”", old, new)
                )
        if model.stopped == ModelWorker.Stop.CAP:
            _go_on(model)
    return model


def ask_again(model: ModelWorker, actor: User) -> ModelWorker:
    """Queue the questions that got no answer once more."""
    ids = list(model.replies.failed().values_list("pk", flat=True))

    def write(project: Project, step: Any) -> None:
        model.replies.filter(pk__in=step).failed().update(outcome=Outcome.WAITING, calls=[])

    Steps(model.project_id).write(ids, write)
    with _changing(model) as (project, model):
        if ids:
            history.log(project, actor, f"Asked the model “{model}” again where it had failed.")
        _go_on(model)
    return model


def remove(model: ModelWorker, actor: User) -> None:
    """Delete a model that was only tried, with its replies."""
    with locked(model.project_id) as project:
        model = project.model_workers.get(pk=model.pk)
        if model.state != ModelWorker.State.DRAFT:
            raise ValidationError(
                "It has been started, so it stays on record. You can pause it, and leave its "
                "answers out of the results as you can any worker's."
            )
        history.log(project, actor, f"Removed the model “{model}”, after {model.tokens:,} tokens.")
        model.delete()


@contextmanager
def _changing(model: ModelWorker) -> Iterator[tuple[Project, ModelWorker]]:
    with locked(model.project_id) as project:
        current = project.model_workers.get(pk=model.pk)
        yield project, current
        current.save()
        background.wake()


def _go_on(model: ModelWorker) -> None:
    if model.stopped:
        model.stopped = model.problem = ""
    model.done_at_revision = None


def _check(model: ModelWorker) -> None:
    model.clean_fields(exclude=_BY_DEFAULT)
    if len(model.prompt) > (most := ModelWorker._meta.get_field("prompt").max_length or 0):
        raise ValidationError({"prompt": f"A prompt has at most {most:,} characters."})
    prices = {"input_price": model.input_price, "output_price": model.output_price}
    missing = [name for name, price in prices.items() if price is None]
    if missing and model.cost_cap is not None:
        raise ValidationError({missing[0]: "A cap on cost needs both prices."})
    if len(missing) == 1:
        raise ValidationError({missing[0]: "Give both prices, or neither."})


def _trial_questions(project: Project, on: str) -> list[int]:
    """Return questions' ids in an order that is random, and the same each time."""
    questions = Question.objects.of(project).exclude(role=Question.Role.WITHDRAWN)
    if on == "gold":
        checked = marking.checked_labels(project)
        numbers = sorted(checked, key=_lot)[: 2 * TRIALS[on]]
    else:
        spread = range(0, project.question_count, max(project.question_count // 900, 1))
        numbers = sorted(spread, key=_lot)[: marking.IN_A_QUERY]
    ids = dict(questions.filter(number__in=numbers).values_list("number", "pk"))
    return [ids[number] for number in numbers if number in ids][: TRIALS[on]]


def _lot(number: int) -> bytes:
    return hashlib.blake2b(str(number).encode(), digest_size=8).digest()
