"""Which other requesters manage, review or view a project. Each has one role in it."""

from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError
from django.db import models

from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Event, Project


class Colleague(models.TextChoices):
    """A colleague's role. Each value names the project's relation to those who have it."""

    MANAGER = "shared_with"
    REVIEWER = "reviewers"
    VIEWER = "viewers"


def colleagues(project: Project) -> dict[User, Colleague]:
    """Return those who have a role. An owner may still have one from before they took over."""
    return {
        user: role
        for role in Colleague
        for user in getattr(project, role).exclude(pk=project.owner_id).order_by("username")
    }


def replace(project: Project, actor: User, lists: Mapping[Colleague, Iterable[User]]) -> None:
    """Give each of these roles to just these people. Other roles lose only those who are named."""
    named: dict[User, Colleague] = {}
    for role, users in lists.items():
        for user in users:
            if named.setdefault(user, role) != role:
                raise ValidationError(f"{user} can have only one role.")
    named.pop(project.owner, None)
    with locked(project.pk) as project:
        leavers = [user for user, role in colleagues(project).items() if role in lists]
        _assign(project, actor, dict.fromkeys(leavers) | named)


def set_role(project: Project, actor: User, user: User, role: Colleague | None) -> None:
    """Give a colleague a role in the project. With None, they no longer see it."""
    if user.pk == project.owner_id:
        raise ValidationError(f"{user} owns this project, and so has every role.")
    with locked(project.pk) as project:
        _assign(project, actor, {user: role})


def _assign(project: Project, actor: User, wanted: Mapping[User, Colleague | None]) -> None:
    before = colleagues(project)
    for user, role in wanted.items():
        if role and not user.is_requester:
            raise ValidationError(f"{user} is not a requester.")
        if role == before.get(user):
            continue
        if user in before:
            getattr(project, before[user]).remove(user)
        if role:
            getattr(project, role).add(user)
        history.log(project, actor, _in_words(user.username, role))


def _in_words(name: str, role: Colleague | None) -> str:
    return (
        f"Shared with {name}, as a {role.label.lower()}."
        if role
        else f"Stopped sharing with {name}."
    )


def rename_in_logs(old: str, new: str) -> None:
    """Put another name in every project's lines about sharing with one person."""
    messages = {_in_words(old, role): _in_words(new, role) for role in (*Colleague, None)}
    for event in Event.objects.filter(message__in=messages):
        event.message = messages[event.message]
        event.save(update_fields=["message"])


def hand_over(project: Project, heir: User) -> None:
    """Make someone the locked project's owner, in place of any role that they had in it."""
    for role in Colleague:
        getattr(project, role).remove(heir)
    project.owner = heir
    project.save(update_fields=["owner"])
    history.log(project, heir, "Took over from the owner, whose account was deleted.")
