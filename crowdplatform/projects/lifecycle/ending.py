"""When a locked project is finished, and when it opens again. The caller saves it."""

from crowdplatform.projects import history, notices
from crowdplatform.projects.arms import books
from crowdplatform.projects.models import Notice, Project, Question


def finish(project: Project, ending: Project.Ending) -> None:
    project.state, project.ending = Project.State.FINISHED, ending
    history.log(project, None, f"Finished. {ending.label}")
    notices.post(project, Notice.Type.PROJECT_FINISHED, ending=ending.value)


def finish_if_done(project: Project) -> None:
    if project.state == Project.State.RUNNING and (ending := _hard_ending(project)):
        finish(project, ending)


def reconsider(project: Project) -> None:
    """Reopen or finish the project, after a change that may have made more work or less."""
    if project.state == Project.State.FINISHED and not _hard_ending(project):
        project.state, project.ending = Project.State.RUNNING, ""
        history.log(project, None, "Reopened.")
    finish_if_done(project)


def reconsider_after_undo(project: Project) -> None:
    """Do as `reconsider`, unless the project stopped early: an undo is no reason to spend more."""
    if project.ending not in (Project.Ending.TARGET, Project.Ending.NO_GAIN):
        reconsider(project)


def _hard_ending(project: Project) -> Project.Ending | None:
    if project.compare:
        return books.ending(project)
    if project.budget - project.spent < project.price:
        return Project.Ending.BUDGET
    if project.pairing_due_at:  # More questions are on their way.
        return None
    # A project that settles has no last question: it waits for more.
    if project.settle_at is None and project.r_max is not None and project.shortfall == 0:
        with_room = Question.objects.undecided().filter(
            project=project, counted_answers__lt=project.r_max
        )
        if not with_room.exists():
            return Project.Ending.R_MAX
    return None
