"""What a half-filled form would give: the worker's page, and what the budget buys."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from assignment.errors import InputError
from assignment.matching import Records, propose
from crowdplatform.accounts.models import User
from crowdplatform.console.new_project.form import NewProjectForm
from crowdplatform.console.project_form.budget import what_it_buys
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.readers.tables.table import Row
from crowdplatform.projects.lifecycle import shorthand
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.questions import content
from crowdplatform.projects.records import columns as record_columns
from crowdplatform.transactions import queued
from crowdplatform.work.page import layout
from crowdplatform.work.page.catalogue import SHORTCUTS
from crowdplatform.work.page.forms import Entered
from crowdplatform.work.page.questionnaire import Questionnaire
from taxonomy.building import NewLabel

_STAND_INS = [NewLabel("Your first label"), NewLabel("Your second label")]
_NO_DATA = "Each of your questions will be shown here."
#: How many labels of a large set or a taxonomy stand in for the search box.
_LABELS_SHOWN = 6
#: Two tables are lined up by so many of their columns, and so many characters of each cell.
_COLUMNS_LINED_UP, _CHARACTERS_LINED_UP = 12, 64


def workers_page(form: NewProjectForm, user: User) -> SafeString:
    """Draw the first question as a worker would see it.

    The project is made for real, and then rolled back, so the page cannot differ from the true one.
    """
    labels = form.new_labels if len(form.new_labels) > 1 else _STAND_INS
    is_searched = len(labels) > len(SHORTCUTS) or any(label.parent >= 0 for label in labels)
    context = {"form": form, "searched": len(labels) if is_searched else 0}
    with queued():
        try:
            context |= _first_question(form, user, _first_few(labels) if is_searched else labels)
        except ValidationError as refusal:
            context["problem"] = " ".join(refusal.messages)
        page = render_to_string("console/new_project/workers_page.html", context)
        transaction.set_rollback(True)
    return page


def _first_few(labels: Sequence[NewLabel]) -> list[NewLabel]:
    names = {label.name.casefold(): label.name for label in labels[: 10 * _LABELS_SHOWN]}
    return [NewLabel(name) for name in list(names.values())[:_LABELS_SHOWN]]


def _first_question(form: NewProjectForm, user: User, labels: Sequence[NewLabel]) -> dict[str, Any]:
    form.check_template()
    match = form.template.match
    project = shorthand.create(user, specs=form.specs(labels), name="-", budget=0, match=match)
    data = _first_pair(form, project) if match else _first_row(form, project)
    controls = Questionnaire.of(project).controls("preview")
    return {
        "project": project,
        "layout": layout.for_preview(project, Question(project=project, data=data)),
        "entered": Entered([control for control in controls if not control.field.shown_if]),
        "is_one_tap": controls[0].is_one_tap,
    }


def _first_row(form: NewProjectForm, project: Project) -> Row:
    """Give the project its columns, and return the first question's cells."""
    if form.survey.listings:
        row = form.survey.listings[0].rows[0]
        # An id that names an uploaded picture is shown as that picture.
        pictures = form.survey.listings[0].holding("picture") if form.survey.media_count else []
        shown = [
            name
            for name, role in form.roles().items()
            if role is Role.SHOWN or (role is Role.ID and name in pictures)
        ]
    else:
        needs = (field.type.columns().items() for field in project.fields.values())
        shown = [name for need in needs for name, is_shown in need if is_shown] or ["text"]
        row = dict.fromkeys(shown, _NO_DATA)
    project.columns = content.merge_columns([], [{"name": name} for name in shown])
    return row


def _first_pair(form: NewProjectForm, project: Project) -> Row:
    """Give the project its columns, and return two records side by side."""
    listings, sides = form.survey.listings, record_columns.sides_of(project)
    for table, side in enumerate(sides):
        roles = form.roles(table) if listings else {"record": Role.SHOWN}
        shown = {name: False for name, role in roles.items() if role is Role.SHOWN}
        project.columns = record_columns.with_new(project, side, shown)
    if not listings:
        return record_columns.of_question({"record": "One record"}, {"record": "Another record"})
    if len(sides) > 1:
        project.columns = record_columns.with_links(project, _partners(form, project))
    return record_columns.of_question(*_most_alike(listings[0].rows[:10], listings[-1].rows))


def _partners(form: NewProjectForm, project: Project) -> list[tuple[str, str]]:
    """Return the (left, right) columns that hold the same thing, going by the first rows."""
    alone = [names for names in record_columns.rows(project) if not all(names)]
    if not all(any(names[table] for names in alone) for table in (0, 1)):
        return []
    rows, is_right = [], []
    for table, side in enumerate(record_columns.SIDES):
        shown = record_columns.shown(project, side)[:_COLUMNS_LINED_UP]
        for row in form.survey.listings[table].rows:
            rows.append({name: row.get(name, "")[:_CHARACTERS_LINED_UP] for name in shown})
            is_right.append(side == record_columns.RIGHT)
    with suppress(InputError):  # The first rows may all be blank.
        return [(left, right) for left, right in propose(Records(rows, is_right)).aligned.tolist()]
    return []


def _most_alike(lefts: list[Row], rights: list[Row]) -> tuple[Row, Row]:
    """Return the two rows that share the most words, as a pair that workers might be given."""

    def shared(pair: tuple[Row, Row]) -> int:
        left, right = (set(" ".join(row.values())[:300].casefold().split()) for row in pair)
        return len(left & right)

    pairs = (pair for pair in product(lefts, rights) if pair[0] is not pair[1])
    return max(pairs, key=shared, default=(lefts[0], rights[0]))


def quote(form: NewProjectForm) -> str:
    """Say what the budget buys for this data, or nothing while a figure is half typed."""
    names = ("budget", "price", "paid", "r_min", "r_max", "learn", "settle_at", "compare")
    if not form.cleaned_data.keys() >= set(names):
        return ""
    project = Project(**{name: value for name, value in form.settings().items() if name in names})
    if project.price <= 0 or project.budget < 0:
        return ""
    if form.template.match:
        answers = int(project.budget // project.price)
        return (
            f"People are asked about {answers:,} pairs at most, those that are most in doubt. "
            "The project stops sooner if further answers no longer help."
        )
    project.question_count = sum(listing.size for listing in form.survey.listings)
    project.shortfall = project.question_count * project.r_min
    return what_it_buys(project)
