"""The estimate of quality as the budget is spent.

An estimate also moves when the questions have been encoded, and when imported answers or a model
join in. Each point says which of those it had, so that no such step is credited to spending.
"""

from itertools import groupby

from crowdplatform.learning import progress
from crowdplatform.projects.models import Project, Worker
from crowdplatform.results.models import QualityPoint

#: (spent, estimate) pairs, between which only spending has made a difference.
Stretch = list[tuple[float, float]]


def aids(project: Project) -> str | None:
    """Name what a fit has besides bought answers, or return None while encoding is under way."""
    encoding = progress.read(project)
    if encoding.state == progress.State.ENCODING:
        return None
    unbought = project.workers.filter(kind__in=[Worker.Kind.IMPORTED, Worker.Kind.MODEL])
    others = unbought.filter(answer_count__gt=0).count()
    encoder = encoding.encoder if encoding.state == progress.State.READY else ""
    return f"{encoder} {others or ''}".strip()


def record(project: Project, estimate: float | None, had: str | None) -> None:
    """Keep a point for each 5% more spent at first, and then for each 1% of the budget.

    `had` is what `aids` said before the fit. A change in that is always kept.
    """
    if estimate is None or had is None:
        return
    spent, metric = float(project.spent), project.main_field.metric
    last = project.quality_points.filter(metric=metric).order_by("pk").last()
    least = min(last.spent / 20, float(project.budget) / 100) if last else 0
    if last is None or last.aids != had or spent - last.spent > least:
        QualityPoint.objects.create(
            project=project, spent=spent, metric=metric, estimate=estimate, aids=had
        )


def stretches(project: Project, latest: float | None) -> list[Stretch]:
    """Return the curve, ending with the `latest` estimate if there is one."""
    charted = project.quality_points.filter(metric=project.main_field.metric).order_by("pk")
    rows = charted.values_list("aids", "spent", "estimate")
    found = [{s: e for _, s, e in run} for _, run in groupby(rows, key=lambda row: row[0])]
    if found and latest is not None:
        found[-1][float(project.spent)] = latest
    return [sorted(points.items()) for points in found]
