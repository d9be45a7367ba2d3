from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from tests.support.ladder import plain_bots

# isort: split
from arena_server.models import Bot, Season, exclusively, side_by_side
from arena_server.models.prepared import Prepared, delete, insert, update


def test_a_query_is_built_once_for_each_shape_and_gives_what_django_gives(arena):
    plain_bots("ABCDE", data_enabled=True)
    built = []

    def bots(is_enabled, *, names, before):
        built.append(is_enabled)
        found = Bot.objects.filter(data_enabled=is_enabled, name__in=names, zip_updated__lt=before)
        return found.select_related("zip").order_by("pk")

    def facts(rows):
        return [
            (bot.name, bot.zip_updated, bot.game_display_id, bot.data_enabled, bot.zip.md5) for bot in rows
        ]

    prepared, now = Prepared(bots), timezone.now()
    asked = [(list(names), now) for names in ("ABC", "BCDE", "DE'", "")] + [(list("ABC"), now - timedelta(1))]
    found = [facts(prepared(True, names=names, before=before)) for names, before in asked]
    assert prepared(False, names=list("ABC"), before=now) == []
    assert built == [True, True, False]
    assert list(map(len, found)) == [3, 4, 2, 0, 0]
    assert found == [facts(bots(True, names=names, before=before)) for names, before in asked]


def test_rows_are_written_as_django_writes_them(arena):
    starts = timezone.now().date()
    first, second = (insert(Season(name=name, starts=starts)) for name in ("Spring", "Summer"))
    first.name, first.starts = "Winter", starts - timedelta(1)
    update(first, "name")
    delete(Season, [second.pk])
    assert list(Season.objects.values_list("pk", "name", "starts")) == [(first.pk, "Winter", starts)]


@pytest.mark.parametrize("must_be_alone", [False, True])
def test_work_that_must_run_alone_is_undone_and_done_again(arena, must_be_alone):
    begun, committed = [], []

    def work():
        begun.append(insert(Season(name="Spring", starts=timezone.now().date())))
        connection.on_commit(lambda: committed.append(True))
        if must_be_alone:
            with exclusively():
                pass
        return "done"

    assert side_by_side(work) == "done"
    assert (len(begun), len(committed), Season.objects.count()) == (1 + must_be_alone, 1, 1)
