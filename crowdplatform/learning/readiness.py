"""Whether a project can learn, which it must before its results are left to content."""

from django.core.exceptions import ValidationError

from crowdplatform.learning import inputs, progress
from crowdplatform.learning.encoders import BUILT_IN, pretrained
from crowdplatform.learning.encoders.encoder import EncoderError
from crowdplatform.projects.models import Project, Question


def obstacle(project: Project) -> str:
    """Return why some questions will get no vector, and what to do. It is empty if all will."""
    if not (project.learn and project.question_total):
        return ""
    status = progress.read(project)
    # Vectors show that encoding works, if only on another machine that has the extra.
    if status.problem or status.encoded:
        return status.problem
    columns = inputs.shown_columns(project)
    try:
        name = project.encoder or inputs.fitting_encoder(columns)
        if name != BUILT_IN:
            pretrained.check_installed(name)
        if reads := inputs.known_to_read(name):
            inputs.columns_read(name, reads, columns)
    except EncoderError as error:
        return str(error)
    return ""


def check(project: Project) -> None:
    """Refuse to start where neither content nor the budget can give every question a result."""
    if project.r_min or not project.learn:  # The budget is already known to cover r_min.
        return
    unanswered = Question.objects.of(project).undecided().filter(counted_answers=0).count()
    unread = min(unanswered, project.question_total - progress.read(project).encoded)
    needed = project.spent + unread * project.price
    if project.budget < needed and (reason := obstacle(project)):
        raise ValidationError(
            f"This project cannot learn, and its budget does not buy an answer to each of "
            f"{unread:,} questions, so some would get no result. Raise the budget to "
            f"{project.spending(needed)} and set r_min to 1, or mend this: {reason}"
        )
