"""Creating a project, changing its settings, starting and pausing it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from crowdplatform import background
from crowdplatform.accounts.models import User
from crowdplatform.projects import history, notices
from crowdplatform.projects.fields import field_edits, field_specs
from crowdplatform.projects.lifecycle import checks, ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project
from crowdplatform.projects.models.fields import PLAIN_KEY
from crowdplatform.projects.models.money import format_money
from crowdplatform.projects.money import counters
from crowdplatform.projects.people import consent, sharing
from crowdplatform.projects.questions import content
from taxonomy.building import NewLabel

SETTINGS = (
    "name",
    "instructions",
    "metric",
    "target_label",
    "f_alpha",
    "sigma",
    "beta",
    "policy",
    "method",
    "round_alpha",
    "budget",
    "price",
    "r_min",
    "r_max",
    "target_quality",
    "stop_when_no_gain",
    "hit_size",
    "hit_seconds",
    "ask_confidence",
    "show_earnings",
    "gold_rate",
    "decline_workers",
    "worker_cap",
    "quiz_size",
    "quiz_pass_mark",
    "learn",
    "encoder",
    "settle_at",
    "show_suggestions",
    "consent",
    "keep_withdrawn_answers",
    "show_standing",
)
#: The project's own. The others are its main field's.
OWN_SETTINGS = tuple(name for name in SETTINGS if name not in field_specs.METRIC_SETTINGS)
_MONEY = {"budget", "price", "r_min"}
_REOPENING = _MONEY | {"r_max", "target_quality", "stop_when_no_gain", "metric", "settle_at"}


@transaction.atomic
def create(
    owner: User,
    labels: Sequence[NewLabel] = (),
    *,
    specs: Sequence[Mapping[str, Any]] | None = None,
    **settings: Any,
) -> Project:
    """From `labels`, or from the `specs` of its fields. `target_label` is a name or a path."""
    project = Project(owner=owner)
    if settings.get("learn"):
        project.r_min = 0  # Unless told otherwise: content can decide a question with no answer.
    of_field = _apply(project, settings)
    project.save()
    consent.keep_version(project)
    if specs is None:
        field_specs.build(project, {"key": PLAIN_KEY, "labels": labels} | of_field, {}).save()
    else:
        field_edits.create_all(project, specs)
        field_edits.apply(project, owner, project.main_field.key, of_field)
    field_edits.refresh(project)
    project.save()
    history.log(project, owner, f"Created, with a budget of {format_money(project.budget)}.")
    return project


def settings_of(project: Project) -> dict[str, Any]:
    """Every one of `SETTINGS`, as `update` takes it."""
    field = project.main_field
    target = field.target_label_id and field.labels.shown(field.target_label_id)
    return {
        name: getattr(project if name in OWN_SETTINGS else field, name)
        if name != "target_label"
        else target
        for name in SETTINGS
    }


def update(project: Project, actor: User, **settings: Any) -> Project:
    """Change some settings. They govern new work at once."""
    with locked(project.pk) as project:
        before = {name: getattr(project, name) for name in OWN_SETTINGS}
        was_low = notices.is_budget_low(project)
        of_field = _apply(project, settings)
        changed = [name for name in OWN_SETTINGS if getattr(project, name) != before[name]]
        for name in changed:
            message = history.change_in_words(name, before[name], getattr(project, name))
            history.log(project, actor, message)
        if of_field and (
            of_changed := field_edits.apply(project, actor, project.main_field.key, of_field)
        ):
            changed += of_changed
            field_edits.refresh(project)
        checks.check_settings(project)
        if not changed:
            return project
        if {"consent", "keep_withdrawn_answers"}.intersection(changed):
            consent.keep_version(project)
        if "r_min" in changed:
            counters.recount(project)
        if _MONEY.intersection(changed):
            checks.check_budget(project)
            notices.post_if_budget_fell(project, was_low)
        if _REOPENING.intersection(changed):
            ending.reconsider(project)
        counters.save_revised(project)
    return project


def _apply(project: Project, settings: dict[str, Any]) -> dict[str, Any]:
    """Set and check the project's own settings, and return those of its main field."""
    for name, value in settings.items():
        if name not in SETTINGS:
            raise TypeError(f"{name} is not a setting of a project")
        if name == "encoder" and value != project.encoder:
            checks.check_encoder(value)
        if name in OWN_SETTINGS:
            setattr(project, name, consent.tidied(value) if name == "consent" else value)
    checks.check_own_settings(project)
    return {name: value for name, value in settings.items() if name not in OWN_SETTINGS}


def start(project: Project, actor: User) -> Project:
    with locked(project.pk) as project:
        if project.state in (Project.State.DRAFT, Project.State.PAUSED):
            checks.check_ready(project)
            project.state = Project.State.RUNNING
            history.log(project, actor, "Started.")
            ending.finish_if_done(project)
            counters.save_revised(project)
    return project


def problems(project: Project) -> list[str]:
    """Why the project could not be started now."""
    try:
        checks.check_ready(project)
    except ValidationError as error:
        return error.messages
    return []


def pause(project: Project, actor: User) -> Project:
    """Hand out no more HITs. Those in progress can still be submitted."""
    with locked(project.pk) as project:
        if project.state == Project.State.RUNNING:
            project.state = Project.State.PAUSED
            project.save(update_fields=["state"])
            history.log(project, actor, "Paused.")
    return project


def share(project: Project, actor: User, users: Iterable[User]) -> None:
    """Make these requesters, and no others, the project's managers."""
    sharing.replace(project, actor, {sharing.Colleague.MANAGER: users})


def set_columns(project: Project, actor: User, columns: Sequence[dict[str, Any]]) -> Project:
    """Change `hidden`, `kind` or `beside` of the named columns."""
    with locked(project.pk) as project:
        known = {column["name"] for column in project.columns}
        for column in columns:
            if column["name"] not in known:
                raise ValidationError(f"There is no column “{column['name']}”.")
        project.columns = content.merge_columns(project.columns, columns)
        checks.check_columns(project)
        shown = [column["name"] for column in project.columns if not column["hidden"]]
        if not shown:
            raise ValidationError("Show workers at least one column.")
        project.save(update_fields=["columns"])
        background.wake()
        history.log(project, actor, f"Set the shown columns to {', '.join(shown)}.")
    return project
