"""Queries that the ORM builds once in each process, for the few that every HIT runs.

Building a query takes the ORM about ten times as long as the database takes to answer it, and many
of these run under the project's lock.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Model, QuerySet

from crowdplatform import sql

P = ParamSpec("P")
Row = TypeVar("Row")


class Prepared(Generic[P, Row]):
    """A decorator for a function that returns a queryset. Calling the result returns the rows.

    The function is called with placeholders, so it may only pass its arguments on to filters. They
    are positional, and each is a number, a text, a time, or a list of those.
    """

    def __init__(self, build: Callable[P, "QuerySet[Any, Row]"]) -> None:
        self.build: Callable[..., QuerySet[Any, Row]] = build

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> list[Row]:
        lengths = tuple(len(each) if isinstance(each, list) else None for each in arguments)
        if 0 in lengths:
            return list(self.build(*arguments))
        values = [v for each in arguments for v in (each if isinstance(each, list) else [each])]
        return _compile(self.build, lengths).run(values)

    def get(self, *arguments: P.args, **keywords: P.kwargs) -> Row:
        """Return the first row, or raise the model's `DoesNotExist` if there is none."""
        for row in self(*arguments, **keywords):
            return row
        raise self.build(*arguments).model.DoesNotExist


class _Placeholder(Expression):
    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


@dataclass(frozen=True)
class _Statement:
    text: str
    parameters: tuple[Any, ...]
    #: The ORM's own, as (column, function, expression): they make decimals, times and JSON.
    converters: list[tuple[int, Callable[..., Any], Expression]]
    #: None if the rows are to stay tuples.
    model: type[Model] | None

    def run(self, values: list[Any]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        parameters = [
            connection.ops.adapt_unknown_value(values[each.position])
            if isinstance(each, _Placeholder)
            else each
            for each in self.parameters
        ]
        try:
            rows = sql.fetch(self.text, parameters)
        except OverflowError:  # An id from a URL can be too large for SQLite.
            return []
        if self.converters:
            rows = [self._converted(list(row), connection) for row in rows]
        return (
            [self.model.from_db(DEFAULT_DB_ALIAS, (), row) for row in rows] if self.model else rows
        )

    def _converted(self, row: list[Any], connection: Any) -> tuple[Any, ...]:
        for column, convert, expression in self.converters:
            row[column] = convert(row[column], expression, connection)
        return tuple(row)


@lru_cache(maxsize=1024)
def _compile(build: Callable[..., QuerySet], lengths: tuple[int | None, ...]) -> _Statement:
    """Compile the queryset that `build` returns into SQL with placeholders.

    `lengths` has the length of each argument that is a list, and None for the others.
    """
    placeholders = map(_Placeholder, range(sum(length or 1 for length in lengths)))
    queryset = build(
        *(
            [next(placeholders) for _ in range(length)] if length else next(placeholders)
            for length in lengths
        )
    )
    compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
    text, parameters = compiler.as_sql()
    by_column = compiler.get_converters([expression for expression, *_ in compiler.select])
    converters = [
        (column, convert, expression)
        for column, (functions, expression) in by_column.items()
        for convert in functions
    ]
    model = queryset.model if queryset.query.default_cols else None
    return _Statement(text, tuple(parameters), converters, model)
