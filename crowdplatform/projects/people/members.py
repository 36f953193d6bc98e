"""Who works on a project."""

import re
import secrets
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crowdplatform.accounts.models import User
from crowdplatform.projects import feed, feed_messages, history
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Hit, Invitation, Project, Question, Worker
from crowdplatform.projects.money import answer_counts, counters
from crowdplatform.projects.panels import panel_links
from crowdplatform.projects.people import sharing

UNUSABLE_ID = gettext_lazy("That ID cannot be used here. Tell the person who runs the study.")
_SWITCHES = {
    "blocked": ("Blocked.", "Unblocked."),
    "left_out": ("Answers left out of the results.", "Answers count again."),
    "always_serve": ("Always given HITs.", "Given HITs like any other worker."),
}


def invite(
    project: Project, actor: User, *, days: int = 14, for_panel: bool = False, **terms: Any
) -> Invitation:
    """Make an invitation.

    A panel link's `terms` are its codes, `completion_url`, `quota` and `reward`.
    """
    if not 1 <= days <= 365:
        raise ValidationError({"days": "An invitation lasts from 1 to 365 days."})
    expires_at = timezone.now() + timedelta(days=days)
    invitation = Invitation(project=project, expires_at=expires_at, for_panel=for_panel, **terms)
    invitation.clean_fields(exclude=["revoked_at"])
    panel_links.complete(invitation)
    with locked(project.pk) as project:
        if invitation.reward:
            panel_links.offer_reward(project, invitation.reward)
        invitation.save()
        history.log(project, actor, f"Made {'a panel' if for_panel else 'an invitation'} link.")
    return invitation


def revoke(invitation: Invitation, actor: User) -> None:
    """Close an invitation. Workers who have joined through it stay."""
    if invitation.revoked_at is None:
        with locked(invitation.project_id) as project:
            invitation.revoked_at = timezone.now()
            invitation.save(update_fields=["revoked_at"])
            history.log(project, actor, "Revoked an invitation link.")


def join(invitation: Invitation, user: User) -> Worker:
    with locked(invitation.project_id) as project:
        if worker := project.workers.filter(user=user).first():
            return worker
        if not invitation.is_valid:
            raise ValidationError(_("This invitation has expired or was withdrawn."))
        if user.single_project:
            raise ValidationError(_("This account belongs to another project. Sign out first."))
        return add_account(project, user, invitation)


def add_account(project: Project, user: User, invitation: Invitation | None = None) -> Worker:
    """Return the account's worker in a locked project, which the account joins if it has not
    yet.
    """
    if worker := project.workers.filter(user=user).first():
        return worker
    return _add(project, _free_name(project, user.username), Worker.Kind.PERSON, user, invitation)


def enrol(
    project: Project,
    name: str,
    kind: str = Worker.Kind.PERSON,
    invitation: Invitation | None = None,
) -> Worker:
    """Add a worker with a new account, which has no password and belongs to this project alone."""
    name = name.strip()
    with locked(project.pk) as project:
        if project.workers.filter(name=name).exists():
            raise ValidationError({"username": f"This project already has a worker “{name}”."})
        user = User.objects.create_user(f"worker-{secrets.token_hex(8)}", single_project=True)
        return _add(project, name, kind, user, invitation)


def add_model(project: Project, name: str) -> Worker:
    """Add a worker to the locked project, to stand for a model."""
    return _add(project, _free_name(project, name), Worker.Kind.MODEL, None, None)


def find_participant(project: Project, participant: str) -> Worker | None:
    """Return the worker who came from a panel with this id, in any letter case."""
    from_panels = project.workers.filter(invitation__for_panel=True)
    if exact := from_panels.filter(name=participant).first():
        return exact
    # Compared here, because SQLite knows the case of ASCII letters only.
    names = from_panels.order_by("number").values_list("pk", "name")
    alike = [pk for pk, name in names if name.casefold() == participant.casefold()]
    return from_panels.get(pk=alike[0]) if alike else None


def admit_participant(invitation: Invitation, participant: str) -> Worker:
    """Return the worker who comes through a panel's link, and enrol them if they are new."""
    with locked(invitation.project_id) as project:
        if worker := find_participant(project, participant):
            return worker
        if not invitation.is_valid:
            raise ValidationError(
                _("This study takes no new participants, and that ID is not in it.")
            )
        if project.workers.filter(name=participant).exists():
            raise ValidationError(UNUSABLE_ID)
        return enrol(project, participant, invitation=invitation)


def _add(
    project: Project, name: str, kind: str, user: User | None, invitation: Invitation | None
) -> Worker:
    if not 0 < len(name) <= 200:
        raise ValidationError("A worker's name has 1 to 200 characters.")
    last = project.workers.aggregate(last=Max("number", default=-1))["last"]
    return Worker.objects.create(
        project=project, number=last + 1, name=name, kind=kind, user=user, invitation=invitation
    )


