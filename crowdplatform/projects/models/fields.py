"""The fields: what is asked about each question."""

from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext

from assignment.field_task import FieldTask
from assignment.kinds import KINDS, Kind
from assignment.kinds.choice.task import ChoiceTask
from assignment.matching import MatchTask
from crowdplatform.projects.models.ranges import between
from taxonomy.labelset import LabelSet
from taxonomy.models import Label, Taxonomy

SIDES = {"A": "A", "B": "B", "both": "Both, by their letters", "neither": "Neither"}

_KEY = RegexValidator(
    r"\A[A-Za-z][A-Za-z0-9_-]*\Z", "Start with a letter, and use only letters, digits, _ and -."
)


class Field(models.Model):
    """One thing that is asked about each question. Read it from `Project.fields`, which is cached,
    and change it through `projects.fields`.
    """

    project = models.ForeignKey("Project", models.CASCADE, db_index=False, related_name="+")
    #: The order on the page. Values are stored under the key, which therefore never changes.
    position = models.PositiveSmallIntegerField(default=0)
    key = models.CharField(max_length=40, validators=[_KEY])
    # No `choices` here or below: registries hold them, so a new one needs no migration.
    kind = models.CharField(max_length=30, default="choice")
    title = models.CharField(max_length=200, blank=True)
    required = models.BooleanField(default=True)
    #: `{"field": key, "value": stored}`: it is asked only where that earlier field has that value.
    shown_if = models.JSONField(null=True, blank=True)
    #: Which of two compared columns it asks about. Blank leaves that to its words.
    side = models.CharField(max_length=10, blank=True, choices=SIDES)
    #: Its share in the choice of what to ask.
    weight = models.FloatField(default=1, validators=between(0, 1000))
    #: By the kind's `options`.
    options = models.JSONField(default=dict, blank=True)
    #: When it was added, made required or given another condition. Earlier HITs are not held to it.
    asked_since = models.DateTimeField(default=timezone.now, editable=False)

    taxonomy = models.OneToOneField(Taxonomy, models.PROTECT, null=True, editable=False)
    metric = models.CharField(max_length=30, default="accuracy")
    method = models.CharField(max_length=30, default="auto")
    target_label = models.ForeignKey(Label, models.PROTECT, null=True, blank=True, related_name="+")
    f_alpha = models.FloatField(default=0.5, validators=between(0, 1))
    sigma = models.FloatField(default=0.5, validators=between(0, 1))
    beta = models.FloatField(default=0.8, validators=between(0, 1))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="field_keyed_once")]

    def __str__(self) -> str:
        return self.title or "Label"

    @cached_property
    def type(self) -> Kind:
        return KINDS[self.kind](self, ValidationError, gettext)

    @cached_property
    def labels(self) -> LabelSet:
        assert self.taxonomy_id is not None, "This kind of field has no labels."
        return LabelSet.load(self.taxonomy_id)

    @cached_property
    def task(self) -> FieldTask:
        task = self.type.task()
        if isinstance(task, ChoiceTask) and self.project_id and self.project.match:
            return MatchTask(task.task, task.method)
        return task

    def table(self, values: list[Any]) -> Any:
        """Return stored values as a table for `task`."""
        return self.task.table([self.type.numeric(value) for value in values])
