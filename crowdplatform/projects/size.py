"""How much data a project holds, which decides where and how often it is worked on."""

from django.db.models import Sum

from crowdplatform.projects.models import Project

#: Fitting this many tags takes about as long as fitting one field with a single value.
_TAGS_A_FIELD = 10


def answer_count(project: Project) -> int:
    """Count the project's answers of every kind, imported ones and predictions included."""
    given: int = project.workers.aggregate(total=Sum("answer_count", default=0))["total"]
    return given - project.discarded_count


def rows(project: Project) -> int:
    """Return how much there is to fit: questions plus answers, once for each field.

    Every tag has a model of its own, so a field of tags counts several times.
    """
    fields = project.fitted_fields
    tags = sum(len(each.labels) for each in fields if each.type.is_list and each.type.has_labels)
    return (project.question_count + answer_count(project)) * (len(fields) + tags // _TAGS_A_FIELD)
