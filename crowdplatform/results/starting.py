"""Starting a project so that its first HIT is worth handing out."""

from crowdplatform.accounts.models import User
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project, Worker
from crowdplatform.projects.people import members
from crowdplatform.results.refit.catching_up import catch_up


def start(project: Project, actor: User) -> Project:
    """Start a project. One that matches records is also fitted, if it is small.

    Only a fit tells which pairs are in doubt, and most are not.
    """
    project = setup.start(project, actor)
    if project.match:
        catch_up(project)
    return project


def start_and_join(project: Project, actor: User) -> Worker:
    """Make a requester a worker in their project, and start it if it is a draft."""
    if project.state == Project.State.DRAFT:
        start(project, actor)
    with locked(project.pk) as project:
        return members.add_account(project, actor)
