"""Queries that are turned into SQL once, for the paths that every match takes.

Django takes several times as long to write a query as the database takes to answer it, and a claim with
its result makes about fifty.
"""

from collections.abc import Callable, Collection, Hashable
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet

from arena_server.models.statements import run, with_constants

Row = TypeVar("Row")
Stored = TypeVar("Stored", bound=Model)

# Clients say what they can play, and each answer is another shape.
_KEPT_SHAPES = 256


class _Parameter(NamedTuple):
    name: str
    position: int | None = None

    def among(self, values: dict[str, Any]) -> Any:
        value = values[self.name]
        return value if self.position is None else value[self.position % len(value)]


class _StandIn(Expression):
    def __init__(self, name: str, size: int | None) -> None:
        super().__init__(Field())
        self._parameters = [_Parameter(name, position) for position in (range(size) if size else [None])]

    def as_sql(self, compiler: object, connection: object) -> tuple[str, Any]:
        return _places(len(self._parameters)), self._parameters


def _room_for(value: object) -> int | None:
    """A list is repeated up to a power of two, so that few queries serve lists of any length."""
    return (len(value) and 1 << (len(value) - 1).bit_length()) if isinstance(value, list) else None


class Prepared(Generic[Row]):
    """Decorates a function that builds a query. A call then gives the rows.

    Positional arguments shape the query, and the function is called once for each set of them. Keyword
    arguments are numbers, texts, times, or lists for `__in`. The function sees only stand-ins for those.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self._build = build
        self._compiled = lru_cache(_KEPT_SHAPES)(self._compile)

    def __call__(self, *shape: Hashable, **values: Any) -> list[Row]:
        connection = connections[DEFAULT_DB_ALIAS]
        sizes = tuple((name, _room_for(each)) for name, each in values.items())
        if not (compiled := self._compiled(connection.vendor, shape, sizes)):
            return []
        template, shared, sql, parameters = compiled
        given = [each.among(values) if isinstance(each, _Parameter) else each for each in parameters]
        adapt = connection.ops.adapt_datetimefield_value
        given = [adapt(each) if isinstance(each, datetime) else each for each in given]
        # Django then makes the rows as usual, but finds its compiler's work done.
        rows = run(sql, given)
        compiler = _but(shared, connection=connection, execute_sql=lambda *_, **__: [rows])
        return list(_but(template, _query=_but(template.query, get_compiler=lambda *_, **__: compiler)))

    def first(self, *shape: Hashable, **values: Any) -> Row | None:
        return next(iter(self(*shape, **values)), None)

    def _compile(
        self, vendor: str, shape: tuple[Hashable, ...], sizes: tuple[tuple[str, int | None], ...]
    ) -> tuple[QuerySet[Any, Row], Any, str, list[Any]] | None:
        """None if no row can match."""
        stand_ins: dict[str, object] = {
            name: [] if size == 0 else _StandIn(name, size) for name, size in sizes
        }
        template = self._build(*shape, **stand_ins)
        compiler = template.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            sql, parameters = compiler.as_sql()
        except EmptyResultSet:
            return None
        converters = compiler.get_converters([column for column, *_ in compiler.select[: compiler.col_count]])
        sql, varying = with_constants(sql, parameters, lambda each: isinstance(each, _Parameter))
        return template, _but(compiler, get_converters=lambda _: converters), sql, varying


def _but(original: Row, **changes: object) -> Row:
    """A shallow copy. `copy.copy` would run a QuerySet."""
    changed = object.__new__(type(original))
    vars(changed).update(vars(original), **changes)
    return changed


def insert(row: Stored) -> Stored:
    """As `row.save()` of a new row."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, written = _insert_of(type(row))
    values = [field.get_db_prep_save(field.pre_save(row, add=True), connection) for field in written]
    if connection.vendor == "postgresql":
        [[row.pk]] = run(f"{sql} RETURNING {_key(type(row))}", values)
    else:
        with connection.cursor() as cursor:
            cursor.execute(sql, values)
            row.pk = row.pk or cursor.lastrowid
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(row: Model, *fields: str) -> None:
    """As `row.save(update_fields=fields)`. With none named, it writes all."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, written = _update_of(type(row), fields)
    values = [field.get_db_prep_save(field.pre_save(row, add=False), connection) for field in written]
    run(sql, [*values, row.pk])


def delete(model: type[Model], keys: Collection[int | str]) -> None:
    """For rows to which no other refers."""
    if keys:
        run(f"DELETE FROM {_table(model)} WHERE {_key(model)} IN {_places(len(keys))}", list(keys))


@cache
def _insert_of(model: type[Model]) -> tuple[str, list[Any]]:
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return f"INSERT INTO {_table(model)} ({columns}) VALUES {_places(len(fields))}", fields


@cache
def _update_of(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    of_row = {field.name: field for field in model._meta.concrete_fields if not field.primary_key}
    fields = [of_row[name] for name in names or of_row]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f"UPDATE {_table(model)} SET {changes} WHERE {_key(model)} = %s", fields


def _places(count: int) -> str:
    return f"({', '.join(['%s'] * count)})"


def _table(model: type[Model]) -> str:
    return f'"{model._meta.db_table}"'


def _key(model: type[Model]) -> str:
    return f'"{model._meta.pk.column}"'
