"""Answers that lack a required field do not use up r_min and r_max."""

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
from crowdplatform.results.quality.agreement import Overlap
from crowdplatform.results.refit import refitting
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.work import own_answers
from crowdplatform.work.assigning.reasons import Reason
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


def migrate(name):
    [path] = Path(migrations.__file__).parent.glob(f"*_{name}.py")
    migration = import_module(f"{migrations.__name__}.{path.stem}")
    migration.recount(apps, SimpleNamespace(connection=connection))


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
    migrate("complete_answers")
    assert standing(project) == ("running", 2, [0, 0])


@ARMS
def test_answers_from_before_a_field_was_added_are_mended_too(requester, compare):
    project = make(requester, compare=compare)
    factories.work(factories.worker(project, "early"), {"label": "cat"})
    field_edits.add(project, requester, dict(SIZE))
    Question.objects.update(counted_answers=1)
    Project.objects.update(shortfall=0)
    Arm.objects.update(shortfall=0, with_room=0)
    migrate("answers_before_a_field")
    assert standing(project) == ("running", 2, [0, 0])


@ARMS
def test_a_field_that_is_added_gets_r_min_answers_of_its_own(requester, compare):
    project = make(requester, compare=compare)
    early = factories.worker(project, "early")
    factories.work(early, {"label": "cat"})
    assert standing(project) == ("finished", 0, [1, 1])
    field_edits.add(project, requester, dict(SIZE))
    assert standing(project) == ("running", 2, [0, 0])
    assert factories.next_hit(early) == Reason.NOTHING_LEFT
    factories.work(factories.worker(project, "late"), {"label": "cat", "size": 4})
    assert standing(project) == ("finished", 0, [1, 1])
    field_edits.change(project, requester, "size", required=False)
    assert standing(project) == ("finished", 0, [2, 2])


@ARMS
def test_a_hit_from_before_a_field_is_paid_and_does_not_count_without_it(requester, compare):
    project = make(requester, compare=compare, budget=2 * max(len(compare), 1), price=1)
    hit = factories.next_hit(factories.worker(project, "early"))
    field_edits.add(project, requester, dict(SIZE))
    assert factories.submit(hit, {"label": "cat"}).earned == 2
    assert standing(project)[1:] == (2, [0, 0])


@ARMS
def test_a_correction_that_gives_or_drops_the_new_field_changes_the_count(requester, compare):
    project = make(requester, compare=compare)
    hit = factories.next_hit(factories.worker(project, "early"))
    factories.submit(hit, {"label": "cat"})
    field_edits.add(project, requester, dict(SIZE))
    factories.work(factories.worker(project, "late"), {"label": "cat", "size": 4})
    key, label = hit.keys[hit.questions.index(0)], {"label": factories.label(project, "cat").pk}
    own_answers.correct(hit, key, label | {"size": 3})
    assert standing(project) == ("finished", 0, [2, 1])
    own_answers.correct(hit, key, label)
    assert standing(project) == ("finished", 0, [1, 1])


def test_incomplete_answers_still_count_for_agreement(requester):
    project = factories.project(requester, questions=2, r_min=2)
    for name in ("one", "two"):
        factories.work(factories.worker(project, name), "yes")
    field_edits.add(project, requester, dict(SIZE))
    assert Overlap.of(Project.objects.get()).questions == 2
