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
    """A refusal stands until the worker takes it back, even if the text is changed or removed."""
    if worker.consent_version and not worker.consented:
        return Decision.DECLINED
    if not project.consent or worker.user_id is None:
        return Decision.NOT_NEEDED
    is_current = worker.consent_version == project.consent_version
    return Decision.ACCEPTED if is_current else Decision.PENDING


def tidied(text: str) -> str:
    """A browser's line ends must not make a new version of the same words."""
    return text.replace("\r\n", "\n").strip()


def keep_version(project: Project) -> None:
    """After the locked project's text has changed. The caller saves the project."""
    if project.consent:
        project.consent_version += 1
        project.consent_texts.create(version=project.consent_version, text=project.consent)


def latest_text(project: Project) -> ConsentText | None:
    """It outlasts the setting, so that a worker can still withdraw, or take back a refusal."""
    return project.consent_texts.filter(version=project.consent_version).first()


def records(project: Project) -> QuerySet[Consent]:
    return Consent.objects.filter(worker__project=project).select_related("worker").order_by("pk")
