"""Real threads on real connections, on whichever database the suite runs on."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.utils import timezone

from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Hit, Payout, Project, Question, Worker
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.results.refit import refitting
from crowdplatform.work import intake
from crowdplatform.work.assigning import rounds
from tests import factories
from tests.factories import next_hit, submit

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(function, arguments):
    barrier = threading.Barrier(len(arguments))

    def run(argument):
        try:
            barrier.wait(30)
            return function(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(run, arguments))


def crowd(project, size):
    return [factories.worker(project, f"worker-{n}") for n in range(size)]


def test_of_ten_workers_at_once_exactly_r_max_get_the_question(requester):
    project = factories.project(requester, questions=1, r_max=2)
    replies = at_once(next_hit, crowd(project, 10))
    assert Counter("hit" if isinstance(r, Hit) else r for r in replies) == {"hit": 2, "held": 8}


def test_tabs_that_ask_at_once_get_one_hit(worker):
    assert len({hit.pk for hit in at_once(next_hit, [worker] * 6)}) == 1
    assert Hit.objects.count() == 1


def test_submits_sent_at_once_all_succeed_and_pay_once(worker):
    hit = next_hit(worker)
    assert [done.kept for done in at_once(submit, [hit] * 6)] == [3] * 6
    assert Answer.objects.count() == Project.objects.get().spent == Worker.objects.get().earned == 3


def test_workers_who_rank_at_the_same_moment_get_different_questions(requester):
    project = factories.project(requester, questions=40, hit_size=2, policy="qasca")
    hits = at_once(next_hit, crowd(project, 16))
    assert len({number for hit in hits for number in hit.questions}) == 32


def test_payouts_at_once_pay_once(requester, project, worker):
    factories.work(worker)
    at_once(lambda _: factories.pay(project, requester, "one form"), range(4))
    assert (Payout.objects.get().total, Worker.objects.get().paid) == (10, 10)


@pytest.mark.parametrize("policy", ["auto", "qf"])
def test_the_five_invariants_hold_with_sixteen_workers(requester, policy):
    price, r_min, r_max = Decimal("0.07"), 2, 4
    project = factories.project(
        requester,
        questions=30,
        policy=policy,
        price=price,
        budget=75 * price,
        r_min=r_min,
        r_max=r_max,
    )

    def check_now():
        with locked(project.pk) as current:
            ledger = Ledger.read(current, timezone.now())
            given = Counter(Answer.objects.values_list("question__number", flat=True))
        taken = [given[number] + ledger.held(number) for number in range(30)]
        assert max(taken) <= r_max
        assert sum(max(count, r_min) for count in taken) * price <= project.budget

    def labour(worker):
        rng, acknowledged = random.Random(worker.number), set()
        for _ in range(40):
            if (hit := next_hit(worker)) == "finished":
                break
            if not isinstance(hit, Hit):
                rounds.advance(project.pk)
                continue
            check_now()
            whim = rng.random()
            if whim < 0.1:
                intake.give_back(hit)
                continue
            if whim < 0.3:
                Hit.objects.filter(pk=hit.pk).update(
                    expires_at=timezone.now() - timedelta(seconds=1)
                )
                refitting.refit(project.pk)
            said = {n: rng.choice(["yes", "yes", "no", "no", None]) for n in hit.questions}
            done = submit(hit, lambda question, said=said: said[question.number])
            assert submit(hit, "no").outcomes == done.outcomes
            kept = [
                n for n, fate in zip(hit.questions, done.outcomes, strict=True) if fate == "kept"
            ]
            assert not {number for _, number, _ in acknowledged} & set(kept)
            acknowledged |= {(worker.pk, number, said[number]) for number in kept}
        return acknowledged

    workers = crowd(project, 16)
    acknowledged = set().union(*at_once(labour, workers))
    # Whoever gave up while others held the last places has left those few open.
    for worker in workers * 3:
        acknowledged |= labour(worker)

    check_now()
    rows = Answer.objects.values_list("worker", "question__number", "values")
    stored = [(*row, project.labels.shown(values["label"])) for *row, values in rows]
    assert sorted(stored) == sorted(acknowledged)
    assert sorted(Answer.objects.values_list("number", flat=True)) == list(range(1, 76))
    project.refresh_from_db()
    assert project.spent == project.budget == sum(w.earned for w in Worker.objects.all())
    assert Question.objects.filter(answer_count__range=(r_min, r_max)).count() == 30
    assert (project.shortfall, project.state) == (0, "finished")
