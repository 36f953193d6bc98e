"""Everything here can be made again from the questions."""

from django.db import models

from crowdplatform.projects.models import Project


class TextPage(models.Model):
    """The searchable text of a run of questions, which is far quicker to read than their rows."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="text_pages")
    #: The project's `numbering` when it was written. Under another, it is out of date.
    numbering = models.PositiveIntegerField()
    number = models.PositiveIntegerField()
    #: Whether the questions hold too much text to keep a copy of. They are then read themselves.
    is_too_long = models.BooleanField(default=False)
    #: See `search.sieves`. It comes before the text, which SQLite would otherwise read through.
    sieve = models.BinaryField()
    #: A line of folded text for each question.
    text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "numbering", "is_too_long", "number"], name="text_page_once"
            )
        ]

    def __str__(self) -> str:
        return f"Text page {self.number} of {self.project}"
