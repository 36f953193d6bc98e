"""The background job that gives each arm a snapshot of its own, fitted on its answers alone."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from crowdplatform.projects import size
from crowdplatform.projects.arms import lineup
from crowdplatform.projects.models import Arm, Project
from crowdplatform.results import snapshots
from crowdplatform.results.arms import scoring
from crowdplatform.results.refit import refitting
from crowdplatform.results.refit.fitting import fit_fields

JOB = "refit_arms"


def due() -> QuerySet[Project]:
    return Project.objects.filter(pk__in=_behind().values("project"), question_count__gt=0)


def rows(project: Project) -> int:
    return size.rows(project) * project.arms.count()


def refit(project_id: int, also: str = "") -> None:
    """Refit the arms that are behind, and the arm that `also` names. Safe to run twice."""
    project = Project.objects.filter(pk=project_id, question_count__gt=0).first()
    wanted = {also, *_behind().filter(project=project_id).values_list("policy", flat=True)}
    for view in lineup.views(project) if project else ():
        if view.arm in wanted:
            fitted = fit_fields(view)
            refitting.publish(view, fitted, scoring.scores(view, fitted))


def _behind() -> QuerySet[Arm]:
    """While the project runs, a few new answers can be folded in for a while."""
    can_wait = Q(
        project__state=Project.State.RUNNING,
        created_at__gt=timezone.now() - refitting.LONGEST_FOLDING,
        last_answer__gt=OuterRef("bought") / (1 + refitting.NEW_SHARE),
    )
    good_enough = snapshots.readable(OuterRef("policy")).filter(
        Q(last_answer=OuterRef("bought")) | can_wait,
        project=OuterRef("project"),
        revision=OuterRef("project__revision"),
        round_number=OuterRef("round_number"),
    )
    return Arm.objects.filter(~Exists(good_enough))
