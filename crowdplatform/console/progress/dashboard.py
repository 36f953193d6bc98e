"""A project at a glance. Its figures come from counters and the snapshot, never from a scan."""

from typing import Any

from django.utils import timezone

from assignment import POLICIES
from assignment.metrics import METRIC_TYPES
from crowdplatform.console.parts.by_field import FieldPage
from crowdplatform.console.progress import next_step, panels
from crowdplatform.console.progress.crowd import Crowd
from crowdplatform.console.project_form.budget import what_it_buys
from crowdplatform.console.review.gallery import flagged_numbers
from crowdplatform.console.setup.learning import learning_figures
from crowdplatform.learning.progress import State
from crowdplatform.projects import size
from crowdplatform.projects.models import Project
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.results.quality import breakdown, guarantees
from crowdplatform.results.refit import summary
from crowdplatform.results.refit.catching_up import SMALL
from crowdplatform.work.assigning.waiting import waiting_for


class Dashboard(FieldPage):
    template_name = "console/dashboard.html"
    title = "Dashboard"
    tab = "dashboard"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project = self.project
        crowd = Crowd.of(project)
        is_draft = project.state == Project.State.DRAFT
        # A draft has figures too, if it was given answers from elsewhere.
        if crowd.answers or not is_draft:
            context |= self._figures()
        figures = context.get("summary") or summary.Summary()
        if project.learn and project.question_count:
            context |= learning_figures(project, self.field, figures)
        if context.get("has_curve"):
            is_encoding = "learning" in context and context["learning"].state == State.ENCODING
            context["curve"] = panels.quality_against_spend(project, figures, is_encoding)
        if is_draft:
            context |= next_step.of_draft(project)
            context["buys"] = "" if project.match else what_it_buys(project)
        else:
            context |= next_step.of_started(project, crowd, figures)
        policies = project.compare or [project.policy]
        return super().get_context_data(
            crowd=crowd,
            has_f_alpha=self.field.type.has_metric and METRIC_TYPES[self.field.metric].needs_target,
            has_rounds=any(POLICIES[name].uses_rounds for name in policies),
            **context,
        )

    def _figures(self) -> dict[str, Any]:
        project, field = self.project, self.field
        summaries = summary.read_all(project)
        figures = summaries[field.key]
        # Only the main field's estimates are kept as the budget is spent.
        has_curve = field == project.main_field and field.type.is_inferred
        # A guarantee is checked against every result, which is too slow to repeat in a large one.
        is_small = size.rows(project) <= SMALL
        ledger = Ledger.read(project, timezone.now())
        return {
            "summary": figures,
            "summaries": summaries,
            "held": ledger.held_money,
            "waiting": waiting_for(project, ledger),
            "out_of_reach": [
                (project.fields[key], each)
                for key, each in summaries.items()
                if each.estimate is not None and each.ceiling < (project.settle_at or 0)
            ],
            "exhausted": project.settles and project.settled_by_reason.get("exhausted"),
            "guarantee": guarantees.status(project, field, may_refit=False) if is_small else None,
            "sources": breakdown.named(project, figures.sources),
            "flagged": flagged_numbers(project).count(),
            "has_curve": has_curve,
            "histogram": panels.answers_per_question(figures),
            "label_bars": panels.results_by_value(project, field, figures),
            "confusion_bars": panels.confusions(project, field, figures.confusions),
            "worker_bars": panels.busiest_workers(project, field),
            "leaders": panels.leaders(figures),
            "comments": panels.latest_comments(project),
            "round_bars": panels.latest_rounds(project),
            "events": project.events.select_related("actor", "worker").order_by("-pk")[:5],
        }
