"""Imported answers that lack a required field do not use up r_min and r_max."""

from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects import migrations
from crowdplatform.projects.fields import field_edits
from crowdplatform.projects.models import Arm, Project, Question
from crowdplatform.results.refit import refitting
from crowdplatform.results.refit.evidence import Evidence
from tests import factories
from tests.api.client import Api, file

SIZE = {"key": "size", "kind": "rating"}
ARMS = pytest.mark.parametrize("compare", [[], ["auto", "uniform"]])


def make(owner, *others, **settings):
    specs = [{"key": "label", "labels": ["cat", "dog"]}, *others]
    return factories.project(owner, questions=2, specs=specs, r_max=1, **settings)


def bring(project, column, value):
    table = file("a.csv", f"question,worker,{column}\nq0,past,{value}\nq1,past,{value}\n")
    job = Api.of(project.owner, project).import_files(table, kind="answers")
    assert job["state"] == "done", job
    return job


def standing(project):
    project = Project.objects.get(pk=project.pk)
    assert verifying.faults(project) == []
    counted = list(Question.objects.order_by("number").values_list("counted_answers", flat=True))
    assert Evidence.of_project(project).count.tolist() == counted
    return project.state, project.shortfall, counted


@ARMS
def test_a_project_does_not_finish_with_its_second_field_blank(requester, compare):
    project = make(requester, dict(SIZE), compare=compare)
    bring(project, "label", "cat")
    assert standing(project) == ("running", 2, [0, 0])
    refitting.refit(project.pk)
    factories.work(factories.worker(project, "w"), {"label": "cat", "size": 4})
    assert standing(project) == ("finished", 0, [1, 1])
    rows = Api.of(requester, project).rows("results/")
    assert [(row["answers"], round(row["values"]["size"])) for row in rows] == [(2, 4)] * 2


def test_an_answer_counts_once_a_later_import_completes_it_until_that_is_undone(requester):
    project = make(requester, dict(SIZE))
    bring(project, "label", "cat")
    job = bring(project, "label,size", "cat,3")
    assert standing(project) == ("finished", 0, [1, 1])
    Api.of(requester, project).post(f"imports/{job['id']}/undo/")
    assert standing(project) == ("running", 2, [0, 0])


@ARMS
def test_the_counts_follow_the_fields(requester, compare):
    project = make(requester, compare=compare)
    bring(project, "label", "cat")
    done, waiting = ("finished", 0, [1, 1]), ("running", 2, [0, 0])
    assert standing(project) == done
    field_edits.add(project, requester, dict(SIZE))
    assert standing(project) == waiting
    for required, outcome in [(False, done), (True, waiting)]:
        field_edits.change(project, requester, "size", required=required)
        assert standing(project) == outcome
    field_edits.remove(project, requester, "size")
    assert standing(project) == done


@ARMS
def test_the_counts_of_an_earlier_release_are_mended(requester, compare):
    project = make(requester, dict(SIZE), compare=compare)
    bring(project, "label", "cat")
    Question.objects.update(counted_answers=1)
    Project.objects.update(shortfall=0)
    Arm.objects.update(shortfall=0, with_room=0)
    [path] = Path(migrations.__file__).parent.glob("*_complete_answers.py")
    migration = import_module(f"{migrations.__name__}.{path.stem}")
    migration.recount(apps, SimpleNamespace(connection=connection))
    assert standing(project) == ("running", 2, [0, 0])
