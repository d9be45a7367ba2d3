"""Statements that PostgreSQL keeps."""

from contextlib import closing

import pytest
from django.db import IntegrityError, connection, transaction

from arena_server.startup import open_arena

from tests.support.arena import manage
from tests.support.postgres import another_database

# isort: split
from arena_server.models import Game, User
from arena_server.models.prepared import Prepared, insert
from arena_server.models.statements import run

ODD = "100%s 'sure' %%"


@pytest.fixture
def connect(migrated, tmp_path, monkeypatch):
    def connect(options=""):
        monkeypatch.setenv("ARENA_SERVER_DATABASE_URL", another_database(migrated, is_a_copy=True) + options)
        open_arena(tmp_path)
        return insert(Game(name=ODD)).pk, insert(Game(name="plain")).pk

    with closing(connection):
        yield connect


@Prepared
def odd_among(*, ids):
    return Game.objects.filter(name=ODD, pk__in=ids).values_list("pk", flat=True)


def kept():
    with connection.cursor() as cursor:
        cursor.execute("SELECT statement FROM pg_prepared_statements")
        return [sql for (sql,) in cursor.fetchall() if sql.startswith("SELECT")]


def test_a_query_is_kept_with_its_constants_and_is_kept_again_after_a_rollback(connect):
    odd, plain = connect()
    for _ in range(2):
        assert [odd_among(ids=[odd, plain]) for _ in range(3)] == [[odd]] * 3
        assert Game.objects.count() == Game.objects.count() == 2
        [statement] = kept()
        assert "'100%s ''sure'' %%'" in statement
        with transaction.atomic():
            odd_among(ids=[plain])
            transaction.set_rollback(True)


def test_nothing_is_kept_if_the_url_says_so(connect):
    odd, plain = connect("?prepared_statements=false")
    assert [odd_among(ids=[odd, plain]) for _ in range(3)] == [[odd]] * 3
    assert kept() == []


def test_more_values_than_the_protocol_can_bind(connect):
    odd, _ = connect()
    assert odd_among(ids=list(range(70_000))) == [odd]
    assert run("SET application_name TO DEFAULT") == []


def test_a_statement_that_fails_spoils_no_later_one(connect):
    connect()
    manage.add_user("alice")
    for name in ("bob", "carol"):
        with pytest.raises(IntegrityError):
            insert(User(username="alice"))
        assert insert(User(username=name)) == User.objects.get(username=name)
