"""A taxonomy, its labels and their example pictures."""

from django.db import models
from mptt.models import MPTTModel, TreeForeignKey

from taxonomy.names import MAX_NAME_LENGTH


class Taxonomy(models.Model):  # type: ignore[django-manager-missing]  # MPTT is untyped
    """One project's labels. A flat list is a tree of depth one.

    The labels hang from a nameless root, in the MPTT tree whose `tree_id` is this row's id. So no
    two taxonomies share a tree, and locking this row is enough for any write.
    """

    class Meta:
        verbose_name_plural = "taxonomies"

    def __str__(self) -> str:
        return f"Taxonomy {self.pk}"

    @property
    def listed(self) -> models.QuerySet["Label"]:
        """The labels in listed order, without the nameless root and the merged ones."""
        return self.labels.filter(parent__isnull=False, merged_into=None).order_by("position", "id")


class Label(MPTTModel):
    taxonomy = models.ForeignKey(Taxonomy, models.CASCADE, related_name="labels")
    parent = TreeForeignKey("self", models.CASCADE, null=True, related_name="children")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    position = models.PositiveIntegerField(default=0, help_text="Listed order, which breaks ties.")
    description = models.TextField(blank=True)
    synonyms = models.JSONField(default=list, blank=True)
    #: What files called it before it was renamed or moved, so that they can still be read.
    former_names = models.JSONField(default=list, editable=False)
    retired = models.BooleanField(default=False, help_text="Keeps its answers, but is not offered.")
    merged_into = models.ForeignKey("self", models.RESTRICT, null=True, related_name="aliases")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["parent", "name"],
                condition=models.Q(merged_into=None),
                name="no_twin_siblings",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Example(models.Model):
    """A picture that shows workers what a label means."""

    label = models.ForeignKey(Label, models.CASCADE, related_name="examples")
    file = models.FileField()
    content_type = models.CharField(max_length=50)

    def __str__(self) -> str:
        return f"Example of {self.label}"
