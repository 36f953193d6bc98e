"""Plain SQL for the statements that every HIT runs. Everything else uses the ORM.

The ORM takes several times longer to build one of these statements than the database takes to run
it, and most of them run under the project's lock. SQL here is always a literal of ours; values go
in as parameters.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

M = TypeVar("M", bound=Model)


def select(model: type[M], where: str, *values: object) -> list[M]:
    sql = f"SELECT * FROM {model._meta.db_table} WHERE {where}"
    return list(model._default_manager.raw(sql, values))


def get(model: type[M], where: str, *values: object) -> M:
    with suppress(OverflowError):  # An id from a URL can be too large for SQLite.
        for row in select(model, where, *values):
            return row
    raise model.DoesNotExist  # type: ignore[attr-defined]


def run(sql: str, *values: object) -> list[tuple[Any, ...]]:
    """Rows as the driver gives them: JSON is text, and on SQLite a decimal is a float."""
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        cursor.execute(sql, list(map(connection.ops.adapt_unknown_value, values)))
        return cursor.fetchall() if cursor.description else []


def update(row: Model, *names: str) -> None:
    """As `row.save(update_fields=names)`."""
    fields = [field for field in row._meta.concrete_fields if field.name in names]
    assert len(fields) == len(names)
    columns = ", ".join(f'"{field.column}" = %s' for field in fields)
    _write(f"UPDATE {row._meta.db_table} SET {columns} WHERE id = %s", [row], fields, row.pk)


def insert(new: Iterable[Model]) -> None:
    """As `bulk_create`, for a few rows of one model. They do not learn their ids."""
    if rows := list(new):
        meta = rows[0]._meta
        fields = [field for field in meta.concrete_fields if not field.primary_key]
        columns = ", ".join(f'"{field.column}"' for field in fields)
        values = ", ".join([marks(fields)] * len(rows))
        _write(f"INSERT INTO {meta.db_table} ({columns}) VALUES {values}", rows, fields)


def marks(values: Collection[object]) -> str:
    """`(%s, %s)`, with a mark for each value."""
    return f"({', '.join(['%s'] * len(values)) or 'NULL'})"


def _write(sql: str, rows: Sequence[Model], fields: Sequence[Field], *more: Any) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    values = [
        field.get_db_prep_save(getattr(row, field.attname), connection)
        for row in rows
        for field in fields
    ]
    with connection.cursor() as cursor:
        cursor.execute(sql, [*values, *more])
