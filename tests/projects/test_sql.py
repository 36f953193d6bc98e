"""Our own SQL and the prepared queries give what the ORM gives."""

import inspect
from decimal import Decimal

import pytest
from django.db import transaction
from django.forms import model_to_dict
from django.utils import timezone

from crowdplatform import sql
from crowdplatform.prepared import Prepared
from crowdplatform.projects import selectors
from crowdplatform.projects.models import Answer, Hit, Question, Worker
from tests import factories

SELECTORS = {name: each for name, each in vars(selectors).items() if isinstance(each, Prepared)}


@pytest.fixture
def scenes(requester):
    """Arguments by name, for two workers in each of two projects. Each holds their second HIT."""
    found = []
    for price, policy in (Decimal("0.3333"), {}), (Decimal(2), {"compare": ["uniform", "random"]}):
        project = factories.project(requester, price=price, **policy)
        for worker in factories.crowd(project, 2):
            factories.work(worker, lambda question: "yes" if question.number % 3 else None, hits=1)
            ids = {"project_id": project.pk, "worker_id": worker.pk, "user_id": worker.user_id}
            ids |= {"arm": "uniform"}
            others = {"numbers": list(range(9 - len(found))), "number": 0, "now": timezone.now()}
            found.append(ids | others | {"hit_id": factories.next_hit(worker).pk, "without_hit": 0})
    return found


def contents(rows):
    return sorted(
        repr(row if isinstance(row, tuple) else vars(row) | {"_state": row._state.adding})
        for row in rows
    )


@pytest.mark.parametrize("name", SELECTORS)
def test_a_prepared_query_gives_the_orms_rows(scenes, name):
    query, found = SELECTORS[name], []
    for scene in scenes:
        arguments = [scene[name] for name in inspect.signature(query.build).parameters]
        with transaction.atomic():
            found += query(*arguments)
            assert contents(query(*arguments)) == contents(query.build(*arguments))
    assert found


@pytest.mark.django_db
def test_what_is_not_there_is_not_found():
    assert selectors.questions(1, []) == selectors.hit(10**30) == []
    with pytest.raises(Hit.DoesNotExist):
        selectors.hit.get(10**30)


def test_writes_store_what_the_orm_stores(requester):
    project = factories.project(requester)
    workers = factories.crowd(project, 4)
    question = Question.objects.first()
    same = {"values": {"label": "é'%s"}, "price": Decimal("0.3333"), "created_at": timezone.now()}
    new = [Answer(project=project, question=question, worker=each, **same) for each in workers]
    new[0].save()
    sql.insert(new[1:2])
    sql.insert_copies(new[0], ["worker"], [(workers[2].pk,)])
    assert sql.create(new[3]) == Answer.objects.get(worker=workers[3])
    stored = [model_to_dict(answer, exclude=["id", "worker"]) for answer in Answer.objects.all()]
    assert stored == [stored[0]] * 4

    for worker in workers:
        worker.earned, worker.last_seen_at = same["price"] * worker.number, same["created_at"]
    sql.update_all(workers, "earned", "last_seen_at")
    assert list(map(model_to_dict, Worker.objects.order_by("pk"))) == list(
        map(model_to_dict, workers)
    )
