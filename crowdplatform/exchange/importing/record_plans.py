"""How an upload is to be read as records."""

from collections.abc import Iterator
from functools import cached_property

from crowdplatform.exchange.importing.plans import ImportPlan
from crowdplatform.exchange.readers import records
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.readers.records import RecordRow
from crowdplatform.exchange.readers.tables.cells import is_total
from crowdplatform.exchange.readers.uploads.source import BadFile
from crowdplatform.projects.models import Project
from crowdplatform.projects.records import columns


class RecordPlan:
    """The columns and the side of an upload: as the requester chooses, or else by a guess."""

    def __init__(self, plan: ImportPlan) -> None:
        self.job, self.project, self.table = plan.job, plan.project, plan.plain_table
        if plan.bundle.media:
            raise BadFile("Records come as one table. To show pictures, put their URLs in it.")
        self.side = self.job.choices.get("side", "")
        self._sides, self._totals = "", set[int]()
        if self.project.match == Project.Match.BETWEEN and not self.side:
            self._sides = records.side_column(self.table)
            empty = (side for side in columns.SIDES if side not in self.project.records_by_side)
            self.side = "" if self._sides else next(empty, "")

    @cached_property
    def roles(self) -> dict[str, Role]:
        """The role of each column. One that the project has already stays shown or hidden."""
        roles = records.guess_roles(self.table)
        hidden = columns.hiding(self.project, self.side)
        for name in (name for name in roles if name.casefold() in hidden):
            roles[name] = Role.HIDDEN if hidden[name.casefold()] else Role.SHOWN
        chosen = {self.table.named(name): Role(role) for name, role in self.job.roles}
        if Role.GOLD in chosen.values():
            raise self.table.source.fault("Records have no gold. Hide a column of true clusters.")
        if Role.ID in chosen.values():
            roles = {name: Role.HIDDEN if was is Role.ID else was for name, was in roles.items()}
        return roles | chosen

    def rows(self) -> Iterator[RecordRow]:
        if self.project.match == Project.Match.BETWEEN and not (self.side or self._sides):
            raise self.table.source.fault("Choose which table it adds to: left or right.")
        for record in records.read(self.table, self.roles, self.side, self._sides):
            filled = filter(None, record.data.values())
            if "" in record.data.values() and any(map(is_total, (record.id, next(filled, "")))):
                self._totals.add(record.row)
            yield record

    @property
    def notes(self) -> list[str]:
        """Notes on how the table is read, and on the rows that have been read so far."""
        advice = "looks like a total, but is read as a record. If it is none, delete it."
        return [*self.table.notes, *(f"Row {row:,} {advice}" for row in sorted(self._totals)[:10])]
