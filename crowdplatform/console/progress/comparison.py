"""The policies that a project runs side by side: their curves, the verdict, and ending it."""

from typing import Any

from django.core.exceptions import ValidationError

from crowdplatform.console.parts.base import ProjectAction
from crowdplatform.console.parts.by_field import FieldPage
from crowdplatform.console.parts.charts import Curves
from crowdplatform.projects.arms import lineup
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.review import auditing
from crowdplatform.results.arms import standings


class Comparison(FieldPage):
    template_name = "console/comparison.html"
    title = "Policies compared"
    tab = "comparison"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        arms = standings.read(self.project, self.field)
        ranked = standings.ranked(arms)
        is_scored = bool(arms) and all(arm.curve for arm in arms)
        return super().get_context_data(
            arms=[(arm, arms.index(arm) + 1) for arm in ranked],
            share=lineup.views(self.project)[0].budget if arms and self.project.compare else None,
            is_tied=any(arm.is_tied for arm in arms),
            verdict=standings.verdict(arms),
            chart=Curves.of([arm.curve for arm in arms]) if is_scored else None,
            sample=auditing.progress(self.project),
            **context,
        )


class EndComparison(ProjectAction):
    tab = "comparison"

    def act(self, **ids: Any) -> str:
        if (policy := self.request.POST.get("policy")) not in self.project.compare:
            raise ValidationError("Choose one of the policies that are being compared.")
        setup.update(self.project, self.user, compare=[], policy=policy)
        return f"The comparison has ended. The project goes on with {policy} and every answer."
