import io
import uuid
from datetime import timedelta
from decimal import Decimal

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import F
from django.utils import timezone

from crowdplatform.learning import encoding
from crowdplatform.learning.models import Encoding, VectorPage
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import (
    Answer,
    AuditLabel,
    Field,
    Hit,
    Media,
    Project,
    Question,
    Worker,
)
from crowdplatform.projects.packing import pack
from crowdplatform.projects.questions import decisions
from tests import factories
from tests.learning.scenes import learning


@pytest.fixture
def project(requester):
    """Ann and Bob have answered q0 to q2, Cy has skipped them, and Di holds them."""
    project = factories.project(requester, questions=3, r_max=3, budget=Decimal(20))
    factories.work(factories.worker(project, "ann"), hits=1)
    factories.work(factories.worker(project, "bob"), hits=1)
    factories.work(factories.worker(project, "cy"), None, hits=1)
    factories.next_hit(factories.worker(project, "di"))
    assert faults(project) == ""
    return project


def faults(project, **options):
    project.refresh_from_db()
    return "\n".join(verifying.faults(project, **options))


@pytest.mark.parametrize(
    ("model", "counter"),
    [
        *[(Project, name) for name in ("spent", "shortfall", "gold_count", "question_count")],
        *[(Question, name) for name in ("answer_count", "counted_answers")],
        (Worker, "quiz_count"),
        *[(Worker, name) for name in ("answer_count", "skip_count", "earned", "paid")],
    ],
)
def test_a_wrong_counter_is_named(project, model, counter):
    model.objects.filter(pk=model.objects.earliest("pk").pk).update(**{counter: F(counter) + 1})
    assert f"has {counter} " in faults(project)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"r_max": 1}, "Question “q0” has 2 paid answers, and r_max is 1."),
        ({"budget": 8}, "6.00 is spent and 3.00 held, of a budget of 8.00."),
        ({"last_answer": 7}, "7 answers were given, and 6 are stored."),
        ({"r_max": None, "r_min": 7, "shortfall": 15}, "r_min needs 12.00, and 11.00 is left."),
    ],
)
def test_a_broken_invariant_is_named(project, change, fault):
    Project.objects.update(**change)
    assert fault in faults(project)


def test_a_lost_answer_is_found_even_if_the_numbers_close_up(project):
    last = Answer.objects.get(number=6)
    last.delete()
    Project.objects.update(last_answer=5)
    assert f"HIT {last.hit_id} acknowledged 3 answers, and 2 are stored." in faults(project)


def test_a_changed_price_is_found(project):
    Answer.objects.filter(number=1).update(price=2)
    assert "has spent 6.0000, but the facts give 7.0000" in faults(project)


@pytest.mark.django_db(transaction=True)
def test_a_second_answer_is_found_where_the_constraint_is_gone(project, monkeypatch):
    constraint, *others = Answer._meta.constraints
    # SQLite makes the table anew from the model's constraints.
    with monkeypatch.context() as patch, connection.schema_editor() as editor:
        patch.setattr(Answer._meta, "constraints", others)
        editor.remove_constraint(Answer, constraint)
    try:
        Answer.objects.update(worker=Worker.objects.get(name="ann"))
        assert "has 2 answers to question" in faults(project)
    finally:
        Answer.objects.all().delete()
        with connection.schema_editor() as editor:
            editor.add_constraint(Answer, constraint)


def test_a_missing_file_is_found_on_request(project):
    media = Media.objects.create(project=project, name="a", file=ContentFile(b"?", "lost.jpg"))
    assert faults(project, with_media=True) == ""
    media.file.storage.delete(media.file.name)
    assert faults(project) == ""
    assert faults(project, with_media=True) == f"The stored file {media.file.name} is missing."


