"""Release 1.0.0 stored no design, so the migration works it out from the sample and the log."""

from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from crowdplatform.projects import history, migrations
from crowdplatform.projects.models import AuditLabel
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.review import auditing
from tests import factories
from tests.console.scenes import question

[FILE] = Path(migrations.__file__).parent.glob("*_audit_design.py")


@pytest.mark.parametrize(
    ("steps", "strata"),
    [
        ([[2, 4]], [-1, 0, 0, 0, 0, 0]),
        ([[2], [4]], [-1, 0, 0, 0, 0, 0]),
        ([[3, 1], "Added 2 questions."], [-1, 0, 0, 0, -1, -1]),
        ([[1], [3], "Imported 2 questions from “b.csv”.", [4]], [-1, 0, 0, 0, 1, 1]),
        ([[0, 2], "Added the label “maybe”."], [0, 0, 0, 0, 0, 0]),
        ([], [-1] * 6),
    ],
)
def test_an_old_sample_stands_for_the_questions_that_it_was_drawn_from(requester, steps, strata):
    project = factories.project(requester, questions=6)
    decisions.overrule(
        project, requester, question(project, "q0"), {"label": project.labels.ids[0]}
    )
    for step in steps:
        if isinstance(step, str):
            history.log(project, requester, step)
            continue
        for number in step:
            AuditLabel.objects.create(project=project, question=question(project, f"q{number}"))
        history.log(project, requester, f"Drew {len(step)} questions to audit.")
    migration = import_module(f"{migrations.__name__}.{FILE.stem}")
    migration.describe_samples(apps, SimpleNamespace(connection=connection))
    assert auditing.strata(project).tolist() == strata
