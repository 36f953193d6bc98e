"""The most useful thing to do next in a project. `dashboard/next_step.html` has the words."""

from typing import Any

from crowdplatform.console.progress.crowd import Crowd
from crowdplatform.exchange.models import Import
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project
from crowdplatform.projects.review import auditing
from crowdplatform.results.refit.summary import Summary

#: Results that are inferred from fewer answers than this are not yet worth the work of an audit.
FEWEST_TO_AUDIT = 50
_UNFINISHED = (
    Import.State.UPLOADED,
    Import.State.QUEUED,
    Import.State.RUNNING,
    Import.State.FAILED,
)


def of_draft(project: Project) -> dict[str, Any]:
    """Return the step's name as `step`, with what its words need."""
    if project.question_count or project.record_count:
        problems = setup.problems(project)
        if not problems:
            return {"step": "try"}
        if project.question_count:
            return {"step": "mend", "problems": problems}
    unfinished = project.imports.filter(state__in=_UNFINISHED, holds_files=True)
    if job := unfinished.defer("files", "ignored").order_by("pk").last():
        return {"step": "importing" if job.is_under_way else "finish_import", "job": job}
    return {"step": "add"}


def of_started(project: Project, crowd: Crowd, summary: Summary) -> dict[str, Any]:
    """Return the step's name as `step`, with what its words need."""
    if project.state != Project.State.RUNNING:
        return {"step": project.state}
    if not (crowd.answers or crowd.models):
        return {"step": "first_answers"}
    if to_audit := project.audit_labels.filter(auditing.WAITING).count():
        return {"step": "finish_audit", "to_audit": to_audit}
    if summary.audit:
        return {"step": "audited"}
    is_inferred = summary.uses_content or project.match or crowd.models
    lacks_results = summary.answered < project.question_count - summary.withdrawn
    if is_inferred and crowd.answers < min(FEWEST_TO_AUDIT, project.question_total):
        return {"step": "audit" if crowd.models and not lacks_results else "teach"}
    # A pipeline always has questions on their way, and should be audited early all the same.
    if lacks_results and not (project.settles and crowd.answers >= FEWEST_TO_AUDIT):
        return {"step": "more_answers"}
    if not project.inferred_fields:
        return {"step": "more_answers" if project.shortfall else "download"}
    return {"step": "audit" if is_inferred or crowd.size > 1 else "second_opinion"}
