"""A row for each decision on the consent text, in time order, and the workers' latest ones."""

from crowdplatform.exchange.exports.options import Options, Table
from crowdplatform.projects.models import Consent, Project
from crowdplatform.projects.people import consent

COLUMNS = ("consent", "consent_version", "consent_time")


def table(project: Project, options: Options) -> Table:
    rows = ((each.worker.name, *_cells(each)) for each in consent.records(project).iterator())
    return Table(("worker", *COLUMNS), rows)


def latest_by_worker(project: Project) -> dict[int, tuple[object, ...]]:
    return {each.worker_id: _cells(each) for each in consent.records(project).iterator()}


def _cells(record: Consent) -> tuple[object, ...]:
    decision = consent.Decision.ACCEPTED if record.accepted else consent.Decision.DECLINED
    return decision.value, record.version, record.created_at.isoformat("T", "seconds")
