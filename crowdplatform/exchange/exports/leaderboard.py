"""A row for each system that a field compares, best first."""

from collections.abc import Iterator, Sequence

from crowdplatform.exchange.exports.options import DIGITS, Options, Table
from crowdplatform.projects.models import Project
from crowdplatform.results.leaderboard import compute, ranked_field
from crowdplatform.results.refit.catching_up import current_leaderboard
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.field_evidence import FieldEvidence


def table(project: Project, options: Options) -> Table:
    field = ranked_field(project, options.field)

    def rows() -> Iterator[Sequence[object]]:
        if options.among is None:
            entries = current_leaderboard(project, field)
        else:
            evidence = FieldEvidence.of(Evidence.of_project(project), field)
            entries = compute(project, evidence, options.covered(evidence.whole.numbers))
        for entry in entries:
            scores = (round(score, DIGITS) for score in (entry.score, entry.low, entry.high))
            yield entry.system, *scores, entry.comparisons

    return Table(("system", "score", "low", "high", "comparisons"), rows())
