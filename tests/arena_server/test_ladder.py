from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db.models import F
from django.utils import timezone

from arena_server.authors import playing
from arena_server.authors.quotas import allowances_of
from arena_server.ladder import results, rounds
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.signals import match_finished
from arena_server.ladder.upkeep import cancel_overdue
from arena_server.models import Bot, Competition, CrashAlert, Entry, Match, Result, Round
from arena_server.reports import bots, matches
from arena_server.reports.rounds import progress_of
from arena_server.reports.users import record_of
from arena_server.staff import describing, upkeep
from arena_server.staff.competitions import add_competition, add_season, enter, set_competition, withdraw

from tests.support.arena import manage, set_quota
from tests.support.ladder import entry, pair, plain_bots, user

ANYONE = AnonymousUser()


def test_each_status_plays_and_makes_rounds_as_on_the_site(referee):
    add_competition("Ladder", plain_bots("ABC"), status="created")
    assert referee.claim() is None
    set_competition("Ladder", status="open")
    referee.play("Tie")
    set_competition("Ladder", status="frozen")
    assert referee.claim() is None
    set_competition("Ladder", status="paused")
    assert len(referee.play_all()) == 2

    set_competition("Ladder", status="open")
    referee.play("Tie")
    ladder = set_competition("Ladder", status="closing")
    with pytest.raises(RefusedError, match="closed"):
        playing.enter(user("alice"), Bot.objects.get(name=plain_bots("D")[0]), ladder)
    assert len(referee.play_all()) == 2
    assert Competition.objects.get().status == "closed"
    assert not Entry.objects.filter(is_active=True).exists()


def test_dates_open_and_close_it_with_no_scheduler(referee):
    add_competition("Ladder", plain_bots("AB"), opens="2999-01-01", closes="2999-02-01")
    assert referee.claim() is None
    Competition.objects.update(opens=timezone.now())
    match = referee.claim()
    Competition.objects.update(closes=timezone.now())
    assert referee.claim() is None
    referee.finish(match, "B")
    assert (Competition.objects.get().status, entry("B").place, entry("A").place) == ("closed", 1, 2)


def test_with_one_active_bot_nothing_plays_and_it_can_still_close(referee):
    add_competition("Ladder", plain_bots("ABC"))
    referee.play("Tie")
    withdraw("Ladder", "AB")
    assert referee.claim() is None
    assert set_competition("Ladder", status="closing").status == "closed"
    assert not Match.objects.filter(status="Queued").exists()


def test_a_bot_that_joins_in_mid_cycle_waits_and_one_that_returns_keeps_its_rating(referee):
    add_competition("Ladder", plain_bots("AB"), rounds_per_cycle=2)
    referee.play("A")
    withdraw("Ladder", "A")
    enter("Ladder", ["A", *plain_bots("C")])
    assert [(row.name, row.elo, row.division) for row in manage.standings("Ladder")] == [
        ("A", 1604, 1), ("B", 1596, 1), ("C", 1600, 0),
    ]  # fmt: skip
    assert [match.round.size for match in referee.play("Tie", "Tie")] == [1, 3]


def test_by_experience_each_bot_has_its_own_k(referee):
    add_competition("Ladder", plain_bots("AB"), rating="experience")
    Entry.objects.filter(bot__name="B").update(rated_matches=100)
    referee.play("A")
    assert (entry("A").elo, entry("B").elo) == (1616, 1592)


def test_a_long_round_is_queued_in_parts_and_still_has_every_pair(referee, monkeypatch):
    monkeypatch.setattr(rounds, "MATCHES_A_PART", 4)
    add_competition("Ladder", plain_bots("ABCDE"), round_limit=1)
    first = referee.play("Tie")
    assert (Match.objects.count(), matches.backlog(ANYONE).in_rounds) == (4, 9)
    played = first + referee.play_all()
    assert len({frozenset(pair(match)) for match in played}) == len(played) == 10
    assert Competition.objects.get().status == "closed"


@pytest.mark.parametrize(
    ("type", "fault", "attempts"),
    [("Error", None, 3), ("Error", "game", 1), ("Error", "platform", 1), ("MatchCancelled", None, 1)],
)
def test_a_lone_client_gets_a_match_again_only_if_it_makes_no_attempts_of_its_own(
    referee, type, fault, attempts
):
    add_competition("Ladder", plain_bots("AB"), round_limit=1)
    manage.add_match("A", "B")
    played = []
    while match := referee.claim():
        played.append(referee.finish(match, type, fault).match)

    assert [match.attempt for match in played] == [*range(1, attempts + 1)] * 2
    assert (len({match.pk for match in played}), len({match.seed for match in played})) == (2 * attempts, 2)
    assert allowances_of(user("alice")).requests.used == 1
    assert (Competition.objects.get().status, entry("A").matches, entry("A").elo) == ("closed", 0, 1600)


