"""Questions, the files that they show, and the audit's labels for them."""

from typing import Any, Self, TypedDict

from django.db import models
from django.db.models import F, Q

from crowdplatform.accounts.models import User
from crowdplatform.projects.models.project import Project


class Decision(TypedDict):
    """How the requester came to give one field's value for one question."""

    #: Whether the value checks workers. Otherwise it is an overrule.
    gold: bool
    #: The id of the question's newest answer at the time, or 0.
    after: int
    #: Whether the requester could see those answers. Requesters mostly step in where the crowd is
    #: wrong, so answers that they saw are no fair test of anyone.
    seen: bool


class QuestionQuerySet(models.QuerySet["Question"]):
    def numbered(self, project: Project) -> Self:
        """Return a row for each place in the project's arrays, deleted questions' empty rows
        included.
        """
        return self.filter(project=project, number__lt=project.question_count)

    def of(self, project: Project) -> Self:
        """Return the project's questions, without deleted ones and those of an unfinished
        import.
        """
        return self.numbered(project)._not_deleted(project)

    def visible(self, project: Project) -> Self:
        """Return the same questions as `of`, but let the other filters choose the index.

        SQLite would take the index of numbers and walk the whole project. Adding 0 rules that out.
        """
        return self.published(project)._not_deleted(project)

    def not_withdrawn(self, project: Project) -> Self:
        """Return the `visible` questions that are not withdrawn, by the index of roles alone.

        A deleted question is a withdrawn one.
        """
        roles = [role for role in Question.Role.values if role != Question.Role.WITHDRAWN]
        return self.published(project).filter(role__in=roles)

    def published(self, project: Project) -> Self:
        """Return the same rows as `numbered`, but let the other filters choose the index."""
        rows = self.filter(project=project).alias(row=F("number") + 0)
        return rows.filter(row__lt=project.question_count)

    def with_place(self) -> Self:
        """Add `place`, the number again. Ordering a few rows by it spares SQLite a walk through
        the index of numbers, as in `visible`.
        """
        return self.annotate(place=F("number") + 0)

    def deleted_numbers(self, project: Project) -> list[int]:
        if not project.deleted_count:
            return []
        withdrawn = self.filter(project=project, role=Question.Role.WITHDRAWN)
        numbers = withdrawn.filter(deleted_at__isnull=False).values_list("number", flat=True)
        return [number for number in numbers if number < project.question_count]

    def _not_deleted(self, project: Project) -> Self:
        """Leave out deleted questions, if there are any.

        Without the filter, a count needs only an index.
        """
        return self.filter(deleted_at=None) if project.deleted_count else self

    def undecided(self) -> Self:
        """Return the questions that the crowd still has to decide: those open and not settled."""
        return self.filter(is_open=True, settlement=None)


