"""Drawing a kind's own options."""

from typing import Any

from django import forms

from assignment.kinds.field import Option
from crowdplatform.projects.fields import options
from crowdplatform.projects.models import Project


class ColumnPairWidget(forms.MultiWidget):
    """Two lists of the project's columns, or two boxes while it has no questions."""

    template_name = "console/fields/column_pair.html"

    def __init__(self, columns: list[str], chosen: list[str], label: str) -> None:
        choices = _choices(columns, chosen)
        choices |= {name: f"{name} (missing)" for name in chosen if name not in columns}
        names = [{"aria-label": f"{label}: {side}"} for side in ("first", "second")]
        super().__init__(
            [forms.Select(n, choices.items()) if columns else forms.TextInput(n) for n in names]
        )

    def decompress(self, value: Any) -> list[str]:
        return ["", ""]

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return [sent or "" for sent in super().value_from_datadict(data, files, name)]


def form_field(project: Project, option: Option, value: Any) -> forms.Field:
    """Return an option's form field. Where it names columns, it lists the project's."""
    field = options.form_field(option)
    field.initial = int(value) if isinstance(value, float) and value.is_integer() else value
    columns = [column["name"] for column in project.columns]
    if option.type == "columns":
        field.widget = ColumnPairWidget(columns, value or [], option.title)
    elif option.type == "column" and columns:
        field.widget = forms.Select(choices=_choices(columns, [value] if value else []).items())
    return field


def _choices(columns: list[str], chosen: list[str]) -> dict[str, str]:
    missing = {name: f"{name} (missing)" for name in chosen if name not in columns}
    return {"": "No column"} | {name: name for name in columns} | missing
