"""What stands between a project and its results, in the requester's words."""

from collections import Counter

from django.template.defaultfilters import pluralize
from django.utils import timezone

from assignment import POLICIES
from crowdplatform.projects.ledger import Ledger
from crowdplatform.projects.models import Project
from crowdplatform.work.eligibility import PATIENCE
from crowdplatform.work.reasons import Reason

_TURNED_AWAY = {
    Reason.NOTHING_LEFT: "answered all that they can",
    Reason.CAP_REACHED: "reached the cap on answers a worker",
    Reason.DECLINED: "been declined for adding too little",
    Reason.QUIZ_FAILED: "failed the quiz",
    Reason.TOO_MANY_SKIPS: "skipped too many questions",
}


def waiting_for(project: Project) -> list[str]:
    if project.state == Project.State.DRAFT:
        return ["You, to start it."]
    if project.state == Project.State.PAUSED:
        return ["You, to start it again."]
    if project.state == Project.State.FINISHED:
        return []

    now = timezone.now()
    crowd = project.workers.filter(blocked=False, user__isnull=False)
    rows = list(crowd.values_list("turned_away", "last_seen_at"))
    reasons = Counter(reason for reason, _ in rows)
    able = [seen for reason, seen in rows if reason not in _TURNED_AWAY]
    lines = []
    if not rows:
        lines.append("Workers. Nobody has joined yet, so send an invitation link.")
    elif project.shortfall and len(rows) < project.r_min:
        lines.append(
            f"More workers. r_min is {project.r_min}, but only {len(rows)} can answer. "
            "Invite more, or lower r_min."
        )
    elif not able:
        why = [
            f"{reasons[r]} {pluralize(reasons[r], 'has,have')} {words}"
            for r, words in _TURNED_AWAY.items()
            if reasons[r]
        ]
        lines.append(f"More workers. Of those who have joined, {', and '.join(why)}.")
    elif not any(seen and seen > now - PATIENCE for seen in able):
        lines.append("Workers to come by. None who can go on has asked for a HIT in the last day.")

    if hits := len(Ledger.read(project, now).holders):
        lines.append(f"{hits:,} HIT{pluralize(hits)} in progress.")
    if short := project.shortfall:
        lines.append(f"{short:,} more answer{pluralize(short)} to bring every question to r_min.")
    if POLICIES[project.policy].uses_rounds and project.round_number:
        lines.append(f"Answers for round {project.round_number}.")
    return lines or ["More answers, until the budget is spent."]
