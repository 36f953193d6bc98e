from typing import Any

from django import template

from crowdplatform.console.llm import overview
from crowdplatform.projects.models import Field, Project
from crowdplatform.results.refit import summary
from crowdplatform.results.refit.summary import Summary

register = template.Library()


@register.inclusion_tag("console/llm/overview.html")
def model_overview(project: Project, field: Field, figures: Summary | str) -> dict[str, Any]:
    """Draw what models have done in a project. A draft's dashboard has read no `figures`."""
    read = figures if isinstance(figures, Summary) else summary.read(project, field)
    return overview.contents(project, field, read)
