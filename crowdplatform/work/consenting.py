"""A worker accepts or declines a project's consent text."""

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Worker
from crowdplatform.projects.people import consent, members
from crowdplatform.work import intake


def decide(worker: Worker, version: int, *, accepted: bool) -> Worker:
    """Record a decision on the `version` that the worker read. A repeat changes nothing.

    A refusal counts whichever version they read. It returns every unsent HIT, and takes their
    answers out of the results, unless the version that they had accepted says that these stay.
    """
    with locked(worker.project_id) as project:
        worker = project.workers.get(pk=worker.pk)
        if not 1 <= version <= project.consent_version:
            raise ValidationError({"version": _("This project has no such consent text.")})
        if accepted and version != project.consent_version:
            raise ValidationError(
                {"version": _("The text has changed since you opened it. Please read it again.")}
            )
        if (worker.consent_version, worker.consented) == (version, accepted):
            return worker
        worker.consents.create(version=version, accepted=accepted, created_at=timezone.now())
        worker.consent_version, worker.consented = version, accepted
        worker.save(update_fields=["consent_version", "consented"])
        if not accepted:
            for hit in worker.hits.unsent():
                intake.give_back(hit)
        leave = not accepted and worker.answer_count > 0 and not consent.answers_would_stay(worker)
        members.set_answers_withdrawn(project, worker, leave)
    return worker
