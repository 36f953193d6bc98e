"""Importing a table of records into a matching project."""

from collections.abc import Callable, Sequence

from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.importing.loading import in_bounded_steps
from crowdplatform.exchange.importing.plans import ImportPlan
from crowdplatform.exchange.importing.record_plans import RecordPlan
from crowdplatform.exchange.importing.staging.records import StagedRecords
from crowdplatform.exchange.importing.staging.stage import STEP, Stage
from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers import records
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.readers.uploads.source import Source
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
        self.records.publish(project, job.actor, message)
        job.added, job.skipped = tally.added, tally.skipped
        job.notes = [*tally.notes, *self.reading.table.notes]


def queue(
    project: Project,
    actor: User,
    source: Source,
    side: str = "",
    columns: Sequence[str] | None = None,
    id_column: str = "",
) -> Import:
    """Upload a table of records, and start its import without a preview.

    `columns` are the only ones to show and compare. They and the `id_column` are guessed if they
    are not given.
    """
    roles = {}
    if columns is not None:
        for name, guess in records.guess_roles(read_table(source)).items():
            is_id = guess is Role.ID and not id_column
            roles[name] = Role.SHOWN if name in columns else Role.ID if is_id else Role.HIDDEN
    roles |= {id_column: Role.ID} if id_column else {}
    job = imports.upload(project, actor, [source])
    return imports.start(job, actor, Import.Kind.RECORDS, roles=roles, choices={"side": side})
