"""The permissions, the roles that are sets of them, and who has which role."""

from enum import Enum, auto
from itertools import compress

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.projects import selectors
from crowdplatform.projects.models import Hit, Project, Worker
from crowdplatform.projects.people.sharing import Colleague


class Site(Enum):
    """Permissions that concern no one project."""

    PUBLIC = auto()
    SIGNED_IN = auto()
    REQUESTER = auto()
    ADMINISTRATOR = auto()


class Can(Enum):
    """Permissions in one project. Each value completes "You may not … this project"."""

    WORK = "work on"
    SEE_LABELS = "see the labels of"
    VIEW = "see"
    REVIEW = "review, audit or make gold in"
    CONFIGURE = "change"
    MANAGE_PEOPLE = "manage the workers of"
    PAY = "record payments in"
    OWN = "share or delete"


Permission = Site | Can
Role = frozenset[Can]

OUTSIDER: Role = frozenset()
#: They are told that they are blocked, and are handed no HIT.
BLOCKED_WORKER: Role = frozenset({Can.WORK})
WORKER: Role = BLOCKED_WORKER | {Can.SEE_LABELS}
VIEWER: Role = frozenset({Can.SEE_LABELS, Can.VIEW})
REVIEWER: Role = VIEWER | {Can.REVIEW}
MANAGER: Role = REVIEWER | {Can.CONFIGURE, Can.MANAGE_PEOPLE, Can.PAY}
OWNER: Role = MANAGER | {Can.OWN}

_OF_COLLEAGUE = {Colleague.MANAGER: MANAGER, Colleague.REVIEWER: REVIEWER, Colleague.VIEWER: VIEWER}


def on_site(user: User | AnonymousUser) -> set[Site]:
    has = {
        Site.PUBLIC: True,
        Site.SIGNED_IN: user.is_authenticated,
        Site.REQUESTER: user.is_authenticated and user.is_requester,
        Site.ADMINISTRATOR: user.is_superuser,
    }
    return {permission for permission, is_granted in has.items() if is_granted}


def in_project(user: User, project_id: int) -> Role:
    """Return a user's permissions in a project. A requester who works on it has both roles'."""
    return as_requester(user, project_id) | _as_worker(user, project_id)


def as_requester(user: User, project_id: int) -> Role:
    if not user.is_requester:  # This spares each request of a worker the building of a query.
        return OUTSIDER
    project = Project.objects.filter(pk=project_id)
    has_each = [Exists(project.filter(**{relation.value: user})) for relation in _OF_COLLEAGUE]
    if not (found := project.values_list("owner", *has_each).first()):
        return OUTSIDER
    owner_id, *has = found
    if user.is_superuser or owner_id == user.pk:
        return OWNER
    return next(compress(_OF_COLLEAGUE.values(), has), OUTSIDER)


def _as_worker(user: User, project_id: int) -> Role:
    try:
        worker = selectors.worker_of.get(project_id, user.pk)
    except Worker.DoesNotExist:
        return OUTSIDER
    if not worker.blocked:
        return WORKER
    # A hold is a promise, so a worker who is blocked in mid-HIT may finish it.
    held = worker.hits.filter(state=Hit.State.OPEN, expires_at__gt=timezone.now())
    return WORKER if held.exists() else BLOCKED_WORKER
