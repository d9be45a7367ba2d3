"""Runs SQL that comes again and again. PostgreSQL parses and plans it once for each connection."""

import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

_KEPT_A_CONNECTION = 200
_MAX_BOUND_VALUES = 65_535  # Of PostgreSQL's protocol. Django writes values into the SQL.


def run(sql: str, values: Sequence[object] = ()) -> list[Any]:
    """Gives the rows, if the statement has any."""
    connection: Any = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "postgresql" or len(values) > _MAX_BOUND_VALUES:
        with connection.cursor() as cursor:
            cursor.execute(sql, values)
            return list(cursor.fetchall()) if cursor.description else []
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    kept = _cursors_of(connection.connection)(sql)
    connection._prepare_cursor(kept).execute(sys.intern(sql), values)  # It knows SQL by identity.
    return list(kept.fetchall()) if kept.pgresult.nfields else []


def with_constants(
    sql: str, values: Sequence[object], varies: Callable[[object], bool]
) -> tuple[str, list[object]]:
    """Writes in those values that never change. A plan that is kept needs them to use a partial index."""
    connection: Any = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "postgresql":
        return sql, list(values)
    written = (
        "%s" if varies(each) else connection.ops.compose_sql("%s", [each]).replace("%", "%%")
        for each in values
    )
    return sql.replace("%%", "%%%%") % tuple(written), list(filter(varies, values))


def _cursors_of(pooled: Any) -> Callable[[str], Any]:
    """One for each statement, as it keeps how to convert the values. Django's own never prepare."""
    if not hasattr(pooled, "kept_cursors"):
        from psycopg import Cursor

        pooled.prepared_max = _KEPT_A_CONNECTION
        pooled.kept_cursors = lru_cache(_KEPT_A_CONNECTION)(lambda sql: Cursor(pooled))
    return pooled.kept_cursors  # type: ignore[no-any-return]
