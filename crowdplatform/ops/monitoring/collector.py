"""Reading each metric from the database. docs/operators.md lists them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import accumulate
from typing import Any

from django.conf import settings
from django.db.models import Count, Q
from django.utils import timezone
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from crowdplatform.background.models import Heartbeat
from crowdplatform.ops.models import EncodingBacklog, LockWaitBucket
from crowdplatform.ops.monitoring import backlogs, health, lock_waits
from crowdplatform.projects.models import Hit, Project
from crowdplatform.webhooks.queue import oldest_undelivered_age


class SiteCollector(Collector):
    def collect(self) -> Iterable[Metric]:
        projects = list(Project.objects.order_by("pk"))
        return [*_work(projects), _lock_waits(), *_background(projects)]


def _work(projects: list[Project]) -> Iterator[Metric]:
    # These columns are all in one index, so no HIT's row is read.
    counts = Hit.objects.values("project").annotate(
        taken=Count("*"),
        submitted=Count("state", filter=Q(state=Hit.State.SUBMITTED)),
        held=Count("state", filter=Q(state=Hit.State.OPEN, expires_at__gt=timezone.now())),
    )
    hits: dict[int, Mapping[str, Any]] = {row["project"]: row for row in counts}
    for family, name, meaning in [
        (CounterMetricFamily, "taken", "HITs handed out, those of quizzes and audits too."),
        (CounterMetricFamily, "submitted", "HITs submitted."),
        (GaugeMetricFamily, "held", "HITs that are open and have not expired."),
    ]:
        values = {p.pk: hits[p.pk][name] if p.pk in hits else 0 for p in projects}
        yield _by_project(family, f"hits_{name}", meaning, values)
    answers = {project.pk: project.last_answer for project in projects}
    yield _by_project(CounterMetricFamily, "answers", "Answers given on this site.", answers)


def _lock_waits() -> Metric:
    stored = LockWaitBucket.objects.in_bulk()
    buckets = [stored.get(number, LockWaitBucket()) for number in range(len(lock_waits.BOUNDS))]
    counts = accumulate(bucket.count for bucket in buckets)
    return HistogramMetricFamily(
        "crowdplatform_lock_wait_seconds",
        "Waits for a project's lock, in every process.",
        buckets=list(zip(map(floatToGoString, lock_waits.BOUNDS), counts, strict=True)),
        sum_value=sum(bucket.seconds for bucket in buckets),
    )


def _background(projects: list[Project]) -> Iterator[Metric]:
    yield _by_project(
        GaugeMetricFamily,
        "refit_age_seconds",
        "The age of the oldest answer or change that no refit covers, or 0.",
        {project.pk: _age(backlogs.unfitted_since(project)) for project in projects},
    )
    unencoded_since = dict(EncodingBacklog.objects.values_list("project_id", "since"))
    yield _by_project(
        GaugeMetricFamily,
        "encoding_age_seconds",
        "How long some questions have been waiting for a vector, or 0.",
        {project.pk: _age(unencoded_since.get(project.pk)) for project in projects},
    )
    yield GaugeMetricFamily(
        "crowdplatform_webhook_age_seconds",
        "The age of the oldest event that an active webhook has yet to deliver, or 0.",
        oldest_undelivered_age().total_seconds(),
    )
    age = Heartbeat.age()
    yield GaugeMetricFamily(
        "crowdplatform_tick_age_seconds",
        "Since background work was last looked for. It is noted every 10 seconds.",
        float("inf") if age is None else age.total_seconds(),
    )
    if settings.REDIS_URL:
        yield GaugeMetricFamily("crowdplatform_redis_up", "1 if it answers.", health.is_redis_up())


def _by_project(
    family: Callable[..., Any], name: str, meaning: str, values: dict[int, Any]
) -> Metric:
    metric = family(f"crowdplatform_{name}", meaning, labels=["project"])
    for project_id, value in values.items():
        metric.add_metric([str(project_id)], value)
    return metric


def _age(since: datetime | None) -> float:
    return (timezone.now() - since).total_seconds() if since else 0
