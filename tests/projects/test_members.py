from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from crowdplatform.projects.models import Answer, Project
from crowdplatform.projects.people import members
from tests import factories


def test_expired_and_revoked_invitations_admit_nobody(requester, project):
    expired, revoked = members.invite(project, requester), members.invite(project, requester)
    expired.expires_at = timezone.now() - timedelta(seconds=1)
    members.revoke(revoked, requester)
    newcomer = factories.user("newcomer")
    for invitation in (expired, revoked):
        with pytest.raises(ValidationError, match="expired or was withdrawn"):
            members.join(invitation, newcomer)


def test_an_enrolled_account_belongs_to_its_project_alone(requester, project):
    other = factories.project(requester)
    here, there = members.enrol(project, "w1"), members.enrol(other, "w1")
    assert here.user != there.user
    assert not here.user.has_usable_password()
    with pytest.raises(ValidationError, match="another project"):
        members.join(members.invite(other, requester), here.user)
    with pytest.raises(ValidationError, match="already has a worker"):
        members.enrol(project, "w1")


def test_deleting_an_owner_moves_their_projects(project, requester, superuser):
    members.remove_user(requester, superuser)
    assert Project.objects.get().owner == superuser


def test_a_deleted_worker_loses_their_name_and_keeps_their_books(project, worker, superuser):
    factories.work(worker)
    members.change(worker, superuser, always_serve=True)
    members.remove_user(worker.user, superuser)
    worker.refresh_from_db()
    assert (worker.name, worker.user, worker.owed) == ("former-worker-1", None, 10)
    assert Answer.objects.filter(worker=worker).count() == Project.objects.get().spent == 10
    assert not any(str(event).startswith("worker-1") for event in project.events.all())


def test_a_payout_covers_the_list_that_was_seen_and_only_once(project, requester, worker):
    factories.work(worker, hits=1)
    seen = {worker.pk: Decimal(3)}
    factories.work(worker, hits=1)
    payout = factories.pay(project, requester, "first", seen)
    assert factories.pay(project, requester, "first", seen) == payout
    worker.refresh_from_db()
    assert (payout.total, worker.owed) == (3, 3)


def test_a_list_that_someone_else_has_paid_is_refused(project, requester, worker):
    factories.work(worker, hits=1)
    seen = {worker.pk: Decimal(3)}
    factories.pay(project, requester, "one tab", seen)
    with pytest.raises(ValidationError, match="not owed any more"):
        factories.pay(project, requester, "another tab", seen)
