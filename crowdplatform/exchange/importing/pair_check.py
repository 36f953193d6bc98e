"""Refusing rows of single things in a project that was made to ask about pairs."""

from collections.abc import Iterable

from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.exchange.readers.uploads.bundle import Bundle
from crowdplatform.exchange.surveying.survey import list_table
from crowdplatform.projects.models import Project

REFUSAL = (
    "This project asks whether two things are the same, and each of these rows holds one. If they "
    "are pairs, name their columns as in the project, or like name_a and name_b. To find which "
    "rows are the same, make a new project from them, and choose “Find duplicates”."
)


def lacks_pairs(project: Project, table: Table, bundle: Bundle, shown: Iterable[str]) -> bool:
    """Whether to refuse a table of which workers would see the columns `shown`."""
    own = {column["name"].casefold() for column in project.columns if not column["hidden"]}
    if not (project.asks_of_pairs and own and own.isdisjoint(map(str.casefold, shown))):
        return False
    return not list_table(table, bundle).has_pairs
