from typing import Any

from django import template
from django.contrib.admin.views.main import SEARCH_VAR, ChangeList
from django.core.paginator import Page
from django.urls import get_script_prefix, resolve, reverse
from django.utils.html import format_html

from crowdplatform.console.fields import needs
from crowdplatform.console.parts import figures
from crowdplatform.console.progress import report
from crowdplatform.projects.access import rule
from crowdplatform.projects.models import Project
from crowdplatform.results.leaderboard import fields_with_one

register = template.Library()
register.filter(figures.metric_title)
register.filter(figures.percent)
register.filter(figures.points)
register.filter(figures.duration)
register.filter(figures.coefficient)

TABS = {
    "": {
        "dashboard": "Dashboard",
        "results": "Results",
        "leaderboard": "Leaderboard",
        "comparison": "Policies compared",
        "downloads": "Downloads",
    },
    "Quality": {
        "review": "Review",
        "audit": "Audit",
        "guarantee": "Guarantee",
        "gold": "Gold",
        "agreement": "Agreement",
        "report": "Report",
    },
    "People": {
        "workers": "Workers",
        "invitations": "Invitations",
        "payouts": "Payouts",
        "sharing": "Sharing",
    },
    "Set-up": {
        "imports": "Questions",
        "columns": "Columns",
        "fields": "Fields",
        "labels": "Labels",
        "learning": "Learning",
        "projects_project_change": "Settings",
        "webhooks": "Webhooks",
        "log": "Log",
    },
}


@register.inclusion_tag("console/parts/tabs.html", takes_context=True)
def project_tabs(context: template.Context, project: Project, current: str) -> dict[str, Any]:
    """Draw the tabs of the pages that the user's role may open."""

    def is_allowed(url: str) -> bool:
        needed = rule.declared_by(resolve(url.replace(get_script_prefix(), "/", 1)).func)
        return context["can"][needed.by_method["GET"].name.lower()]

    def link(name: str, title: str) -> tuple[str, str, bool]:
        return title, reverse(f"admin:{name}", args=[project.pk]), name == current

    absent = set() if fields_with_one(project) else {"leaderboard"}
    absent |= set() if project.arms.exists() else {"comparison"}
    groups = [
        (heading, [link(name, title) for name, title in tabs.items() if name not in absent])
        for heading, tabs in TABS.items()
    ]
    allowed = [(heading, [tab for tab in tabs if is_allowed(tab[1])]) for heading, tabs in groups]
    return {"groups": allowed}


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
