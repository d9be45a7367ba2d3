import shutil
import sqlite3
from contextlib import closing

import httpx
import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection

from arena_server.embedded import running_arena
from arena_server.startup import open_arena

from tests.support.arena import Arena, manage, write_game
from tests.support.ladder import Referee


@pytest.fixture(scope="module")
def server_variables():
    """What the arena starts with. A module may have its own."""
    return {}


@pytest.fixture(scope="module")
def server(tmp_path_factory, server_variables):
    folder = shutil.copytree(
        _migrated(tmp_path_factory), tmp_path_factory.mktemp("arena"), dirs_exist_ok=True
    )
    with pytest.MonkeyPatch.context() as patch:
        for name, value in server_variables.items():
            patch.setenv(name, value)
        with running_arena(folder) as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
            yield http, folder


@pytest.fixture
def arena(server, tmp_path, tmp_path_factory):
    """A running arena that has only the authors alice and bob."""
    http, folder = server
    _empty_the_database(_migrated(tmp_path_factory))
    shutil.rmtree(folder / "files", ignore_errors=True)
    manage.add_user("alice")
    manage.add_user("bob")
    yield Arena(http, folder, tmp_path, write_game(tmp_path / "game"))
    connection.close()


@pytest.fixture
def client(arena):
    return arena.client()


@pytest.fixture
def referee(arena):
    return Referee()


def _migrated(tmp_path_factory):
    """An empty arena's folder. To copy it is far quicker than to migrate another."""
    folder = tmp_path_factory.getbasetemp() / "migrated-arena"
    if not folder.exists():
        open_arena(folder)
    return folder


def _empty_the_database(migrated):
    apps.get_model("contenttypes.ContentType").objects.clear_cache()  # Its ids may be another database's.
    if connection.vendor != "sqlite":  # With ARENA_SERVER_DATABASE_URL, these tests run on PostgreSQL.
        call_command("flush", interactive=False, inhibit_post_migrate=True, verbosity=0)
        return
    connection.ensure_connection()
    with closing(sqlite3.connect(migrated / "arena.sqlite3")) as empty:
        empty.backup(connection.connection)
