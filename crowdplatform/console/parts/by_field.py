"""Pages that tell of one field at a time."""

from functools import cached_property
from typing import Any

from django.http import QueryDict
from django.urls import reverse

from crowdplatform.console.parts.base import ProjectPage
from crowdplatform.projects.models import Field, Project


class FieldPage(ProjectPage):
    """A page about the field that `?field=` names, or else about the first."""

    def offered(self) -> list[Field]:
        return self.project.fitted_fields

    @cached_property
    def field(self) -> Field:
        return chosen(self.offered(), self.request.GET)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(field=self.field, fields=self.offered(), **context)


def chosen(offered: list[Field], query: QueryDict) -> Field:
    return next((field for field in offered if field.key == query.get("field")), offered[0])


def link(page: str, project: Project, field: Field, *ids: int, **query: str) -> str:
    named = {} if field == project.main_field else {"field": field.key}
    return reverse(f"admin:{page}", args=[project.pk, *ids], query=named | query)
