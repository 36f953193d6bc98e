"""Everything here can be made again from the facts, but for the results that were delivered."""

import uuid

from django.db import models
from django.db.models import Q

from crowdplatform.projects.models import Project


class Snapshot(models.Model):
    """One refit's outcome. Once published it never changes."""

    #: Raise it in any release that changes what a snapshot holds, or how it is worked out. A
    #: snapshot of another format counts as missing, so an upgrade only makes a refit due.
    FORMAT = 19

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.CASCADE, related_name="snapshots")
    #: The policy of the arm on whose answers it was fitted, or empty for all the answers.
    arm = models.CharField(max_length=30, default="", db_default="")
    published = models.BooleanField(default=False)
    #: The database's default marks the rows of release 1.0.0, which has no such column.
    format = models.PositiveSmallIntegerField(db_default=1)
    created_at = models.DateTimeField(auto_now_add=True)

    # What it covers.
    revision = models.PositiveIntegerField()
    question_count = models.PositiveIntegerField()
    last_answer = models.PositiveBigIntegerField()
    round_number = models.PositiveIntegerField()
    last_settlement = models.PositiveBigIntegerField(db_default=0)
    last_batch = models.PositiveIntegerField(db_default=0)
    rewrites = models.PositiveIntegerField(db_default=0)
    #: Whether its refit went on from the snapshot before: see `refit.warm_start`.
    is_warm = models.BooleanField(db_default=False)
    #: Of every kind: imported ones and predictions too.
    answer_count = models.PositiveBigIntegerField(db_default=0)
    #: A digest of the settings and the labels that its arrays make sense under.
    basis = models.CharField(max_length=64)

    # Packed arrays, each read only by who needs it.
    model = models.BinaryField()
    workers = models.BinaryField()
    #: A `results.summary.Summary` for each field, by key.
    summary = models.JSONField()
    #: For an arm, how each field's results did in the audit: see `results.arms.scoring`.
    scores = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "arm"],
                condition=Q(published=True),
                name="one_published_snapshot",
            )
        ]

    def __str__(self) -> str:
        return f"Snapshot of {self.project} at answer {self.last_answer}"


class SnapshotPage(models.Model):
    """One field's beliefs about a run of questions, so that nobody has to load all of it.

    Pages also hold, in `results` alone, the pieces of whatever else is too large for one write.
    """

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, db_index=False, related_name="pages")
    #: The field's key, or one of the names in `snapshots`.
    field = models.CharField(max_length=50, default="label")
    number = models.PositiveIntegerField()
    beliefs = models.BinaryField()
    #: The `reporting.COLUMNS`.
    results = models.BinaryField()
    #: What later answers are folded into. Empty where the questions have no prior.
    prior = models.BinaryField(default=b"")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["snapshot", "field", "number"], name="page_once")
        ]

    def __str__(self) -> str:
        return f"Page {self.number} of {self.snapshot}"


class Delivered(models.Model):
    """The results as the requester took them away: see `results.delivered`.

    A project keeps its latest final one, and at most one provisional one that came after.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="delivered")
    created_at = models.DateTimeField(auto_now_add=True)
    #: A provisional one binds only once new questions have followed it.
    is_final = models.BooleanField()
    #: False while its pages are being written.
    is_whole = models.BooleanField(default=False)

    # The project as it then was.
    revision = models.PositiveIntegerField()
    question_count = models.PositiveIntegerField()
    last_answer = models.PositiveBigIntegerField()
    #: Any answer with a higher id, given here or imported, came later.
    last_answer_id = models.PositiveBigIntegerField()
    #: How many questions had been audited.
    audited = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"Results of {self.project} at answer {self.last_answer}"


class DeliveredPage(models.Model):
    """One field's delivered results for the questions of one `SnapshotPage`.

    In a matching project it has the clusters of a run of records instead.
    """

    delivered = models.ForeignKey(Delivered, models.CASCADE, db_index=False, related_name="pages")
    field = models.CharField(max_length=40)
    number = models.PositiveIntegerField()
    #: A digest of the field's settings. Under others, the page does not apply.
    basis = models.CharField(max_length=64)
    results = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["delivered", "field", "number"], name="delivered_page_once"
            )
        ]

    def __str__(self) -> str:
        return f"Page {self.number} of {self.delivered}"


class Judged(models.Model):
    """How far a project has been searched for results to settle."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    snapshot_id = models.UUIDField()
    revision = models.PositiveIntegerField()
    last_answer = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"{self.project} judged up to answer {self.last_answer}"


class QualityPoint(models.Model):
    """The model's own estimate at some level of spending."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="quality_points")
    spent = models.FloatField()
    metric = models.CharField(max_length=30)
    estimate = models.FloatField()
    #: What the fit had besides bought answers: see `quality.curve`.
    aids = models.CharField(max_length=220, blank=True, default="")

    def __str__(self) -> str:
        return f"{self.estimate:.3f} at {self.spent:g}"
