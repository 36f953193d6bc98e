"""Deleting a project in short steps, so that other projects' workers are never held up."""

from collections.abc import Callable

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from crowdplatform.accounts.models import User
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Hit, Media, Project, Question
from taxonomy import examples
from taxonomy.models import Example

_STEP = 2000


def delete_in_steps(
    project: Project, rows: QuerySet, check: Callable[[], None] = lambda: None
) -> None:
    """`check` is called inside the lock before each step, and raises to stop."""
    while ids := list(rows.values_list("pk", flat=True)[:_STEP]):
        with locked(project.pk):
            check()
            rows.model._base_manager.filter(pk__in=ids).only("pk").delete()


def delete(project: Project) -> None:
    """If this is cut short, what is left is an empty draft that can be deleted again."""
    with locked(project.pk) as project:
        project.state = Project.State.DRAFT
        project.question_count = project.shortfall = project.gold_count = 0
        project.revision += 1
        project.save()
    for model in (Answer, Hit, Question):
        delete_in_steps(project, model.objects.filter(project=project))

    media = Media.objects.filter(project=project)
    files = [name for pair in media.values_list("file", "thumbnail") for name in pair if name]
    with locked(project.pk) as project:
        User.objects.filter(single_project=True, workers__project=project).delete()
        examples.discard(Example.objects.filter(label__taxonomy_id=project.taxonomy_id))
        project.delete()
        project.taxonomy.delete()
    for name in files:
        default_storage.delete(name)
