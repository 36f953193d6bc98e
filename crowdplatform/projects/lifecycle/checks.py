"""Settings that cannot work are refused, each with its reason."""

import math

from django.conf import settings
from django.core.exceptions import ValidationError
from django.dispatch import Signal
from django.utils import timezone

from assignment import POLICIES, InputError
from assignment.boards.form_board import check_form
from crowdplatform.projects.arms import books, lineup
from crowdplatform.projects.fields import against_question
from crowdplatform.projects.models import Project
from crowdplatform.projects.models.money import format_money
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.projects.questions import content
from crowdplatform.projects.records import columns as record_columns
from crowdplatform.projects.review import lessons

_SHARES = ("round_alpha", "gold_rate", "quiz_pass_mark", "target_quality", "settle_at")

#: Sent with a `project` that is about to start. A layer above refuses by raising `ValidationError`.
starting = Signal()


def check_own_settings(project: Project) -> None:
    project.clean_fields(exclude=["columns", "ending"])
    errors = lineup.objections(project)
    if project.policy not in POLICIES:
        choices = ", ".join(POLICIES)
        errors["policy"] = f"There is no policy “{project.policy}”. Choose from {choices}."
    for name in _SHARES:
        if math.isnan(getattr(project, name) or 0):  # It slips past every range check.
            errors[name] = "Enter a number."
    if project.r_max is not None and project.r_max < project.r_min:
        errors["r_max"] = f"r_max cannot be below r_min, which is {project.r_min}."
    if project.one_each and not project.match:
        errors["one_each"] = "Only a project that matches records has this setting."
    if project.match and project.learn:
        errors["learn"] = "Leave it off: matching always learns from how alike the records are."
    if errors:
        raise ValidationError(errors)


def check_settings(project: Project) -> None:
    """Refuse settings that do not go with the project's fields and questions."""
    if project.match:
        _check_matching_field(project)
    tasks = [field.task for field in project.inferred_fields]
    try:
        for policy in project.compare or [project.policy]:
            check_form(tasks, policy, project.question_count)
    except InputError as error:
        raise ValidationError(str(error)) from error
    if len({field.type.sides() for field in project.fields.values()} - {None}) > 1:
        raise ValidationError("All of a project's comparisons must be between the same columns.")
    for field in against_question.fields(project):
        for column in field.type.columns().keys() & set(content.compared(project) or ()):
            raise ValidationError(
                f"“{field}” cannot mark “{column}”, which changes sides in a comparison."
            )
    if project.state != Project.State.DRAFT:  # A draft's columns are checked when it starts.
        check_columns(project)


def _check_matching_field(project: Project) -> None:
    """Refuse all but the one field that matching decides. Its two labels may be renamed."""
    field = project.main_field
    if len(project.inferred_fields) != 1 or field.kind != "choice" or field.shown_if:
        raise ValidationError(
            "A project that matches records asks only whether two are the same. "
            "You can add fields of free text."
        )
    labels = field.labels
    if labels.names.parent != [-1, -1] or labels.ids != sorted(labels.number):
        raise ValidationError(
            "A project that matches records has two labels: first the one for the same thing, "
            "then the one for different things. You can rename them."
        )


def check_columns(project: Project) -> None:
    """Refuse questions that lack a column which a field needs, or show one that it hides."""
    if project.match:
        record_columns.check(project)
    is_hidden = {column["name"]: column["hidden"] for column in project.columns}
    for field in project.fields.values():
        for name, is_shown in field.type.columns().items():
            if name not in is_hidden:
                raise ValidationError(f"“{field}” needs a column “{name}”, and there is none.")
            if is_shown == is_hidden[name]:
                state = "shown to" if is_shown else "hidden from"
                raise ValidationError(f"“{field}” needs the column “{name}” {state} workers.")


def check_encoder(name: str) -> None:
    if name and name not in settings.ENCODERS:
        reason = (
            f"This site has no encoder “{name}”. Choose from {', '.join(settings.ENCODERS)}, or "
            "ask its operator to add the model to CROWDPLATFORM_MODELS."
        )
        raise ValidationError({"encoder": reason})


def check_budget(project: Project) -> None:
    """Refuse a budget that does not cover what is spent and held, and r_min for every question."""
    if project.compare:
        books.check_budget(project)
    ledger = Ledger.read(project, timezone.now())
    committed = project.spent + ledger.held_money
    if project.budget < committed:
        verb = "is" if project.paid or committed == 1 else "are"
        reason = f"{project.spending(committed)} {verb} already spent or held by HITs in progress."
    elif ledger.free_money < ledger.reserved_money:
        missing = int(ledger.reserved_money // project.price)
        each = f" at {format_money(project.price)} each" if project.paid else ""
        reason = (
            f"r_min is {project.r_min}, so the questions still need {missing:,} answers{each}. "
            f"Raise the budget to {project.spending(committed + ledger.reserved_money)}, or "
            f"lower r_min{' or the price' * project.paid}."
        )
        if not project.learn:
            reason += " With learning on and r_min at 0, content labels what the budget cannot."
    else:
        return
    budget = project.spending(project.budget)
    raise ValidationError({"budget": f"A budget of {budget} is too small: {reason}"})


def _check_records(project: Project) -> None:
    """Refuse too few records to match. Their pairs need not be there yet."""
    for side in record_columns.sides_of(project):
        if side and side not in project.records_by_side:
            raise ValidationError(f"Add the {side} table's records before you start.")
    if project.record_total < 2:
        raise ValidationError("Add at least two records before you start.")


def check_ready(project: Project) -> None:
    if project.match:
        _check_records(project)
    elif project.question_count == 0:
        raise ValidationError("Add some questions before you start.")
    if all(column["hidden"] for column in project.columns):
        raise ValidationError("Every column is hidden, so workers would see nothing.")
    check_columns(project)
    if project.quiz_size and project.quiz_size > (gold := lessons.in_use(project).count()):
        raise ValidationError(
            {
                "quiz_size": f"A quiz of {project.quiz_size} needs as many gold questions, "
                f"and there are {gold}."
            }
        )
    if project.budget < project.price:
        raise ValidationError({"budget": "The budget does not buy one answer."})
    check_budget(project)
    starting.send(None, project=project)
