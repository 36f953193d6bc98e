"""What each of the dashboard's charts shows."""

from collections.abc import Sequence

from assignment.kinds.kind import Stored
from crowdplatform.console.parts.by_field import link
from crowdplatform.console.parts.charts import Bar, Bars, Curve, Histogram, Intervals, bars
from crowdplatform.console.parts.figures import percent
from crowdplatform.projects.fields import sides
from crowdplatform.projects.models import Answer, Field, Project, Round
from crowdplatform.results.quality import curve, workers
from crowdplatform.results.refit.summary import Summary

ROWS = 8
#: How many of the newest answers are searched for comments.
_RECENT = 200


def quality_against_spend(project: Project, summary: Summary, is_encoding: bool) -> Curve | None:
    lines = curve.stretches(project, None if is_encoding else summary.estimate)
    if len({spent for line in lines for spent, _ in line}) < 2:
        return None
    audit = summary.audit
    measured = [audit.low, audit.value, audit.high] if audit else []
    interval = [figure for figure in measured if figure is not None]
    return Curve.of(*lines, interval=interval if len(interval) == 3 else [])


def answers_per_question(summary: Summary) -> Histogram | None:
    counts = summary.answers_per_question
    return Histogram.of(counts) if any(counts[1:]) else None


def results_by_value(project: Project, field: Field, summary: Summary) -> Bars:
    """Return a bar for each of the commonest results, and one for the rest together."""
    counts = summary.value_counts
    rows = []
    for value, count in counts if len(counts) <= ROWS else counts[: ROWS - 1]:
        rows.append(
            Bar(field.type.text(value), count, f"{count:,}", _gallery(project, field, value))
        )
    if (rest := summary.answered - sum(row.value for row in rows)) > 0:
        # No length, because a long tail would dwarf the labels that are named.
        rows.append(Bar("All the others", 0, f"{rest:,}", is_rest=True))
    return bars(rows)


def confusions(project: Project, field: Field, confused: Sequence[Sequence[int]]) -> Bars:
    """Return a bar for each row of `confused`, which is (result, label given instead, answers)."""
    if not confused:
        return []
    name = field.type.label_names()
    return bars(
        Bar(
            f"{name[result]} → {name[said]}",
            count,
            f"{count:,}",
            _gallery(project, field, field.type.result(result)),
        )
        for result, said, count in confused[:ROWS]
    )


def busiest_workers(project: Project, field: Field) -> Bars:
    busiest = project.workers.filter(left_out=False).order_by("-answer_count", "number")[:ROWS]
    quality = workers.read(project, field, [worker.number for worker in busiest])
    rows = [
        Bar(worker.name, share, percent(share), link("worker", project, field, worker.pk))
        for worker in busiest
        if (share := quality[worker.number].accuracy) is not None
    ]
    return bars(sorted(rows, key=lambda bar: -bar.value), full=1)


def leaders(summary: Summary) -> Intervals | None:
    entries = summary.leaderboard
    return Intervals.of(entries, ROWS) if entries else None


def latest_comments(project: Project) -> list[tuple[Answer, Field, Stored]]:
    collected = [field for field in project.fields.values() if not field.type.is_inferred]
    if not collected:
        return []
    # Django drops a comparison with a negative number, which would let in all imported answers.
    since = max(project.last_answer - _RECENT, 0)
    recent = Answer.objects.filter(project=project, number__gt=since, worker__left_out=False)
    return [
        (answer, field, sides.with_key(project, text, sides.order_shown(project, answer)))
        for answer in recent.select_related("worker", "hit", "question").order_by("-number")
        for field in collected
        if (text := answer.values.get(field.key))
    ][: ROWS // 2]


def latest_rounds(project: Project) -> Bars:
    latest = project.rounds.defer("targets").order_by("-pk")[:ROWS]
    return bars(Bar(_round_title(each), each.size, f"{each.size:,}") for each in latest)


def _round_title(each: Round) -> str:
    if each.closed_at is None:
        return f"{each}, the latest"
    return f"{each}, {each.unfilled:,} unfilled" if each.unfilled else str(each)


def _gallery(project: Project, field: Field, value: Stored) -> str:
    return link("results", project, field, label=field.type.typed(value))
