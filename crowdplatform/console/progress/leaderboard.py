"""The systems that a field compares, best first."""

from typing import Any

from crowdplatform.console.parts.by_field import FieldPage
from crowdplatform.console.parts.charts import Intervals
from crowdplatform.projects.models import Field
from crowdplatform.results.leaderboard import fields_with_one
from crowdplatform.results.refit.catching_up import current_leaderboard


class Leaderboard(FieldPage):
    template_name = "console/leaderboard.html"
    title = "Leaderboard"
    tab = "leaderboard"

    def offered(self) -> list[Field]:
        return fields_with_one(self.project) or [self.project.main_field]

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        has_systems = self.field in fields_with_one(self.project)
        is_ready = has_systems and self.project.question_count
        entries = current_leaderboard(self.project, self.field) if is_ready else []
        chart = Intervals.of(entries) if entries else None
        return super().get_context_data(has_systems=has_systems, chart=chart, **context)
