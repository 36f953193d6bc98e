from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.background import jobs, leases, tasks
from crowdplatform.background.models import Lease


def test_every_apps_jobs_are_found_and_known_to_celery():
    registered = jobs.registered()
    assert {"refit", "encode", "send_reset_mail", "delete_unused_media"} <= set(registered)
    assert {job.task for job in registered.values()} <= set(tasks.app.tasks)


def test_a_job_for_any_table_is_taken_once_and_rests_after_its_run(requester):
    greeted = []
    job = jobs.Job("greet", greeted.append, User.objects.all)
    assert [job.take_due(), job.take_due()] == [[("greet", requester.pk, False)], []]
    job(requester.pk)
    assert (greeted, leases.in_use("greet").count()) == ([requester.pk], 0)
    Lease.objects.update(not_before=timezone.now())
    assert len(job.take_due()) == 1


@pytest.mark.django_db(transaction=True)
def test_of_many_who_ask_at_once_one_gets_the_lease():
    def take(_):
        try:
            return bool(leases.take("greet", 1))
        finally:
            connection.close()

    for _ in ("a new lease", "one that has run out"):
        with ThreadPoolExecutor(8) as pool:
            assert sum(pool.map(take, range(8))) == 1
        Lease.objects.update(not_before=timezone.now())


def test_a_lease_that_has_long_been_free_is_deleted(db):
    for subject in (1, 2):
        leases.take("greet", subject)
    Lease.objects.filter(subject=1).update(not_before=timezone.now() - timedelta(days=2))
    tasks.start_due_jobs(print)
    assert Lease.objects.get().subject == 2
