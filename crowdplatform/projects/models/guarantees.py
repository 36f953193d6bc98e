"""A promise about a field's results, and the labels that the requester gave for it."""

from django.db import models
from django.utils import timezone

from assignment.quality.guarantee import Promise
from crowdplatform.projects.models.fields import Field
from crowdplatform.projects.models.project import Project
from crowdplatform.projects.models.questions import Question
from taxonomy.models import Label


class Guarantee(models.Model):
    """What a requester wants of one field's results, and the draw that is to prove it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="guarantees")
    field = models.OneToOneField(Field, models.CASCADE, related_name="+")
    accuracy = models.FloatField(null=True)
    precision = models.FloatField(null=True)
    recall = models.FloatField(null=True)
    #: The label that precision and recall are of.
    target = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="+")
    #: A digest of the settings and the labels that its arrays make sense under.
    basis = models.CharField(max_length=64)
    #: Packed arrays of the results as they stood, and of each `assignment.quality.sweep.Sweep`.
    design = models.BinaryField()
    #: Packed arrays of the results that labels showed to be right or wrong. They speak for
    #: questions that are deleted or replaced later, whose labels go with them.
    verdicts = models.BinaryField(default=b"")
    #: The numbers of the questions that were skipped, and of those that were started afresh.
    skipped = models.JSONField(default=list)
    replaced = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    #: When it was first found to be met.
    met_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        """The promise, as in "at least 95% accuracy"."""
        of_target = f" for “{self.target.name}”" if self.target else ""
        figures = self.promise._asdict().items()
        parts = [f"{100 * least:g}% {name}" for name, least in figures if least is not None]
        return f"at least {' and '.join(parts)}{of_target}"

    @property
    def promise(self) -> Promise:
        return Promise(self.accuracy, self.precision, self.recall)


class GuaranteeLabel(models.Model):
    """What a requester said of a question that a guarantee drew.

    Like an audit's label, it replaces the result and never fits the model. Unlike one, it is no
    part of a fair sample, since the least sure results are drawn most.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="guarantee_labels")
    question = models.OneToOneField(Question, models.CASCADE, related_name="+")
    #: As in `Answer.values`.
    values = models.JSONField()

    def __str__(self) -> str:
        return f"Label of {self.question}"
