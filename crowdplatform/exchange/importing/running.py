"""One run of an import. It may be killed at any point, or started twice."""

import logging
from contextlib import nullcontext

from django.core.exceptions import ValidationError
from django.db import InterfaceError, OperationalError
from django.utils import timezone

from crowdplatform import background
from crowdplatform.background import leases
from crowdplatform.background.models import Lease
from crowdplatform.exchange.files import storage
from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.importing.loading import Load
from crowdplatform.exchange.importing.plans import ImportPlan, open_upload
from crowdplatform.exchange.importing.record_tables import RecordLoad
from crowdplatform.exchange.importing.staging.stage import Stage
from crowdplatform.exchange.models import Footprint, Import
from crowdplatform.exchange.readers.uploads.source import BadFile
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Media, Project
from crowdplatform.projects.money import answer_counts, counters
from crowdplatform.projects.questions import batches
from crowdplatform.projects.records import editing
from crowdplatform.projects.steps import Steps

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3


class _Cancelled(Exception):
    pass


def run(import_id: int) -> None:
    """Run an import that is due, or delete its files if nobody came back to them."""
    try:
        if claimed := _claim(import_id):
            claimed.to_the_end()
        imports.release_files_if_due(import_id)
    except (leases.Lost, Import.DoesNotExist, Project.DoesNotExist):
        pass
    background.wake()


def _claim(import_id: int) -> "_Run | None":
    with locked(Import.objects.get(pk=import_id).project_id) as project:
        job = project.imports.get(pk=import_id)
        if not job.is_under_way:
            return None
        is_next = not project.imports.filter(state=Import.State.RUNNING).exclude(pk=job.pk).exists()
        if not (lease := is_next and leases.take(imports.JOB, project.pk, skip_rest=True)):
            job.due_at = timezone.now()
            job.save(update_fields=["due_at"])
            return None
        job.project, job.state, job.due_at = project, Import.State.RUNNING, lease.taken_at
        job.attempts += 1
        job.save()
    return _Run(job, lease)


class _Run:
    def __init__(self, job: Import, lease: Lease) -> None:
        self.job, self.project, self._lease = job, job.project, lease

    def to_the_end(self) -> None:
        with leases.running(imports.JOB, self.project.pk, rests=False):
            if self.job.is_published or self._try_to_publish():
                self._count_answers()

    def _try_to_publish(self) -> bool:
        """Whether there are answers to count. If not, it has ended."""
        try:
            if self.job.undone_at:
                raise _Cancelled
            if self.job.attempts > 1:
                self._discard()
            return self._load()
        except _Cancelled:
            state = Import.State.UNDONE if self.job.undone_at else Import.State.CANCELLED
            error = ""
        except BadFile as fault:
            state, error = Import.State.FAILED, str(fault)
        except ValidationError as refusal:
            state, error = Import.State.FAILED, " ".join(refusal.messages)
        except (leases.Lost, Project.DoesNotExist, OperationalError, InterfaceError):
            raise  # If the database is away, the lease runs out and the import is due again.
        except Exception:
            logger.exception("Import %s failed.", self.job.pk)
            state, error = Import.State.FAILED, "The import failed. The site's log says why."
        self._discard()
        with locked(self.project.pk):
            self._hold()
            mapping = self.job.mapping
            self.job.refresh_from_db()
            self.job.mapping = mapping  # It may be why the import failed.
            imports.end(self.job, state, error)
        return False

    def _load(self) -> bool:
        if self.job.attempts > MOST_ATTEMPTS:
            raise ValidationError(
                f"The import was cut off {MOST_ATTEMPTS} times, perhaps for lack of memory or "
                "disk space. "
                "Try it in smaller parts."
            )
        with open_upload(self.job) as bundle:
            stage = Stage(self.project, self._check, self.job.choices.get("replace", False))
            loader = RecordLoad if self.job.kind == Import.Kind.RECORDS else Load
            load = loader(ImportPlan(self.job, self.project, bundle), stage, self._note_progress)
            with bundle.table.source.naming_rows() if bundle.table else nullcontext():
                load.stage_rows()
            with stage.step() as project:
                load.publish(project)
                if stage.answer_count:
                    self.job.save()
                else:
                    imports.end(self.job, Import.State.DONE)
        return stage.answer_count > 0

    def _count_answers(self) -> None:
        batch = Footprint.objects.get(job=self.job).batch
        answer_counts.recount_in_steps(self.project, batch, lambda _: self._hold())
        with locked(self.project.pk) as project:
            self._hold()
            ending.finish_if_done(project)
            counters.save_revised(project, only_added=True)
            imports.end(self.job, Import.State.DONE)

    def _note_progress(self, share: float) -> None:
        self.job.progress = share

    def _check(self, project: Project) -> None:
        self._hold()
        row = Import.objects.filter(pk=self.job.pk, cancelling=False)
        goes_on = row.update(progress=self.job.progress)
        # These counts fall only when the project is being deleted.
        has_fewer_questions = project.question_count < self.project.question_count
        if not goes_on or has_fewer_questions or project.record_count < self.project.record_count:
            raise _Cancelled

    def _hold(self) -> None:
        leases.keep(self._lease)

    def _discard(self) -> None:
        project, steps = self.project, Steps(self.project.pk, lambda _: self._hold())
        batches.discard(project, steps)
        if self.job.undone_at and self.job.records:
            brought = [name for name, _ in self.job.mapping]
            editing.take_back(project, self.job.records, brought, lambda _: self._hold())
        steps.delete(Media.objects.filter(project=project, file__startswith=self.job.media_folder))
        self._hold()
        storage.clear(self.job.media_folder)
