"""A worker's status: the one definition that the hand-out, pages, API and downloads all use."""

from django.db import models

from crowdplatform.projects.models import Project, Worker
from crowdplatform.projects.people.consent import Decision, decision_of

#: A worker may skip this many questions, and one more for each that they answer.
FREE_SKIPS = 50


class Status(models.TextChoices):
    """The values are part of the API and the downloads."""

    ACTIVE = "active", "Active"
    LEFT_OUT = "left out", "Left out"
    BLOCKED = "blocked", "Blocked"
    AT_CAP = "at the cap", "At the cap"
    FAILED_QUIZ = "failed the quiz", "Failed the quiz"
    SKIPS_TOO_MUCH = "skips too much", "Skips too much"
    DECLINED = "declined", "Declined"
    NO_CONSENT = "no consent", "No consent"
    CONSENT_NEEDED = "consent needed", "Consent needed"
    STUDY_DONE = "finished the study", "Finished the study"


def status_of(project: Project, worker: Worker, verdict: str = "") -> Status:
    """Return a worker's status. `verdict` is the policy's reason to decline them, if it has one.

    The limits on HITs mean nothing for a source of answers that has no account to take one with.
    """
    if worker.blocked:
        return Status.LEFT_OUT if worker.left_out else Status.BLOCKED
    if worker.user_id is None:
        return Status.ACTIVE
    decision = decision_of(project, worker)
    if decision == Decision.DECLINED:
        return Status.NO_CONSENT
    if limit := _limit_met(project, worker):
        return limit
    if decision == Decision.PENDING:
        return Status.CONSENT_NEEDED
    is_declined = verdict and project.decline_workers and not worker.always_serve
    return Status.DECLINED if is_declined else Status.ACTIVE


def _limit_met(project: Project, worker: Worker) -> Status | None:
    if worker.stops_at is not None and worker.work_count >= worker.stops_at:
        return Status.STUDY_DONE
    if project.worker_cap is not None and worker.work_count >= project.worker_cap:
        return Status.AT_CAP
    if worker.always_serve:
        return None
    if project.quiz_size and worker.passed_quiz is False:
        return Status.FAILED_QUIZ
    if worker.skip_count >= FREE_SKIPS + worker.answer_count:
        return Status.SKIPS_TOO_MUCH
    return None
