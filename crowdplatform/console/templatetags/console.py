from typing import Any

from django import template
from django.contrib.admin.views.main import SEARCH_VAR, ChangeList
from django.core.paginator import Page
from django.utils.html import format_html

from crowdplatform.console.fields import needs
from crowdplatform.console.parts import figures, navigation
from crowdplatform.console.progress import report
from crowdplatform.projects.models import Project

register = template.Library()
register.filter(figures.metric_title)
register.filter(figures.percent)
register.filter(figures.points)
register.filter(figures.interval)
register.filter(figures.cost)
register.filter(figures.duration)
register.filter(figures.coefficient)


@register.simple_tag(takes_context=True)
def project_navigation(context: template.Context) -> navigation.Navigation:
    return navigation.of(context["project"], context["tab"], context["can"])


@register.inclusion_tag("console/fields/needs.html", takes_context=True)
def column_needs(context: template.Context, project: Project, tab: str) -> dict[str, Any]:
    """Draw the warning that a field lacks a column: in a draft, only where questions are added."""
    is_told = project.question_count or tab in ("imports", "fields")
    unmet = needs.unmet(project) if is_told and context["can"]["configure"] else []
    return {"project": project, "needs": unmet}


@register.inclusion_tag("console/report/article.html")
def labelling_report(project: Project) -> dict[str, Any]:
    """Draw the report, which is both a page and the data card of the download for publishing."""
    return report.contents(project)


@register.inclusion_tag("console/parts/list_tools.html")
def list_tools(listing: ChangeList) -> dict[str, Any]:
    """Draw the one filter and the search box of an admin list."""
    return {
        "choices": [choice for spec in listing.filter_specs for choice in spec.choices(listing)],
        "kept": [(name, value) for name, value in listing.params.items() if name != SEARCH_VAR],
        "query": listing.query,
    }


@register.simple_tag
def figure(text: str) -> str:
    """Return a figure, set more quietly where it is not defined."""
    is_defined = text != figures.NOT_DEFINED
    return text if is_defined else format_html('<span class="unknown">{}</span>', text)


@register.filter
def current_page(listing: ChangeList) -> Page:
    return listing.paginator.get_page(listing.page_num)


@register.filter
def without_folders(path: str) -> str:
    """Return a path's last part, since a folder that all files share says nothing in a short
    caption.
    """
    return path.rpartition("/")[2] or path
