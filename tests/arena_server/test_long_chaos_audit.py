"""The audit of `make long-chaos` passes a faithful run, and finds each kind of fault."""

import hashlib

from django.db import transaction
from django.db.models import F

from tests.support.arena import Caller, names
from tests.support.ladder import stored

# isort: split
from arena_server.models import Bot, Entry, Participation, Result
from benchmarks.long_chaos import ladder
from benchmarks.long_chaos.audit import DOUBLED, LEFT_BEHIND, LOST, MISDELIVERED, audit
from benchmarks.long_chaos.games import Game

MATCHES = 6


def play(client, match):
    seats = [match["participant1"], match["participant2"]]
    zips = [hashlib.sha256(client.http.get(seat["botZipUrl"]).content).hexdigest() for seat in seats]
    game = Game(match["databaseId"], match["id"], list(names(match)), [f"sha256:{zip}" for zip in zips])
    files = {"replayFile": game.replay, f"bot{game.winner}Log": game.log_of(game.winner)}
    for number, seat in enumerate(seats, 1):
        if seat["botDataEnabled"]:
            old = client.http.get(seat["botDataUrl"]).content if seat["botDataUrl"] else b""
            files[f"bot{number}Data"] = game.remembered_in(old)
    client.finish(match, game.verdict.result.value, verdict=game.verdict.to_json(), **files)


def test_the_audit_finds_each_kind_of_fault(arena):
    client = Caller(arena.http, ladder.fill(MATCHES))
    for _ in range(MATCHES):
        play(client, client.claim())
    assert (client.claim(), audit(MATCHES)) == (None, [])

    def kinds_after(damage):
        with transaction.atomic():
            damage()
            kinds = {kind for kind, _ in audit(MATCHES)}
            transaction.set_rollback(True)
        return kinds

    first, second = Result.objects.order_by("pk")[:2]
    learner = Bot.objects.filter(name=ladder.LEARNER)
    older_data = learner.get().data_versions.last().file
    assert LOST in kinds_after(Result.objects.filter(pk=first.pk).delete)
    assert kinds_after(lambda: learner.update(data=older_data)) == {LOST}
    assert kinds_after(lambda: Entry.objects.update(wins=F("wins") + 1)) == {DOUBLED}
    assert MISDELIVERED in kinds_after(
        lambda: Result.objects.filter(pk=first.pk).update(replay=second.replay)
    )
    assert kinds_after(lambda: Participation.objects.update(outcome="win")) == {MISDELIVERED}
    assert kinds_after(lambda: stored(b"unwanted")) == {LEFT_BEHIND}
