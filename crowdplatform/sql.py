"""All of the SQL that we write ourselves: where the ORM is too slow, or has no word for it.

Its text is made of literals and the models' own names. Values always go in as parameters.
"""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Aggregate, Field, Model, QuerySet
from django.db.models.expressions import RawSQL

Row = TypeVar("Row", bound=Model)


class Joined(Aggregate):
    """An aggregate that joins the rows' texts end to end, in no particular order."""

    function = "STRING_AGG"
    template = "%(function)s(%(expressions)s, '')"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, function="GROUP_CONCAT", **context)


def listed(numbers: Sequence[int]) -> RawSQL:
    """Return whole numbers as one parameter for an `__in` filter.

    The ORM prepares a list item by item in each query, which takes longer than finding the rows.
    """
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(numbers)])
    return RawSQL("SELECT unnest(%s::bigint[])", [list(numbers)])


def chunks(rows: QuerySet[Any, Any], size: int) -> Iterator[list[tuple[Any, ...]]]:
    """Yield the rows of a `values_list` in lists, as the driver gives them.

    The ORM's `iterator` takes twice as long, to convert them one by one.
    """
    has_cursors = not connection.settings_dict.get("DISABLE_SERVER_SIDE_CURSORS")
    compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
    yield from compiler.execute_sql(chunked_fetch=has_cursors, chunk_size=size)


def update(row: Model, *names: str) -> None:
    """Save these fields, as `row.save(update_fields=names)` does, in a fifth of the time."""
    update_all([row], *names)


def update_all(rows: Sequence[Model], *names: str) -> None:
    """Save these fields of many rows, as `bulk_update` does, in a twentieth of the time."""
    if rows:
        statement, fields = _update(type(rows[0]), names)
        _write(statement, [(*_stored(row, fields), row.pk) for row in rows])


def create(row: Row) -> Row:
    """Insert a row and set its id, as `row.save()` does, in a third of the time."""
    statement, fields = _insert(type(row), ())
    database = connections[DEFAULT_DB_ALIAS]
    is_sqlite = database.vendor == "sqlite"  # It has `RETURNING` only from version 3.35.
    with database.cursor() as cursor:
        cursor.execute(
            statement if is_sqlite else f"{statement} RETURNING id", _stored(row, fields)
        )
        row.pk = cursor.lastrowid if is_sqlite else cursor.fetchone()[0]
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def insert(new: Iterable[Model]) -> None:
    """Insert rows as `bulk_create` does, but without setting their ids."""
    if rows := list(new):
        statement, fields = _insert(type(rows[0]), ())
        _write(statement, [_stored(row, fields) for row in rows])


def insert_copies(template: Model, names: Sequence[str], rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert copies of `template` that differ in the fields `names`, given as raw values.

    Making an object for each row would take several times as long as storing it.
    """
    others = _insert(type(template), tuple(names))[1][len(names) :]
    stored = zip(others, _stored(template, others), strict=True)
    # Passing a NULL costs more than leaving its column out.
    fixed = {field.name: value for field, value in stored if value is not None}
    values = tuple(fixed.values())
    statement, _ = _insert(type(template), (*names, *fixed), has_others=False)
    _write(statement, [row + values for row in rows])


@contextmanager
def one_moment() -> Iterator[None]:
    """Open a transaction for reading, in which every query sees the same moment.

    `atomic()` would take SQLite's write lock and stall every worker.
    """
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def copy_sqlite_to(path: Path) -> None:
    """Write a consistent copy of the database, even while others write to it."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(path)])


@contextmanager
def advisory_lock(key: int) -> Iterator[None]:
    """Hold one of PostgreSQL's advisory locks until the block ends.

    A transaction on a connection of its own holds it, since a pooler keeps no session's locks.
    """
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        while True:
            cursor.execute("BEGIN")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [key])
            if cursor.fetchone()[0]:
                break
            # Waiting in the transaction could take the pool's last connection from the holder.
            cursor.execute("ROLLBACK")
            time.sleep(0.2)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def is_pooled(database: BaseDatabaseWrapper) -> bool:
    """Whether the connection goes through a pooler.

    A pooler greets its clients with a made-up process id, and not with PostgreSQL's.
    """
    raw = database.connection
    with database.wrap_database_errors:
        return raw.execute("SELECT pg_backend_pid()").fetchone()[0] != raw.info.backend_pid


def replace_tables(models: Sequence[type[Model]], source: str) -> None:
    """Fill PostgreSQL's tables from the database of this alias, ids and all, in a transaction."""
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(f"TRUNCATE {', '.join(map(_table, models))}")
        # In any order, because foreign keys are checked at the commit.
        for model in models:
            fields = model._meta.local_concrete_fields
            rows = model._base_manager.using(source).order_by()
            with cursor.copy(f"COPY {_table(model)} ({_columns(fields)}) FROM STDIN") as copy:
                for row in rows.values_list(*(field.attname for field in fields)).iterator(100):
                    values = zip(fields, row, strict=True)
                    copy.write_row([field.get_db_prep_save(v, connection) for field, v in values])
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        cursor.execute("ANALYZE")


@cache
def _update(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[Field]]:
    fields = _fields(model, names)
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f"UPDATE {_table(model)} SET {changes} WHERE id = %s", fields


@cache
def _insert(
    model: type[Model], first: tuple[str, ...], has_others: bool = True
) -> tuple[str, list[Field]]:
    own = (field.name for field in model._meta.concrete_fields if not field.primary_key)
    fields = _fields(model, dict.fromkeys([*first, *own] if has_others else first))
    marks = ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {_table(model)} ({_columns(fields)}) VALUES ({marks})", fields


def _fields(model: type[Model], names: Iterable[str]) -> list[Field]:
    by_name = {field.name: field for field in model._meta.concrete_fields}
    return [by_name[name] for name in names]


def _table(model: type[Model]) -> str:
    return f'"{model._meta.db_table}"'


def _columns(fields: Iterable[Field]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)


def _stored(row: Model, fields: Sequence[Field]) -> tuple[Any, ...]:
    database, is_new = connections[DEFAULT_DB_ALIAS], row._state.adding
    return tuple(field.get_db_prep_save(field.pre_save(row, is_new), database) for field in fields)


def _write(statement: str, rows: Sequence[tuple[Any, ...]]) -> None:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        if len(rows) == 1:
            cursor.execute(statement, rows[0])
        else:
            cursor.executemany(statement, rows)
