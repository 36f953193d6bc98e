"""Adding, changing and removing a project's fields, also while it runs."""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from assignment.kinds.kind import Stored
from crowdplatform.accounts.models import User
from crowdplatform.projects import feed, history
from crowdplatform.projects.arms import books
from crowdplatform.projects.fields import field_specs
from crowdplatform.projects.lifecycle import checks, ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Field, Hit, Project, Question
from crowdplatform.projects.money import answer_counts, counters
from crowdplatform.projects.questions import content, decisions
from taxonomy import examples
from taxonomy.models import Example, Taxonomy

MOST_FIELDS = 20
#: The settings that say which questions need a value for the field.
_WHEN_NEEDED = {"required", "shown_if"}


def create_all(project: Project, specs: Sequence[Mapping[str, Any]]) -> None:
    """Create the fields of a new project. A refusal is filed under a name like `fields.0.key`."""
    if not 1 <= len(specs) <= MOST_FIELDS:
        raise ValidationError({"fields": f"Give from 1 to {MOST_FIELDS} fields."})
    made: dict[str, Field] = {}
    for number, spec in enumerate(specs):
        try:
            field = field_specs.build(project, _titled(spec), made)
        except ValidationError as error:
            named = error.message_dict if hasattr(error, "error_dict") else {"labels": error}
            filed = {f"fields.{number}.{name}": reasons for name, reasons in named.items()}
            raise ValidationError(filed) from None
        field.save()
        made[field.key] = field


def add(project: Project, actor: User, spec: Mapping[str, Any]) -> Field:
    """Add a field. Earlier answers stay as they are, with no value for it.

    Their questions count as unsure again, so the policy spends what budget is left on them, with
    workers who have not answered them. If it is always required, the earlier answers no longer
    count for r_min and r_max.
    """
    with locked(project.pk) as project:
        if len(project.fields) >= MOST_FIELDS:
            raise ValidationError(f"A project has at most {MOST_FIELDS} fields.")
        needed = project.needed_keys
        field = field_specs.build(project, _titled(spec), project.fields)
        field.save()
        history.log(project, actor, f"Added the field “{field}”.")
        refresh(project)
        follow(project, needed)
        ending.reconsider(project)
        counters.save_revised(project)
        return project.fields[field.key]


def change(project: Project, actor: User, key: str, **settings: Any) -> Field:
    with locked(project.pk) as project:
        needed = project.needed_keys
        if changed := apply(project, actor, key, settings):
            refresh(project)
            if _WHEN_NEEDED & set(changed):
                follow(project, needed)
            if {"metric", *_WHEN_NEEDED} & set(changed):
                ending.reconsider(project)
            counters.save_revised(project)
        return project.fields[key]


def apply(project: Project, actor: User, key: str, settings: Mapping[str, Any]) -> list[str]:
    """Save and log the settings that change, and return their names. Then call `refresh`."""
    old = _get(project, key)
    field = Field.objects.get(pk=old.pk)
    field.labels = old.labels if old.taxonomy_id else None  # type: ignore[assignment]
    earlier = {k: other for k, other in project.fields.items() if other.position < old.position}
    field_specs.apply(field, settings, earlier)
    field.title = field.title or old.title
    before, after = (field_specs.spec_of(project, each) for each in (old, field))
    before, after = ({"side": ""} | spec for spec in (before, after))
    changed = [name for name in after if after[name] != before[name]]
    fixed = {name for name, option in field.type.options.items() if option.is_fixed} & set(changed)
    if fixed and is_in_use(project, old):
        raise ValidationError({fixed.pop(): "It cannot change once the field has values."})
    if fixed and field.type.reads_question and Hit.objects.filter(project=project).unsent():
        raise ValidationError({fixed.pop(): "It cannot change while HITs may still be sent."})
    for name in changed:
        what = name if len(project.fields) == 1 else f"{name} of “{old}”"
        history.log(project, actor, history.change_in_words(what, before[name], after[name]))
    if _WHEN_NEEDED & set(changed):
        field.asked_since = timezone.now()
    field.save()
    return changed


def move(project: Project, actor: User, key: str, places: int) -> Project:
    """Move a field that many places later on the page, or earlier if the number is negative."""
    with locked(project.pk) as project:
        field, before = _get(project, key), list(project.fields)
        order = [other for other in before if other != key]
        order.insert(max(before.index(key) + places, 0), key)
        if order == before:
            return project
        for position, each in enumerate(project.fields[other] for other in order):
            if each.shown_if and each.shown_if["field"] not in order[:position]:
                deciding = project.fields[each.shown_if["field"]]
                raise ValidationError(f"“{each}” depends on “{deciding}”, so it must come later.")
            Field.objects.filter(pk=each.pk).update(position=position)
        history.log(project, actor, f"Made “{field}” field number {order.index(key) + 1}.")
        refresh(project)
        counters.save_revised(project)
        return project


