"""A project's navigation: eight entries at most, each with its pages as tabs."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from django.urls import get_script_prefix, resolve, reverse

from crowdplatform.projects.access import rule
from crowdplatform.projects.models import Project
from crowdplatform.results.leaderboard import fields_with_one


def _always(project: Project) -> bool:
    return True


def _is_under_way(project: Project) -> bool:
    """Say whether the project is more than an empty draft, which has no use for most pages."""
    has_rows = project.question_count > 0 or project.record_count > 0
    return has_rows or project.state != Project.State.DRAFT


def _matches(project: Project) -> bool:
    return bool(project.match)


def _takes_questions(project: Project) -> bool:
    return not project.match


class Page(NamedTuple):
    #: The name of its URL, which is also the `tab` of its view and of the views below it.
    name: str
    title: str
    #: Whether the project has any use for the page.
    applies: Callable[[Project], bool] = _always


ENTRIES = {
    "Dashboard": [Page("dashboard", "Dashboard")],
    "Questions": [
        Page("records", "Records", _matches),
        Page("questions", "Questions"),
        Page("imports", "Add questions", _takes_questions),
        Page("columns", "Columns", lambda project: _is_under_way(project) and not project.match),
        Page("gold", "Gold", _is_under_way),
    ],
    "Results": [
        Page("clusters", "Clusters", _matches),
        Page("results", "Results"),
        Page("leaderboard", "Leaderboard", lambda project: bool(fields_with_one(project))),
    ],
    "Quality": [
        Page("audit", "Audit"),
        Page("review", "Review"),
        Page("guarantee", "Guarantee"),
        Page("agreement", "Agreement"),
        Page("comparison", "Policies compared", lambda project: project.arms.exists()),
    ],
    "Automation": [
        Page("models", "Language models"),
        Page("learning", "Learning", _takes_questions),
    ],
    "People": [
        Page("workers", "Workers"),
        Page("invitations", "Invitations"),
        Page("payouts", "Payouts", lambda project: project.paid and _is_under_way(project)),
        Page("sharing", "Sharing"),
    ],
    "Downloads": [
        Page("downloads", "Downloads"),
        Page("report", "Report"),
    ],
    "Settings": [
        Page("projects_project_change", "Settings"),
        Page("fields", "Fields"),
        Page("labels", "Labels"),
        Page("webhooks", "Webhooks"),
        Page("log", "Log"),
    ],
}
#: The entries that an empty draft has.
FIRST_ENTRIES = ("Dashboard", "Questions", "People", "Settings")


class Link(NamedTuple):
    title: str
    url: str
    is_current: bool


class Navigation(NamedTuple):
    entries: list[Link]
    #: The pages of the current entry.
    tabs: list[Link]


def of(project: Project, current: str, can: Mapping[str, bool]) -> Navigation:
    """Return the links to the pages that apply to the project and that the user may open."""

    def link(page: Page) -> Link | None:
        if not page.applies(project):
            return None
        url = reverse(f"admin:{page.name}", args=[project.pk])
        needed = rule.declared_by(resolve(url.replace(get_script_prefix(), "/", 1)).func)
        is_allowed = can[needed.by_method["GET"].name.lower()]
        return Link(page.title, url, page.name == current) if is_allowed else None

    entries, tabs = [], []
    for title, pages in ENTRIES.items():
        offered = filter(None, map(link, pages))
        if any(page.name == current for page in pages):
            tabs = list(offered)
            entries.append(Link(title, tabs[0].url, is_current=True))
        elif (title in FIRST_ENTRIES or _is_under_way(project)) and (first := next(offered, None)):
            entries.append(Link(title, first.url, is_current=False))
    return Navigation(entries, tabs)
