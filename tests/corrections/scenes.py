from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.models import Project


def sound(project):
    """The project as it is now, once `verify` has found nothing."""
    project = Project.objects.get(pk=project.pk)
    assert verifying.faults(project, with_media=True) == []
    return project


def books(project):
    project = sound(project)
    return project.spent, sorted(project.workers.values_list("name", "earned"))
