from crowdplatform.accounts.models import User
from crowdplatform.projects.models import Event, Project, Worker


def log(project: Project, actor: User | None, message: str, worker: Worker | None = None) -> None:
    Event.objects.create(project=project, actor=actor, message=message, worker=worker)