def remove(project: Project, actor: User, key: str) -> None:
    """Remove a field. One that has values is refused, since an answer never changes."""
    with locked(project.pk) as project:
        field = _get(project, key)
        if len(project.fields) == 1:
            raise ValidationError("A project needs at least one field.")
        if is_in_use(project, field):
            raise ValidationError(f"“{field}” has values or decides what is asked, so it stays.")
        taxonomy_id, needed = field.taxonomy_id, project.needed_keys
        Field.objects.filter(pk=field.pk).delete()
        delete_labels([taxonomy_id] if taxonomy_id else [])
        history.log(project, actor, f"Removed the field “{field}”.")
        refresh(project)
        follow(project, needed)
        ending.finish_if_done(project)
        counters.save_revised(project)


def refresh(project: Project) -> None:
    """Note a change to the locked project's fields or labels, and refuse it if it cannot work."""
    project.fields_version = uuid.uuid4()
    project.columns = content.with_secrets_hidden(project)
    checks.check_settings(project)


def follow(
    project: Project,
    needed_before: list[str] | None = None,
    among: QuerySet[Question] | None = None,
) -> None:
    """Bring the decisions and the feed in line with changed fields or labels, after `refresh`.

    A change that can alter `Project.needed_keys` gives what they were. The feed is followed for
    every question, unless it is only to be `among` some.
    """
    shortfall = books.shortfall(project)
    if needed_before is not None and set(needed_before) != set(project.needed_keys):
        _recount_answers(project, set(needed_before))
    decisions.realign(project)
    feed.follow_fields(project, Question.objects.visible(project) if among is None else among)
    counters.recount(project)
    if books.shortfall(project) > shortfall:
        ending.reconsider(project)


def _recount_answers(project: Project, needed_before: set[str]) -> None:
    answers, needed = Answer.objects.of(project), set(project.needed_keys)
    answered = Question.objects.filter(project=project, answer_count__gt=0)
    answer_counts.recount(project, answered.values("pk"))
    in_progress = Hit.objects.filter(project=project, worker__isnull=False).unsent()
    if needed - needed_before and (answers.partial(project).exists() or in_progress.exists()):
        history.log(project, None, answer_counts.NOW_INCOMPLETE)
    if (freed := needed_before - needed) and answers.exclude(values__has_keys=[*freed]).exists():
        history.log(project, None, answer_counts.NOW_COMPLETE)


def delete_labels(taxonomy_ids: Sequence[int]) -> None:
    examples.discard(Example.objects.filter(label__taxonomy__in=taxonomy_ids))
    Taxonomy.objects.filter(pk__in=taxonomy_ids).delete()


def values_in_use(project: Project, field: Field) -> Iterator[Stored]:
    """Yield the field's values in conditions, gold, overrules, blind labels, answers and the
    feed.
    """
    for other in project.fields.values():
        if other.shown_if and other.shown_if["field"] == field.key:
            yield other.shown_if["value"]
    sources: list[tuple[QuerySet, str]] = [
        (Question.objects.filter(project=project, known__isnull=False), "known"),
        (project.audit_labels.filter(values__isnull=False), "values"),
        (project.guarantee_labels.all(), "values"),
        (Answer.objects.filter(project=project), "values"),
        (project.earlier_answers.all(), "values"),
    ]
    for rows, column in sources:
        for text in rows.values_list(Cast(column, TextField()), flat=True).distinct():
            if field.key in (stored := json.loads(text)):
                yield stored[field.key]
    for frozen in project.settlements.values_list("results", flat=True).iterator():
        if field.key in frozen:
            yield frozen[field.key]["value"]


def is_in_use(project: Project, field: Field) -> bool:
    return any(True for _ in values_in_use(project, field))


def _get(project: Project, key: str) -> Field:
    if key not in project.fields:
        raise Field.DoesNotExist
    return project.fields[key]


def _titled(spec: Mapping[str, Any]) -> dict[str, Any]:
    """Return the spec with a title, which is made from the key if none is given.

    The key `label` gets no title, so that pages can translate the word.
    """
    key = str(spec.get("key", ""))
    title = "" if key == "label" else key.replace("_", " ").capitalize()
    return {**spec, "title": spec.get("title") or title}