def test_what_a_requester_may_do_is_no_fault(project, requester):
    setup.update(project, requester, price=Decimal("0.1"), r_max=1)
    assert faults(project) == ""
    factories.pay(project, requester, "first")
    Hit.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    factories.add_questions(project, 2)
    gold = Question.objects.get(name="q3")
    decisions.set_gold(project, requester, {gold.pk: {"label": project.labels.find_id("yes")}})
    setup.update(project, requester, gold_rate=0.5)
    assert faults(project) == ""
    decisions.reopen(project, requester, gold)
    assert faults(project) == ""


@pytest.mark.django_db(transaction=True)
def test_the_command_fails_only_while_something_is_broken(project):
    printed = io.StringIO()
    call_command("verify", stdout=printed)
    assert "All is well. Projects checked: 1." in printed.getvalue()
    Project.objects.update(spent=5)
    with pytest.raises(CommandError, match="Broken projects: 1 of 1"):
        call_command("verify", stdout=printed)
    assert "Test project: BROKEN\n  The project has spent 5" in printed.getvalue()


@pytest.fixture
def form(requester):
    specs = [
        {"key": "verdict", "kind": "choice", "labels": ["keep", "remove"]},
        {"key": "reasons", "kind": "multi", "labels": ["spam", "abuse"]},
        {"key": "harm", "kind": "rating", "min": 1, "max": 5}
        | {"shown_if": {"field": "verdict", "value": "remove"}},
    ]
    project = factories.project(requester, labels=(), questions=3, specs=specs)
    answer = {"verdict": "remove", "reasons": ["spam"], "harm": 4}
    factories.work(factories.worker(project, "ann"), answer, hits=1)
    assert faults(project) == ""
    return project


@pytest.mark.parametrize(
    ("values", "fault"),
    [
        ({"verdict": 10**6}, "has 1000000, which “Verdict” does not take"),
        ({"reasons": 3}, "has 3, which “Reasons” does not take"),
        ({"harm": 6}, "has 6, which “Harm” does not take"),
        ({"mood": 1}, "has a value for “mood”, which is no field"),
        ([], "has no values by field"),
    ],
)
def test_a_value_that_its_field_does_not_take_is_named(form, values, fault):
    Answer.objects.filter(question__name="q1").update(values=values)
    AuditLabel.objects.create(project=form, question=Question.objects.get(name="q2"), values=values)
    assert faults(form).splitlines() == [
        "Question “q1” has counted_answers 1, but the facts give 0.",  # It now lacks a field.
        f"An answer to “q1” {fault}.",
        f"The audit of “q2” {fault}.",
    ]


def test_a_broken_condition_or_decision_is_named(form):
    Field.objects.filter(key="verdict").update(position=9)
    Project.objects.update(fields_version=uuid.uuid4())
    Question.objects.filter(name="q0").update(known={"harm": 0})
    assert "“Harm” is asked on a condition that cannot be met." in faults(form)
    assert "The requester's decision on “q0” has 0," in faults(form)


@pytest.mark.parametrize(
    ("model", "change", "fault"),
    [
        (VectorPage, {"vectors": b"junk"}, "Page 0 of the vectors is damaged."),
        (VectorPage, {"key": uuid.uuid4()}, "Page 0 of the vectors is missing."),
        (VectorPage, {"vectors": pack({"vectors": np.ones((19, 4))})}, "19 rows, for 20"),
        (VectorPage, {"vectors": pack({"vectors": np.full((20, 4), np.nan)})}, "NaN"),
        (Encoding, {"vector_count": 21}, "counts 21 vectors, and 20 are stored."),
        (Encoding, {"question_count": 21}, "21 questions have been encoded, and there are 20."),
    ],
    ids=["damaged", "missing", "short", "nan", "miscounted", "ahead"],
)
def test_broken_vectors_are_named_and_left_alone(requester, model, change, fault):
    project = learning(requester, 20)
    encoding.run(project.pk)
    assert faults(project) == ""
    model.objects.update(**change)
    assert fault in faults(project)
    assert Encoding.objects.exists()