class Question(models.Model):
    class Role(models.TextChoices):
        OPEN = "open"
        GOLD = "gold"
        OVERRULED = "overruled"
        WITHDRAWN = "withdrawn"

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    #: Counts from 0 within the project: the question's row in every array.
    number = models.PositiveIntegerField()
    #: The requester's own id.
    name = models.CharField(max_length=500)
    #: Text by column.
    data = models.JSONField(default=dict)
    #: `Media` ids by column, for the columns that name an uploaded file.
    media = models.JSONField(default=dict)
    #: A question is gold if any field is, and overruled once the crowd has nothing left to decide.
    role = models.CharField(max_length=10, choices=Role, default=Role.OPEN)
    #: Whether the crowd still has to decide a field. Gold is open while a required one is unknown.
    is_open = models.BooleanField(default=True)
    #: The requester's own values for some or all of the fields, as in `Answer.values`.
    known = models.JSONField(null=True)
    #: A `Decision` for each key of `known`. Change both through `questions.decisions`.
    decisions = models.JSONField(null=True)
    #: People's answers, with imported ones and without those that were withdrawn with consent.
    answer_count = models.PositiveIntegerField(default=0)
    #: Those that are complete, of workers who are not left out: what r_min and r_max count.
    counted_answers = models.PositiveIntegerField(default=0)
    #: A reviewer sent it back: it is handed out first until it has this many counted answers.
    wanted_answers = models.PositiveIntegerField(null=True)
    #: While it is settled, the number of the feed's event that holds its frozen results.
    settlement = models.PositiveBigIntegerField(null=True)
    #: `counted_answers` when it was last found too unsure to settle. It may have one more.
    judged_answers = models.PositiveIntegerField(null=True)
    #: A deleted question leaves a tombstone: a withdrawn row with no content, id or answers.
    deleted_at = models.DateTimeField(null=True)

    objects = QuestionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="question_numbered_once"),
            models.UniqueConstraint(fields=["project", "name"], name="question_named_once"),
            models.CheckConstraint(
                condition=Q(role="gold", known__isnull=False)
                | Q(role="overruled", known__isnull=False, is_open=False)
                | Q(role="open", is_open=True)
                | Q(role="withdrawn", is_open=False),
                name="facts_fit_role",
            ),
        ]
        indexes = [
            models.Index(
                fields=["project", "role", "counted_answers", "number"], name="least_answered"
            ),
            # These two keep a HIT from walking past all that a long-running project has settled.
            models.Index(
                fields=["project", "counted_answers", "number"],
                condition=Q(is_open=True, settlement=None),
                name="least_answered_unsettled",
            ),
            models.Index(
                fields=["project", "number"],
                condition=Q(judged_answers__isnull=False),
                name="oldest_unsure",
            ),
            models.Index(fields=["project"], condition=Q(known__isnull=False), name="known_values"),
            models.Index(
                fields=["project"], condition=Q(wanted_answers__isnull=False), name="sent_back"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_undecided(self) -> bool:
        return self.is_open and self.settlement is None

    @property
    def gold(self) -> dict[str, Any]:
        """The known values that check workers, by field key."""
        known, decisions = self.known or {}, self.decisions or {}
        return {key: known[key] for key, decision in decisions.items() if decision["gold"]}


class Media(models.Model):
    """An uploaded picture, sound or film, stored under a generated name."""

    FILES = ("file", "thumbnail", "original")

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    #: The path that it was uploaded under. Workers never see it.
    name = models.CharField(max_length=500)
    #: What workers get.
    file = models.FileField()
    thumbnail = models.FileField(blank=True)
    #: A picture as it was uploaded, metadata and all. Only downloads hold it.
    original = models.FileField(blank=True)
    #: SHA-256 of what was uploaded. Release 1.0.0 kept neither this nor the original.
    digest = models.CharField(max_length=64, blank=True)
    content_type = models.CharField(max_length=50)
    #: The upright original's, in pixels. Read them through `questions.pictures.sizes`.
    width = models.PositiveIntegerField(null=True)
    height = models.PositiveIntegerField(null=True)
    #: A question has stopped showing it. It is due to be deleted, unless another shows it too.
    released_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "media"
        indexes = [
            models.Index(
                fields=["project"], condition=Q(released_at__isnull=False), name="released_media"
            )
        ]

    def __str__(self) -> str:
        return self.name


class AuditDesign(models.Model):
    """What a project's audit was drawn from: see `assignment.quality.sampling`."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    #: A packed array of each question's stratum. Later questions are in none until the next draw.
    strata = models.BinaryField()

    def __str__(self) -> str:
        return f"Audit of {self.project}"


class AuditLabel(models.Model):
    """A question drawn for the audit. Its values measure the results and never fit them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="audit_labels")
    question = models.OneToOneField(Question, models.CASCADE, related_name="+")
    #: As in `Answer.values`; null until it is audited.
    values = models.JSONField(null=True)
    #: The auditor could not tell.
    skipped = models.BooleanField(default=False)
    #: It was changed afterwards, when the result could have been seen.
    corrected = models.BooleanField(default=False)
    auditor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Audit of {self.question}"
