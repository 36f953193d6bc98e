"""A project with a verdict, a tone, and a reason that is asked only of what is removed."""

from crowdplatform.ops.integrity import field_checks, invariants, recounts
from crowdplatform.projects.fields import values
from crowdplatform.projects.models import Question
from crowdplatform.projects.questions import decisions
from crowdplatform.results.reading import Results
from tests import factories

KEEP = {"verdict": "keep", "tone": "calm"}
REMOVE = {"verdict": "remove", "tone": "angry", "reason": "spam"}


def moderation(owner, questions=4, **settings):
    if_removed = {"field": "verdict", "value": "remove"}
    specs = [
        {"key": "verdict", "labels": ["keep", "remove"]},
        {"key": "tone", "labels": ["calm", "angry", "sad"]},
        {"key": "reason", "labels": ["spam", "abuse"], "shown_if": if_removed},
    ]
    defaults = {"r_min": 2, "r_max": 2, "gold_rate": 0, "decline_workers": False}
    return factories.project(owner, specs=specs, questions=questions, **defaults | settings)


def question(project, number=0):
    return Question.objects.get(project=project, number=number)


def gold(project, number=0, **given):
    pk = question(project, number).pk
    decisions.set_gold(project, project.owner, {pk: factories.value(project, given)})
    project.refresh_from_db()


def overrule(project, number=0, **given):
    stored = factories.value(project, given)
    decisions.overrule(project, project.owner, question(project, number), stored)
    project.refresh_from_db()


def public(project, stored):
    return {key: value for key, value in values.public(project, stored).items() if value}


def known(project, number=0):
    return public(project, question(project, number).known)


def results(project, number=0):
    project.refresh_from_db()
    rows = [question(project, number)]
    found = {f.key: Results(project, f).of(rows).public(0) for f in project.inferred_fields}
    return {key: value for key, value in found.items() if value}


def faults(project):
    project.refresh_from_db()
    checks = [*invariants.CHECKS, *recounts.CHECKS, *field_checks.CHECKS]
    return [fault for check in checks for fault in check(project)]
