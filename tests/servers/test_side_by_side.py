"""Claims and results that overlap on PostgreSQL, in threads of this process."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from threading import Barrier, Event

import pytest
from django.db import connection

from arena_server.startup import open_arena

from tests.support.arena import manage
from tests.support.ladder import Referee, plain_bots, user
from tests.support.postgres import another_database
from tests.support.waiting import eventually

# isort: split
from arena_server.credits.ledger import Funds, funds_of
from arena_server.credits.models import Hold, Line
from arena_server.credits.staff import grant_credits, set_model_budget, set_stakes
from arena_server.ladder import claims, rounds, scheduling
from arena_server.ladder.results import AlreadyFinishedError
from arena_server.ladder.signals import competition_closed, match_finished, match_started
from arena_server.ladder.slots import Slot
from arena_server.models import Competition, Entry, Participation, Result
from arena_server.rules import elo
from arena_server.staff.competitions import add_competition

THREADS = 16
SECONDS = 30


@pytest.fixture
def referee(migrated, tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_SERVER_DATABASE_URL", another_database(migrated, is_a_copy=True))
    open_arena(tmp_path)
    manage.add_user("alice")
    with closing(connection), scheduling.in_threads():
        yield Referee()


@pytest.fixture
def start():
    """Calls a function in a thread with a connection of its own."""

    def call(function, *arguments):
        with closing(connection):
            return function(*arguments)

    with ThreadPoolExecutor(2 * THREADS) as threads:
        yield lambda function, *arguments: threads.submit(call, function, *arguments)


def all_at_once(start, function, arguments):
    arguments = list(arguments)
    barrier = Barrier(len(arguments))

    def call(argument):
        connection.ensure_connection()
        barrier.wait(SECONDS)
        return function(argument)

    return [job.result(3 * SECONDS) for job in [start(call, argument) for argument in arguments]]


@contextmanager
def receiving(signal, receiver):
    signal.connect(receiver)
    try:
        yield
    finally:
        signal.disconnect(receiver)


class Pause:
    """Holds up the first who calls it, until the block ends."""

    def __init__(self):
        self.has_begun, self._is_over = Event(), Event()

    def __call__(self, *_, **__):
        if not self.has_begun.is_set():
            self.has_begun.set()
            self._is_over.wait(2 * SECONDS)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._is_over.set()


def replayed_ratings(competition):
    ratings = dict.fromkeys(competition.entries.values_list("bot", flat=True), elo.FIRST_RATING)
    for result in Result.objects.filter(match__competition=competition).order_by("pk"):
        first, second = (seat.bot_id for seat in result.match.seats)
        score = {"Player1Win": 1, "Tie": 0.5, "Player2Win": 0}[result.type]
        ratings[first], ratings[second] = (
            ratings[first] + elo.change(ratings[first], ratings[second], score, elo.AI_ARENA_K),
            ratings[second] + elo.change(ratings[second], ratings[first], 1 - score, elo.AI_ARENA_K),
        )
    return ratings


def test_competitions_close_once_and_pay_once_and_ratings_are_those_of_a_replay_in_order(referee, start):
    bots, closed = plain_bots("ABCDEF"), []
    for name in ("Spring", "Summer"):
        add_competition(name, bots, round_limit=2, rating="aiarena")
        set_stakes(name, prize_pool=600)
    matches = list(iter(referee.claim, None))
    assert len(matches) == 60

    def finish_all(seed):
        """Each result is sent by all threads, in an order of their own."""
        chance, accepted = random.Random(seed), []
        for match in chance.sample(matches, len(matches)):
            try:
                referee.finish(match, chance.choice(["Player1Win", "Player2Win", "Tie"]))
                accepted.append(match.pk)
            except AlreadyFinishedError:
                pass
        return accepted

    with receiving(competition_closed, lambda competition, **_: closed.append(competition.name)):
        accepted = all_at_once(start, finish_all, range(THREADS))

    assert Counter(number for each in accepted for number in each) == Counter(match.pk for match in matches)
    assert sum(map(bool, accepted)) > 1
    assert sorted(closed) == ["Spring", "Summer"]
    for competition in Competition.objects.all():
        assert dict(competition.entries.values_list("bot", "elo")) == replayed_ratings(competition)
        prizes = Line.objects.filter(competition=competition, kind=Line.Kind.PRIZE)
        assert sum(prize.amount for prize in prizes) == 600
    assert {entry.matches for entry in Entry.objects.all()} == {10}
    assert funds_of(user("alice").pk) == Funds(1200, 0)


def test_last_results_that_come_at_once_close_their_competition(referee, start):
    add_competition("Cup", plain_bots("ABCDEF"), round_limit=1)
    set_stakes("Cup", prize_pool=600)
    all_at_once(start, referee.finish, iter(referee.claim, None))
    assert (Competition.objects.get().status, funds_of(user("alice").pk)) == ("closed", Funds(600, 0))


def test_claims_at_once_share_no_match_and_no_bot_data_even_across_competitions(referee, start):
    bots = plain_bots("ABCDEFGH", data_enabled=True)
    for name in ("Spring", "Summer"):
        add_competition(name, bots, round_limit=1)
    for _ in range(3):
        claimed = list(filter(None, all_at_once(start, lambda _: referee.claim(), range(THREADS))))
        playing = Participation.objects.filter(match__status="Started").values_list("bot", flat=True)
        assert 0 < 2 * len(claimed) == len(playing) == len(set(playing))
        all_at_once(start, referee.finish, claimed)


def test_claims_at_once_open_one_round(referee, start):
    add_competition("Ladder", plain_bots("ABCDEFGH"))
    claimed = all_at_once(start, lambda _: referee.claim(), range(THREADS))
    assert len({match.pk for match in claimed}) == THREADS
    assert Competition.objects.get().rounds.count() == 1


def overlapping_claims(start, claim):
    """The second goes as far as it can before the first commits."""

    def is_any_waiting():
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()[0]

    with Pause() as pause, receiving(match_started, pause):
        first = start(claim)
        assert pause.has_begun.wait(SECONDS)
        second = start(claim)
        eventually(lambda: second.done() or is_any_waiting())
    return [first.result(SECONDS).pk, second.result(SECONDS).pk]


def test_claims_that_overlap_hold_no_more_than_there_is(referee, start):
    add_competition("Ladder", plain_bots("ABCD"))
    set_model_budget("tiles", 100)
    grant_credits(300, ["alice"])
    assert overlapping_claims(start, referee.claim) == [1, 2]
    assert sum(Hold.objects.values_list("amount", flat=True)) == 300


def test_a_slot_whose_claims_overlap_gets_one_match(referee, start):
    claim = partial(claims.claim, Slot(referee.token, "only"))
    assert claim() is None
    manage.add_match(*plain_bots("AB"))
    manage.add_match(*plain_bots("CD"))
    assert overlapping_claims(start, claim) == [1, 1]


def test_a_claim_passes_over_a_match_that_is_being_claimed(referee, start):
    manage.add_match(*plain_bots("AB"))
    manage.add_match(*plain_bots("CD"))
    with Pause() as pause, receiving(match_started, pause):
        first = start(referee.claim)
        assert pause.has_begun.wait(SECONDS)
        assert start(referee.claim).result(SECONDS).pk == 2
    assert first.result(SECONDS).pk == 1


def test_a_result_holds_up_no_other_competition(referee, start):
    add_competition("Spring", plain_bots("ABC"))
    add_competition("Summer", plain_bots("DEF"))
    slow, quick = referee.claim(), referee.claim()
    assert slow.competition != quick.competition
    with Pause() as pause, receiving(match_finished, pause):
        finishing = start(referee.finish, slow)
        assert pause.has_begun.wait(SECONDS)
        assert start(referee.finish, quick).result(SECONDS).match == quick
    assert finishing.result(SECONDS).match == slow


def test_a_claim_plays_another_competition_while_a_round_is_being_made(referee, start, monkeypatch):
    add_competition("Spring", plain_bots("ABC"))
    add_competition("Summer", plain_bots("DEF"))
    queue_next_part = rounds.queue_next_part
    with Pause() as pause:
        monkeypatch.setattr(rounds, "queue_next_part", lambda round: pause() or queue_next_part(round))
        assert start(referee.claim).result(SECONDS).competition.name == "Summer"
    assert referee.claim().competition.name == "Spring"