def _free_name(project: Project, name: str) -> str:
    taken = project.workers.filter(name=name).exists()
    return f"{name}-{secrets.token_hex(3)}" if taken else name


def change(
    worker: Worker,
    actor: User,
    *,
    blocked: bool | None = None,
    left_out: bool | None = None,
    always_serve: bool | None = None,
) -> Worker:
    """Block a worker, leave out their answers, or have them always served, or undo any of these.

    Leaving out a worker's answers also blocks them, and unblocking counts the answers again. A HIT
    that a blocked worker holds stays theirs until its time runs out. Answers that were withdrawn
    with the worker's consent stay out, whatever is asked here.
    """
    if left_out:
        blocked = True
    elif blocked is False:
        left_out = False
    wanted = {"blocked": blocked, "left_out": left_out, "always_serve": always_serve}
    with locked(worker.project_id) as project:
        worker = Worker.objects.get(pk=worker.pk)
        was_left_out = worker.left_out
        if worker.answers_withdrawn:
            del wanted["left_out"]
        for name, value in wanted.items():
            if value is not None and value != getattr(worker, name):
                setattr(worker, name, value)
                history.log(project, actor, _SWITCHES[name][not value], worker)
        worker.save(update_fields=list(wanted))
        if worker.left_out != was_left_out:
            _recount_answers(project, worker)
        counters.save_revised(project)
    return worker


def set_answers_withdrawn(project: Project, worker: Worker, is_withdrawn: bool) -> None:
    """Take a worker's answers out of the locked project's results, or bring them back.

    A blocked worker's answers come back only when a requester counts them again.
    """
    if worker.answers_withdrawn == is_withdrawn:
        return
    was_left_out = worker.left_out
    worker.answers_withdrawn, worker.left_out = is_withdrawn, is_withdrawn or worker.blocked
    worker.save(update_fields=["answers_withdrawn", "left_out"])
    said = "Withdrew their consent, and their answers." if is_withdrawn else "Consented again."
    history.log(project, None, said, worker)
    if is_withdrawn:
        feed_messages.erase_comments(project, _answered_by(project, worker), worker)
    _recount_answers(project, worker, counts_otherwise=worker.left_out != was_left_out)
    counters.save_revised(project)


def _recount_answers(project: Project, worker: Worker, *, counts_otherwise: bool = True) -> None:
    """Count the worker's questions anew, and unsettle those whose evidence has changed."""
    if worker.answer_count:
        questions = _answered_by(project, worker)
        answer_counts.recount(project, questions.values("pk"))
        if counts_otherwise:
            feed.follow_answers(project, questions)
            counters.recount(project)
            ending.reconsider(project)


def _answered_by(project: Project, worker: Worker) -> QuerySet[Question]:
    answers = Answer.objects.filter(worker=worker, batch__lte=project.last_batch)
    return Question.objects.filter(pk__in=answers.values("question"))


def check_heir(user: User, heir: User | None) -> None:
    is_fit = heir is not None and heir != user and heir.is_requester
    if not is_fit and (heir is not None or user.own_projects.exists()):
        raise ValidationError("Another requester has to take over this account's projects.")


@transaction.atomic
def remove_user(user: User, heir: User | None, actor: User | None = None) -> None:
    """Delete an account. Its projects go to `heir`; its answers and earnings stay, unnamed.

    This is the last step of `privacy.erasing`, which first erases what the person wrote.
    """
    check_heir(user, heir)
    owned = set(user.own_projects.values_list("pk", flat=True))
    joined = {worker.project_id: worker for worker in user.workers.all()}
    # In one order, so that two of these cannot deadlock.
    for project_id in sorted(owned | set(joined)):
        with locked(project_id) as project:
            if heir and project_id in owned:
                sharing.hand_over(project, heir)
            if worker := joined.get(project_id):
                worker.hits.filter(state=Hit.State.OPEN).update(state=Hit.State.EXPIRED)
                unname(project, worker, actor or heir)
    user.delete()


def unname(project: Project, worker: Worker, actor: User | None) -> None:
    """Give a worker of the locked project a name that tells nothing of who they were."""
    if is_unnamed(worker):
        return
    worker.name = _free_name(project, _former_name(worker))
    worker.save(update_fields=["name"])
    # The panel could tell from a session id who they were.
    worker.participations.update(session_id="", reward_held_until=None)
    for opening in ("Wrote a note to ", "Took back a note to "):
        worker.events.filter(message__startswith=opening).update(message=f"{opening}{worker}.")
    history.log(project, actor, "Account deleted." if worker.user_id else "Name erased.", worker)


def is_unnamed(worker: Worker) -> bool:
    pattern = rf"{_former_name(worker)}(-[0-9a-f]{{6}})?"
    return worker.user_id is None and re.fullmatch(pattern, worker.name) is not None


def _former_name(worker: Worker) -> str:
    return f"former-worker-{worker.number + 1}"