def test_a_competitions_own_timeout_queues_a_match_again_and_staffs_cancellation_does_not(referee):
    add_competition("Ladder", plain_bots("AB"), round_limit=1, match_timeout="2h")
    first = referee.claim()
    Match.objects.update(started=F("started") - timedelta(minutes=119))
    cancel_overdue()
    assert referee.claim() is None
    Match.objects.update(started=F("started") - timedelta(minutes=2))
    cancel_overdue()
    again = referee.claim()
    assert again.repeats == first
    upkeep.cancel_match(again.pk)
    assert referee.claim() is None


def test_a_result_its_ratings_and_its_bot_data_commit_together_or_not_at_all(referee):
    add_competition("Ladder", plain_bots("AB", data_enabled=True))
    match = referee.claim()

    def fail(result, **_):
        assert (result.match, entry("A").elo, Bot.objects.get(name="A").data.size_bytes) == (match, 1604, 3)
        raise OSError

    match_finished.connect(fail)
    try:
        with pytest.raises(OSError):  # noqa: PT011
            referee.finish(match, "A", data=(b"new", b"new"))
    finally:
        match_finished.disconnect(fail)
    assert (Result.objects.count(), entry("A").elo, Bot.objects.get(name="A").data) == (0, 1600, None)
    assert (Match.objects.get().status, Round.objects.get().played) == ("Started", 0)


def test_a_bot_that_drags_holds_up_only_its_own_matches_and_is_named(referee):
    ladder = add_competition("Ladder", plain_bots(["Slow", *"ABCDE"], data_enabled=True), round_limit=1)
    dragging = referee.claim()
    assert pair(dragging) == "SlowA"
    assert progress_of(ladder, ANYONE)[0].awaited == []
    assert len(referee.play_all()) == 6
    referee.finish(dragging)
    dragging = referee.claim()
    while "Slow" not in pair(dragging):
        referee.finish(dragging)
        dragging = referee.claim()
    referee.play_all()

    first, *_ = progress_of(ladder, ANYONE)[0].awaited
    assert (first.bot.name, first.match, first.queued_matches) == ("Slow", dragging, 3)
    assert f"It waits for Slow (match {dragging.pk}, 3 more queued)" in describing.status()[1]


def test_crashes_in_a_row_raise_alerts_and_the_bot_plays_on(referee):
    add_competition("Ladder", plain_bots("AB"), crash_limit=3)

    def crash(match):
        return "Player1Crash" if match.bots[0].name == "A" else "Player2TimeOut"

    referee.play_all(crash, most=7)
    referee.play("InitializationError")
    referee.play_all(crash, most=2)
    assert list(CrashAlert.objects.values_list("bot__name", "match")) == [("A", 3), ("A", 6)]
    assert entry("A").is_active


def test_a_request_moves_no_rating_and_only_its_authors_own_cancellation_refunds_it(referee, monkeypatch):
    set_quota(monkeypatch, requests=2)
    add_competition("Ladder", plain_bots("AB"), status="paused")
    alice, (a, b) = upkeep.set_user("alice", extra_requests=1), Bot.objects.all()
    played, own, staffs = playing.request_matches(alice, [a, b], count=3)
    referee.claim()
    for author, match, words in [
        (user("bob"), own, "that you requested"),
        (alice, played, "already started"),
    ]:
        with pytest.raises(RefusedError, match=words):
            playing.cancel_request(author, match)
    referee.finish(played)
    playing.cancel_request(alice, own)
    results.cancel(staffs)

    assert allowances_of(alice).requests.left == 1
    assert allowances_of(upkeep.set_user("alice", tier="bronze")).requests.left == 79
    assert (entry("A").elo, entry("A").matches) == (1600, 0)


def test_a_bots_record_and_its_authors(referee):
    add_season("Spring")
    add_competition("Cup", plain_bots("A") + plain_bots("BC", "bob"), season="Spring", round_limit=3)
    played = referee.play_all()
    add_competition("Later", "AB")
    [last] = referee.play("B")
    bot, cup = Bot.objects.get(name="A"), entry("A", competition__name="Cup")

    history = bots.rating_history(cup)
    assert [point.elo for point in history] == [1604, 1608, 1612, 1616, 1620, cup.elo]
    assert bots.rating_history(cup, max_points=2) == [history[2], history[5]]
    assert [(row.opponent_name, row.wins, row.losses) for row in bots.head_to_head(cup)] == [
        ("B", 3, 0), ("C", 3, 0),
    ]  # fmt: skip
    assert [one.title for one in bots.achievements_of(bot, ANYONE)] == ["Champion", "5 in a row", "First win"]
    assert [
        (str(record.season), record.wins, record.losses, record.best_rank)
        for record in record_of(user("alice"), ANYONE)
    ] == [("Spring", 6, 0, 1), ("None", 0, 1, 2)]
    assert matches.latest_matches(ANYONE, limit=2) == [last, played[-1]]
    assert len(matches.matches_of(bot, ANYONE, limit=6)) == 6
