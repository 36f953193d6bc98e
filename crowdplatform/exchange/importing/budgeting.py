"""Telling beforehand that an import's questions would need more than the budget has left."""

from django.utils import timezone

from crowdplatform.exchange.importing.plans import ImportPlan
from crowdplatform.exchange.importing.staging.stage import in_steps
from crowdplatform.exchange.readers.questions import QuestionRow, Role
from crowdplatform.exchange.readers.tables.cells import content_id
from crowdplatform.exchange.readers.uploads.source import BadRow
from crowdplatform.exchange.wording import counted
from crowdplatform.projects.arms import books
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.models.money import format_money
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.projects.questions.decisions import needs_crowd

#: A preview reads a table up to this size to its end. Of a larger one, every row is taken as new.
_COUNTED_BYTES = 2_000_000


def warning(plan: ImportPlan) -> str:
    """Return a warning, unless the budget brings the upload's new questions to r_min."""
    project, table = plan.project, plan.bundle.table
    ledger, each = Ledger.read(project, timezone.now()), project.r_min * project.price
    spare = ledger.free_money - ledger.reserved_money
    if project.compare:
        spare, each = books.spare_money(ledger, timezone.now()), each * len(project.compare)
    questions = plan.table.length if table else len(plan.bundle.media)
    is_counted = bool(table and table.source.size <= _COUNTED_BYTES)
    if is_counted and questions * each > spare:
        questions = _new_questions(plan)
    if not each or not questions or questions * each <= spare:
        return ""
    step = "start the project" if project.state == Project.State.DRAFT else "import them"
    needed = format_money(project.budget - spare + questions * each)
    return (
        f"The budget covers {counted(max(int(spare // each), 0), 'more questions')}, and this "
        f"upload has {'' if is_counted else 'up to '}{questions:,} new. Raise the budget to "
        f"{needed} or lower r_min before you {step}."
    )


def _gold(plan: ImportPlan, row: QuestionRow) -> Values:
    try:
        return plan.values.known(row.gold, row.other_gold, row.row)
    except BadRow:  # The preview tells of it.
        return {}


def _new_questions(plan: ImportPlan) -> int:
    """Count the upload's new questions that will need answers.

    Gold needs no answers, unless it leaves a required field unknown.
    """
    shown = [name for name, role in plan.roles.items() if role is Role.SHOWN]
    names = {
        row.id or content_id({name: row.data[name] for name in shown})
        for row in plan.questions()
        if needs_crowd(plan.project, _gold(plan, row))
    }
    present = Question.objects.visible(plan.project)
    return len(names) - sum(present.filter(name__in=step).count() for step in in_steps(names))
