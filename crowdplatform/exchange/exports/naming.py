"""Names for columns, such that no two in a table are alike."""

from collections.abc import Iterable

from crowdplatform.exchange.readers.mapping.columns import spelling
from crowdplatform.projects.models import Field, Project


def field_columns(project: Project, ours: Iterable[str]) -> dict[str, str]:
    """Return the name of each field's column, by its key.

    The name is the key, unless that clashes with one of our columns: `role` becomes `values.role`.
    """
    taken = set(map(spelling, ours))
    return {
        key: f"values.{key}" if spelling(key) in taken and not is_label(project, field) else key
        for key, field in project.fields.items()
        if not label_says_all(project)
    }


def label_says_all(project: Project) -> bool:
    """Whether the only field is keyed `label`, so that columns by field would only repeat it."""
    return list(project.fields) == ["label"]


def is_label(project: Project, field: Field) -> bool:
    """Whether the column `label` is this field's own already."""
    return field.key == "label" == project.main_field.key


def set_apart(own: list[str], ours: Iterable[str]) -> list[str]:
    """Rename the requester's columns that clash with ours: `label` becomes `data.label`."""
    clashing = set(map(spelling, ours))
    taken = {name.casefold() for name in own}
    names = []
    for name in own:
        if spelling(name) in clashing:
            while name.casefold() in taken:
                name = f"data.{name}"
            taken.add(name.casefold())
        names.append(name)
    return names
