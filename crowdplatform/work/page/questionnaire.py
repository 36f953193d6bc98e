"""What the labelling page asks of each question."""

import uuid
from dataclasses import dataclass, field
from typing import Any, Self

from crowdplatform.projects.models import Field, Hit, Project
from crowdplatform.work.page import catalogue
from crowdplatform.work.page.controls import Control


@dataclass(frozen=True)
class Questionnaire:
    """The fields that a page asks for.

    Equal questionnaires are drawn alike, so one can key a cache.
    """

    project: Project = field(compare=False)
    fields_version: uuid.UUID
    fields: tuple[Field, ...]
    required: frozenset[str]
    asks_confidence: bool
    can_flag: bool
    can_skip: bool = True

    @classmethod
    def of(cls, project: Project, hit: Hit | None = None) -> Self:
        """Return what a HIT asks.

        An audit asks only what gets a result, and a newer field is optional.
        """
        is_audit = hit is not None and hit.kind == Hit.Kind.AUDIT
        fields = tuple(project.fitted_fields if is_audit else project.fields.values())
        required = frozenset(
            each.key
            for each in fields
            if each.required and (hit is None or each.asked_since <= hit.created_at)
        )
        return cls(
            project, project.fields_version, fields, required, project.ask_confidence, not is_audit
        )

    def controls(self, key: str) -> list[Control]:
        """Return blank controls for the question with this key."""
        return [
            Control(self.project, each, key, each.key in self.required, for_worker=True)
            for each in self.fields
        ]

    @property
    def catalogues(self) -> list[catalogue.Catalogue]:
        return [catalogue.of(self.project, each) for each in self.fields if each.type.has_labels]

    @property
    def conditions(self) -> dict[str, dict[str, Any]]:
        """The conditions in the form that the browser reads, by the key of the field that each
        shows.
        """
        return {
            each.key: {"field": rule["field"]}
            | self.project.fields[rule["field"]].type.condition(rule["value"])
            for each in self.fields
            if (rule := each.shown_if)
        }
