"""Queries that the ORM builds once in each process, for the few that every HIT runs.

Building a query takes the ORM about ten times as long as the database takes to answer it, and many
of these run under the project's lock.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Model, QuerySet
from django.db.models.base import ModelState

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
    #: Its parameters have names, which Django passes to SQLite faster than it does `%s`.
    text: str
    parameters: dict[str, Any]
    #: For each parameter that is a placeholder, its place among the arguments.
    places: dict[str, int]
    #: The ORM's own, as (column, function, expression): they make decimals, times and JSON.
    converters: list[tuple[int, Callable[..., Any], Expression]]
    #: None if the rows are to stay tuples.
    model: type[Model] | None

    def run(self, values: list[Any]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        adapt = connection.ops.adapt_unknown_value
        given = {name: adapt(values[place]) for name, place in self.places.items()}
        try:
            with connection.cursor() as cursor:
                cursor.execute(self.text, self.parameters | given)
                rows = cursor.fetchall()
        except OverflowError:  # An id from a URL can be too large for SQLite.
            return []
        if self.converters:
            rows = [self._converted(list(row), connection) for row in rows]
        return [_instance(self.model, row) for row in rows] if self.model else rows

    def _converted(self, row: list[Any], connection: Any) -> tuple[Any, ...]:
        for column, convert, expression in self.converters:
            if row[column] is not None:
                row[column] = convert(row[column], expression, connection)
        return tuple(row)


def _instance(model: type[Model], row: tuple[Any, ...]) -> Model:
    """Return what `model.from_db` would, the way that unpickling does: without `__init__`."""
    instance, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    instance._state = state
    vars(instance).update(zip(_attributes(model), row, strict=True))
    return instance


@cache
def _attributes(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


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
    named = {f"p{number}": each for number, each in enumerate(parameters)}
    text = text.replace("%%", "%%%%") % tuple(f"%({name})s" for name in named)
    places = {name: p.position for name, p in named.items() if isinstance(p, _Placeholder)}
    return _Statement(text, named, places, converters, model)
