"""Deleting a project in short steps, so that other projects' workers are never held up."""

from decimal import Decimal

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage

from crowdplatform.accounts.models import User
from crowdplatform.projects.fields import field_edits, labels
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import (
    Answer,
    DiscardedAnswer,
    Hit,
    Media,
    Pair,
    Project,
    ProposalPart,
    Purchase,
    Question,
    Record,
    Settlement,
)
from crowdplatform.projects.models.money import format_money
from crowdplatform.projects.money import payouts
from crowdplatform.projects.steps import Steps, delete_pages


def delete(project: Project, owed_at_most: Decimal = Decimal(0)) -> None:
    """Delete it, unless its workers are owed more than the caller has agreed to write off.

    If this is cut short, what is left is an empty draft that can be deleted again.
    """
    with locked(project.pk) as project:
        if (owed := payouts.total_owed(project)) > owed_at_most:
            raise ValidationError(
                f"Not deleted: workers are now owed {format_money(owed)}. Pay them first."
            )
        project.state = Project.State.DRAFT
        project.question_count = project.shortfall = project.gold_count = 0
        project.last_settlement = project.settled_count = project.deleted_count = 0
        project.settled_by_reason, project.unchecked_events = {}, 0
        project.record_count, project.records_by_side = 0, {}
        project.proposal = project.pairing_due_at = None
        project.webhooks.all().delete()
        project.delivered.all().delete()
        project.bulk_edits.all().delete()
        project.has_webhooks = False
        project.revision += 1
        project.numbering += 1
        project.save()
        if hasattr(project, "encoding"):  # Or new questions would get the old ones' vectors.
            project.encoding.delete()
    media = Media.objects.filter(project=project)
    files = [name for row in media.values_list(*Media.FILES) for name in row if name]
    _delete_bulk(project)
    with locked(project.pk) as project:
        User.objects.filter(single_project=True, workers__project=project).delete()
        taxonomy_ids = labels.taxonomy_ids(project)
        project.delete()
        field_edits.delete_labels(taxonomy_ids)
    for name in files:
        default_storage.delete(name)


def _delete_bulk(project: Project) -> None:
    """Delete the rows that there can be millions of, so that the last transaction is short."""
    delete_pages(project.pk, project.vector_pages.all())
    delete_pages(project.pk, project.text_pages.all())
    delete_pages(project.pk, ProposalPart.objects.filter(project=project))
    for snapshot in project.snapshots.only("project"):
        delete_pages(project.pk, snapshot.pages.all())
    steps = Steps(project.pk)
    for model in (
        Settlement,
        Purchase,
        Answer,
        DiscardedAnswer,
        Hit,
        Question,
        Media,
        Pair,
        Record,
    ):
        steps.delete(model._base_manager.filter(project=project))
    steps.delete(project.workers.filter(user=None, earned=0))
