"""The settings of SQLite or PostgreSQL, and the switch from one database to another."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url
from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.executor import MigrationExecutor

from arena_core.errors import InputError

Database = dict[str, Any]

SQLITE_FILE = "arena.sqlite3"
# Three replicas and a few commands then fit PostgreSQL's default of 100.
CONNECTIONS_A_REPLICA = 25
_MIGRATION_LOCK = 0x6172656E61  # "arena"


def sqlite(file: Path) -> Database:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(file),
        # A transaction takes the write lock as it begins, so claims and results happen one after another.
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30},
    }


def postgres(url: str) -> Database:
    database: Database = {}
    if url.startswith(("postgres://", "postgresql://")):
        with suppress(ValueError):  # Its text would quote the password.
            database = dict(dj_database_url.parse(url, conn_health_checks=True))
    if not database.get("NAME"):
        raise InputError(
            "BadSettings",
            "ARENA_SERVER_DATABASE_URL is not valid. Write it like postgresql://USER:PASSWORD@HOST/DATABASE.",
        )
    if not find_spec("psycopg"):
        raise InputError(
            "NoDriver", "PostgreSQL needs a driver. Install this project with its extra `postgres`."
        )
    options = {"connect_timeout": 10, **database.get("OPTIONS", {})}
    may_prepare = options.pop("prepared_statements", True)  # Some poolers cannot pass them on.
    database["OPTIONS"] = options | {"prepare_threshold": 1 if may_prepare else None}
    return database


def pooled(database: Database) -> Database:
    """For serving. A command does without, since a pool would hide why it cannot connect."""
    if "postgresql" not in database["ENGINE"]:
        return database
    pool = {"min_size": 2, "max_size": CONNECTIONS_A_REPLICA, "timeout": 30}
    return database | {"OPTIONS": database["OPTIONS"] | {"pool": pool}}


def use(database: Database, alias: str = DEFAULT_DB_ALIAS) -> None:
    if alias in connections.settings:
        connections[alias].close()
        getattr(connections[alias], "close_pool", lambda: None)()
        del connections[alias]
    complete = connections.configure_settings({DEFAULT_DB_ALIAS: dict(database)})[DEFAULT_DB_ALIAS]
    # In place, since the connections of other threads have this very dictionary.
    stored = connections.settings.setdefault(alias, {})
    stored.clear()
    stored.update(complete)
    settings.DATABASES[alias] = stored


def migrate() -> None:
    with _alone():
        # Asking first is several times quicker than a `migrate` that finds nothing to do.
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def _alone() -> Iterator[None]:
    """Replicas start together. On SQLite, the caller has the folder's lock."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA journal_mode=WAL")
        else:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()
