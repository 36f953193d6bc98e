"""Importing a table of records into a matching project."""

from collections.abc import Callable

from crowdplatform.exchange.importing.loading import in_bounded_steps
from crowdplatform.exchange.importing.plans import ImportPlan
from crowdplatform.exchange.importing.record_plans import RecordPlan
from crowdplatform.exchange.importing.staging.records import StagedRecords
from crowdplatform.exchange.importing.staging.stage import STEP, Stage
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.wording import counted
from crowdplatform.projects.models import Project


class RecordLoad:
    """An upload's records on their way into the project, as `Load` is for all else."""

    def __init__(
        self, plan: ImportPlan, stage: Stage, on_progress: Callable[[float], None]
    ) -> None:
        self.reading, self.job, self._on_progress = RecordPlan(plan), plan.job, on_progress
        hidden = {name: role is Role.HIDDEN for name, role in self.reading.roles.items()}
        self.records = StagedRecords(stage, hidden)

    def stage_rows(self) -> None:
        table = self.reading.table
        self.job.mapping = list(self.reading.roles.items())
        for step in in_bounded_steps(self.reading.rows(), STEP):
            self._on_progress(min(step[-1].row / max(table.length, 1), 1))
            self.records.add(step)
        if not (self.records.tally.added or self.records.tally.skipped):
            raise table.source.fault("There are no records in it.")

    def publish(self, project: Project) -> None:
        job, tally = self.job, self.records.tally
        message = f"Imported {counted(tally.added, 'records')} from “{job.name}”."
        first = project.record_count
        self.records.publish(project, job.actor, message)
        job.first_record = first if tally.added else None
        job.added, job.skipped = tally.added, tally.skipped
        job.notes = [*tally.notes, *self.reading.notes]
