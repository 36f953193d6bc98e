"""The text that workers accept before any HIT: its versions, and who has agreed to which."""

from enum import StrEnum

from django.db.models import QuerySet

from crowdplatform.projects.models import Consent, ConsentText, Project, Worker


class Decision(StrEnum):
    """Where a worker stands on the current text. The values are part of the API."""

    NOT_NEEDED = "not_needed"
    PENDING = "pending"
    ACCEPTED = "accepted"
    DECLINED = "declined"


def decision_of(project: Project, worker: Worker) -> Decision:
    """Return where a worker stands on the consent text.

    A refusal holds until the worker takes it back, even if the text is changed or removed.
    """
    if worker.consent_version and not worker.consented:
        return Decision.DECLINED
    if not project.consent or worker.user_id is None:
        return Decision.NOT_NEEDED
    is_current = worker.consent_version == project.consent_version
    return Decision.ACCEPTED if is_current else Decision.PENDING


def tidied(text: str) -> str:
    """Return the text with plain line ends, so that a browser's do not make it a new version."""
    return text.replace("\r\n", "\n").strip()


def keep_version(project: Project) -> None:
    """Store the locked project's changed terms as a new version. The caller saves the project."""
    if project.consent:
        project.consent_version += 1
        project.consent_texts.create(
            version=project.consent_version,
            text=project.consent,
            keep_withdrawn_answers=project.keep_withdrawn_answers,
        )


def latest_text(project: Project) -> ConsentText | None:
    """Return the newest consent text, even if none is asked for now: a worker can still
    withdraw.
    """
    return project.consent_texts.filter(version=project.consent_version).first()


def answers_would_stay(worker: Worker) -> bool:
    """Whether the last version that this worker accepted says that answers stay on withdrawing."""
    accepted = worker.consents.filter(accepted=True).order_by("pk").last()
    texts = ConsentText.objects.filter(project=worker.project_id, keep_withdrawn_answers=True)
    return accepted is not None and texts.filter(version=accepted.version).exists()


def records(project: Project) -> QuerySet[Consent]:
    return Consent.objects.filter(worker__project=project).select_related("worker").order_by("pk")
