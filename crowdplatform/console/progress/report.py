"""One printable page on how the labels were made, to go with a paper or a data set.

It names no worker and quotes no question.
"""

from decimal import Decimal
from typing import Any

from assignment import METHODS, POLICIES
from crowdplatform.console.parts.base import ProjectPage
from crowdplatform.console.progress.agreement import agreement_figures
from crowdplatform.console.progress.crowd import Crowd
from crowdplatform.console.project_form.wording import encoder_title
from crowdplatform.learning import progress
from crowdplatform.projects.models import Field, Project
from crowdplatform.projects.panels import participations
from crowdplatform.projects.review import auditing
from crowdplatform.results import snapshots
from crowdplatform.results.arms import standings
from crowdplatform.results.quality import guarantees
from crowdplatform.results.quality.agreement import Overlap
from crowdplatform.results.refit import summary
from crowdplatform.results.refit.catching_up import catch_up

MOST_LABELS = 20
DECIDERS = {
    "people": "by workers' answers",
    "content": "by their content alone",
    "model": "by a model's prediction",
    "requester": "by a requester",
}


class Report(ProjectPage):
    template_name = "console/report.html"
    title = "Report"
    tab = "report"


def contents(project: Project) -> dict[str, Any]:
    """Return all that `report/article.html` shows."""
    catch_up(project)
    crowd, sample = Crowd.of(project), auditing.progress(project)
    summaries, overlap = summary.read_all(project), Overlap.of(project)
    rewards = participations.rewards_earned(project)
    cost = crowd.earned + rewards
    measured = [
        _measured(overlap, field, summaries[field.key], is_audited=bool(sample.labelled))
        for field in project.inferred_fields
    ]
    current = snapshots.in_force(project).filter(
        snapshots.MAY_STAND, revision__gte=project.revision, last_answer__gte=project.last_answer
    )
    arms = standings.read(project, project.main_field)
    return {
        "project": project,
        "asked": [(field, *_labels(field)) for field in project.fields.values()],
        "summary": summaries[project.main_field.key],
        "crowd": crowd,
        "cost": cost,
        "rewards": rewards,
        "hourly": round(cost * 3600 / Decimal(crowd.seconds), 2) if crowd.seconds else None,
        "policy": _plain(POLICIES[project.policy].summary),
        "encoder": encoder_title(progress.read(project).encoder) if project.learn else "",
        "measured": measured,
        "caveats": list(dict.fromkeys(note for each in measured for note in each["caveats"])),
        "sample": sample,
        "guaranteed": [each for each in measured if each["guarantee"]],
        "is_behind": not current.exists(),
        "arms": arms,
        "verdict": standings.verdict(arms),
    }


def _measured(
    overlap: Overlap, field: Field, figures: summary.Summary, *, is_audited: bool
) -> dict[str, Any]:
    """Return a field's figures.

    `is_audited` hides a discarded audit, which lasts until the next refit.
    """
    decided = [(figures.decided_by.get(name), words) for name, words in DECIDERS.items()]
    return agreement_figures(overlap, field) | {
        "field": field,
        "summary": figures,
        "audit": figures.audit if is_audited else None,
        "guarantee": guarantees.status(overlap.project, field, may_refit=False),
        "method": _plain(METHODS[field.method].summary) if field.type.has_metric else "",
        "decided": [(count, words) for count, words in decided if count],
    }


def _labels(field: Field) -> tuple[list[str], int]:
    """Return the names of the first few labels, and how many more there are."""
    names = list(field.labels.names.shown) if field.type.has_labels else []
    return names[:MOST_LABELS], len(names[MOST_LABELS:])


def _plain(summary: str) -> str:
    return summary.removeprefix("Recommended: ")
