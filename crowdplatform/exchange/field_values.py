"""A project's fields as files need them: to tell whose a column is, and to read its cells."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from django.core.exceptions import ValidationError

from assignment import InputError
from assignment.kinds.kind import Stored
from crowdplatform.exchange import value_cells
from crowdplatform.exchange.readers.labels.lookup import LabelFinder
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.uploads.source import BadRow
from crowdplatform.projects.fields import sides
from crowdplatform.projects.fields.values import Values, merged
from crowdplatform.projects.models import Field, Project


def span_columns(project: Project) -> set[str]:
    """Return the columns whose texts are marked with spans."""
    return {field.options["column"] for field in project.fields.values() if field.kind == "spans"}


class FieldCells:
    """One field. It forgives the spellings that files have, and leaves the rest to its kind."""

    def __init__(self, field: Field) -> None:
        self.field, kind = field, field.type
        self.finder = LabelFinder(field.labels.names) if kind.has_labels else None
        knows = self.finder.knows if self.finder else None
        wanted = value_cells.wanted_field(type(kind), knows, field.key, field.title)
        marked = value_cells.marked(field.kind, field.options, kind.label_names())
        self.wanted = replace(wanted, marked=marked)
        # A file repeats its few values many times.
        self.stored = lru_cache(10_000)(self._stored) if kind.is_inferred else self._stored

    def _stored(self, cell: str) -> Stored:
        kind = self.field.type
        if not kind.is_inferred:  # The key to a comment's letters does not count in its length.
            text, key = sides.split_key(cell)
            return kind.clean(text) + key
        try:
            public = value_cells.parse(type(kind), cell)
        except InputError:
            public = cell  # The kind knows the field, and so can say more of what is wrong.
        return kind.clean(kind.relabel(public, self._spelt))

    def _spelt(self, name: Any) -> str:
        assert self.finder
        return self.field.labels.public[self.finder.find(str(name), 0)]


class FieldValues:
    def __init__(self, project: Project) -> None:
        self.project, self._main = project, project.main_field.key
        keys = dict.fromkeys([self._main, *project.fields])
        #: The main field comes first.
        self.fields = {key: FieldCells(project.fields[key]) for key in keys}

    def read(self, main: str, others: Mapping[str, str] | None, row: int) -> Values:
        """Return a row's stored values.

        `main` is the main field's cell, which may be blank. `others` has the other cells by field
        key.
        """
        values = {}
        for key, cell in {self._main: main, **(others or {})}.items():
            try:
                if cell:
                    values[key] = self.fields[key].stored(cell)
            except BadRow as fault:
                raise BadRow(self._about(key) + fault.problem, row) from None
            except ValidationError as error:
                problem = f"{cells.quoted(cell)} does not fit. {' '.join(error.messages)}"
                raise BadRow(self._about(key) + problem, row) from None
        return values

    def known(self, main: str, others: Mapping[str, str] | None, row: int) -> Values:
        """Return a row's values as gold, without fields that get no result, such as comments."""
        fields, values = self.project.fields, self.read(main, others, row)
        known = {key: value for key, value in values.items() if fields[key].type.is_inferred}
        try:
            return merged(self.project, {}, known)
        except ValidationError as error:
            raise BadRow(f"{error.messages[0]} Leave its gold blank here.", row) from None

    def _about(self, key: str) -> str:
        return "" if len(self.fields) == 1 else f"In the field “{self.fields[key].wanted}”: "
