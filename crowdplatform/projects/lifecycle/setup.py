"""Creating a project, changing its settings, starting and pausing it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from crowdplatform import background
from crowdplatform.accounts.models import User
from crowdplatform.projects import history, notices
from crowdplatform.projects.arms import lineup
from crowdplatform.projects.fields import field_edits
from crowdplatform.projects.lifecycle import checks, ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project
from crowdplatform.projects.money import counters, pay
from crowdplatform.projects.people import consent
from crowdplatform.projects.questions import content
from crowdplatform.projects.records import columns as record_columns
from crowdplatform.projects.records import one_match, pairing

SETTINGS = (
    "name",
    "instructions",
    "policy",
    "compare",
    "round_alpha",
    "paid",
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
#: The settings that only a matching project has. `match` is fixed when the project is made.
MATCH_SETTINGS = ("match", "one_each")
_ALL_SETTINGS = (*SETTINGS, *MATCH_SETTINGS, "asks_of_pairs")
_MONEY = {"budget", "price", "r_min"}
_STOPPING = {"r_max", "target_quality", "stop_when_no_gain", "settle_at"}
_REOPENING = _MONEY | _STOPPING | {"metric", "compare"}


@transaction.atomic
def create(owner: User, specs: Sequence[Mapping[str, Any]], **settings: Any) -> Project:
    """Make a draft with the fields that `specs` describe.

    Unless `settings` say otherwise, it learns from its questions' content where that can help, and
    then needs no answer to a question that content decides.
    """
    project = Project(owner=owner)
    _apply(project, settings)
    project.save()
    consent.keep_version(project)
    lineup.follow_settings(project)
    field_edits.create_all(project, specs)
    if "learn" not in settings:
        project.learn = _content_can_help(project)
    if (project.learn or project.match) and "r_min" not in settings:
        project.r_min = 0
    if project.match and "stop_when_no_gain" not in settings:
        project.stop_when_no_gain = True
    field_edits.refresh(project)
    project.save()
    history.log(project, owner, f"Created, with a budget of {project.spending(project.budget)}.")
    return project


def _content_can_help(project: Project) -> bool:
    """Whether learning from content could help.

    It cannot decide a comparison or free text, and matching has a model of its own.
    """
    fields = project.inferred_fields
    return bool(fields) and not project.match and not any(field.type.sides() for field in fields)


def settings_of(project: Project) -> dict[str, Any]:
    return {name: getattr(project, name) for name in _ALL_SETTINGS}


def update(
    project: Project,
    actor: User,
    fields: Mapping[str, Mapping[str, Any]] | None = None,
    **settings: Any,
) -> Project:
    """Change some settings. They govern new work at once.

    `fields` has changes by field key that must be checked together with these, as a policy must be
    with the metric that it serves.
    """
    with locked(project.pk) as project:
        before = settings_of(project)
        was_low = notices.is_budget_low(project)
        _apply(project, settings)
        changed = [name for name in before if getattr(project, name) != before[name]]
        for name in changed:
            old, new = before[name], getattr(project, name)
            if name == "budget":
                old, new = project.spending(old), project.spending(new)
            history.log(project, actor, history.change_in_words(name, old, new))
        if "compare" in changed:
            lineup.follow_settings(project)
        of_fields = [
            name
            for key, changes in (fields or {}).items()
            for name in field_edits.apply(project, actor, key, changes)
        ]
        if of_fields:
            changed += of_fields
            field_edits.refresh(project)
        checks.check_settings(project)
        if not changed:
            return project
        if {"consent", "keep_withdrawn_answers"}.intersection(changed):
            consent.keep_version(project)
        if "one_each" in changed and project.record_count:
            one_match.check_stored(project)
            pairing.request(project)
        if "r_min" in changed:
            counters.recount(project)
        if _MONEY.intersection(changed):
            checks.check_budget(project)
            notices.post_if_budget_fell(project, was_low)
        if _REOPENING.intersection(changed):
            ending.reconsider(project)
        counters.save_revised(project)
    return project


def _apply(project: Project, settings: dict[str, Any]) -> None:
    was_paid = project.paid
    for name, value in settings.items():
        if name not in _ALL_SETTINGS:
            raise TypeError(f"{name} is not a setting of a project")
        if name == "match" and project.pk and value != project.match:
            raise ValidationError({"match": "It is chosen when a project is made, and stays."})
        if name == "encoder" and value != project.encoder:
            checks.check_encoder(value)
        setattr(project, name, consent.tidied(value) if name == "consent" else value)
    pay.follow_settings(project, settings, was_paid)
    checks.check_own_settings(project)


def start(project: Project, actor: User) -> Project:
    if project.match:
        pairing.catch_up(_with_pairs_requested(project))
    with locked(project.pk) as project:
        if project.state in (Project.State.DRAFT, Project.State.PAUSED):
            checks.check_ready(project)
            project.state = Project.State.RUNNING
            history.log(project, actor, "Started.")
            ending.finish_if_done(project)
            counters.save_revised(project)
    return project


def _with_pairs_requested(project: Project) -> Project:
    """Have a project with no pairs try again, so that its requester hears of any fault."""
    with locked(project.pk) as project:
        if project.record_count and not (project.question_count or project.pairing_due_at):
            pairing.request(project)
            project.save(update_fields=["pairing_due_at"])
    return project


def problems(project: Project) -> list[str]:
    """Return the reasons why the project could not be started now."""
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


def set_columns(project: Project, actor: User, columns: Sequence[dict[str, Any]]) -> Project:
    """Change `hidden`, `kind` or `beside` of the named columns."""
    with locked(project.pk) as project:
        known = {column["name"] for column in project.columns}
        for column in columns:
            if column["name"] not in known:
                raise ValidationError(f"There is no column “{column['name']}”.")
        compared = record_columns.rows(project) if project.match else None
        changes = record_columns.mirrored(project, columns)
        project.columns = content.merge_columns(project.columns, changes)
        checks.check_columns(project)
        if project.match and record_columns.rows(project) != compared:
            pairing.request(project)
        shown = [column["name"] for column in project.columns if not column["hidden"]]
        if not shown:
            raise ValidationError("Show workers at least one column.")
        project.save(update_fields=["columns", "pairing_due_at"])
        background.wake()
        history.log(project, actor, f"Set the shown columns to {', '.join(shown)}.")
    return project
