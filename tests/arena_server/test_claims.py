from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import combinations

import pytest
from django.db.models import F

from arena_server.ladder.upkeep import cancel_overdue
from arena_server.models import Competition, Match
from arena_server.rules.pairings import pairings

from tests.support.arena import manage, names, zip_of


def age_matches(minutes):
    Match.objects.update(started=F("started") - timedelta(minutes=minutes))


def test_an_empty_arena_has_no_match(client):
    assert client.claim() is None


def test_requested_matches_go_first_and_oldest_first(arena, client):
    manage.add_round_robin("Cup", arena.bots("ABC")[:2])
    manage.add_match("C", "A")
    manage.add_match("B", "B")

    played = client.play_all()

    assert [names(match) for match in played] == [("C", "A"), ("B", "B"), ("A", "B")]
    assert [match["round"] and match["round"]["number"] for match in played] == [None, None, 1]
    assert [match["map"] for match in played] == [None, None, None]


def test_a_token_gets_its_match_again_without_a_new_start_time(arena, client):
    manage.add_match(*arena.bots("AB"), count=2)
    first, again = client.claim(), client.claim()
    assert (again["id"], again["started"]) == (first["id"], first["started"])


def test_two_tokens_of_one_client_are_two_slots_that_each_find_their_own_match(arena, client):
    manage.add_match(*arena.bots("AB"), count=2)
    slots = [client, arena.token_of("client-1")]
    assert [slot.claim()["databaseId"] for slot in slots] == [1, 2]
    listed = [slot.get("/api/matches/", assigned_to=3).json()["results"] for slot in slots]
    assert [[match["id"] for match in matches] for matches in listed] == [[1], [2]]


def test_overlapping_claims_on_one_token_take_one_match(arena, client):
    manage.add_match(*arena.bots("AB"), count=8)
    with ThreadPoolExecutor(8) as threads:
        claimed = set(threads.map(lambda _: client.claim()["databaseId"], range(8)))
    assert claimed == {1}
    assert Match.objects.filter(status="Started").count() == 1


def test_overlapping_claims_on_many_tokens_share_out_one_round(arena):
    manage.add_round_robin("Cup", arena.bots("ABCD"))
    clients = [arena.client(f"client-{number}") for number in range(8)]
    with ThreadPoolExecutor(8) as threads:
        claimed = [match for match in threads.map(lambda client: client.claim(), clients) if match]
    assert sorted(tuple(sorted(names(match))) for match in claimed) == list(combinations("ABCD", 2))


@pytest.mark.parametrize(
    ("with_data", "without_data", "running"),
    [("", "ABCD", 12), ("ABCD", "", 2), ("ABC", "", 1), ("AB", "CD", 3)],
)
def test_bot_data_limits_how_many_matches_run_at_once(arena, client, with_data, without_data, running):
    manage.add_round_robin(
        "Cup", arena.bots(with_data, save_data=True) + arena.bots(without_data), rounds=None
    )
    claims = [arena.token_of("client-1").claim() for _ in range(running + 1)]
    assert [bool(match) for match in claims] == [True] * running + [False]


def test_a_lock_holds_across_competitions_but_not_against_requests(arena, client):
    manage.add_round_robin("Cup", arena.bots("AB", save_data=True))
    manage.add_round_robin("Shield", ["A", *arena.bots("C")])
    other = arena.client("client-2")
    locking = client.claim()
    assert other.claim() is None

    manage.add_match("A", "B")
    assert [match["round"] for match in other.play_all()] == [None]

    client.finish(locking)
    assert names(other.claim()) == ("A", "C")


def test_a_requested_match_takes_no_lock(arena, client):
    manage.add_round_robin("Cup", arena.bots("AB", data=zip_of({"a": "1"})))
    manage.add_match("A", "B")
    assert client.claim()["round"] is None
    assert arena.client("client-2").claim()["round"]["number"] == 1


def test_a_round_robin_swaps_seats_and_closes_after_its_last_round(arena, client):
    manage.add_round_robin("Cup", arena.bots("ABC"), rounds=2)
    played = client.play_all()
    assert sorted(map("".join, map(names, played))) == ["AB", "AC", "BA", "BC", "CA", "CB"]
    assert [match["round"]["number"] for match in played] == [1, 1, 1, 2, 2, 2]
    assert Competition.objects.get().status == "closed"


def test_the_bots_that_have_waited_longest_play_next(arena, client):
    manage.add_round_robin("Cup", arena.bots("ABCD"))
    first, second, *_ = client.play_all()
    assert {*names(first), *names(second)} == set("ABCD")


@pytest.mark.parametrize("size", range(2, 10))
def test_within_a_round_no_bot_has_a_seat_twice_more_than_the_other(size):
    first, second = map(Counter, zip(*pairings([range(size)], 1), strict=True))
    assert {abs(first[bot] - second[bot]) for bot in range(size)} == {(size - 1) % 2}


def test_competitions_are_served_in_proportion_to_their_entries(arena, client):
    manage.add_round_robin("Small", arena.bots("AB"), rounds=3)
    manage.add_round_robin("Large", ["A", "B", *arena.bots("CD")])
    order = [match["round"]["competition"]["name"] for match in client.play_all()]
    assert Counter(order[:6]) == {"Large": 4, "Small": 2}


def test_matches_draw_from_the_maps_of_their_competition(arena, client):
    for name in ("Hill", "Lake"):
        manage.add_map(arena.file(f"{name}.map", b"land"))
    manage.add_round_robin("Cup", arena.bots("AB"), maps=["Lake"])
    assert client.claim()["map"]["name"] == "Lake"


def test_an_untrusted_client_gets_only_requested_matches_of_public_bots(arena):
    manage.add_round_robin("Cup", arena.bots("AB", public=True))
    manage.add_match("A", *arena.bots("C"))
    manage.add_match("B", "A")
    assert [names(match) for match in arena.client(untrusted=True).play_all()] == [("B", "A")]


def test_an_overdue_match_is_cancelled_and_played_again(arena, client):
    manage.add_round_robin("Cup", arena.bots("AB", save_data=True), rounds=2)
    other = arena.client("client-2")
    abandoned = client.claim()

    age_matches(59)
    cancel_overdue()
    assert other.claim() is None

    age_matches(2)
    cancel_overdue()
    again = other.claim()
    assert (again["databaseId"], again["round"]["number"], names(again)) == (2, 1, names(abandoned))
    result = client.read(abandoned)["result"]
    assert (result["type"], result["gameSteps"], result["submittedBy"]) == ("MATCHCANCELLED", 0, None)
    assert client.claim() is None


def test_a_claim_does_not_cancel_an_overdue_match_and_its_result_counts_until_the_sweep(
    arena, client, monkeypatch
):
    monkeypatch.setattr("arena_server.ladder.upkeep.cancel_overdue", lambda: None)
    manage.add_match(*arena.bots("AB"))
    match = client.claim()
    age_matches(61)
    assert arena.client("client-2").claim() is None
    client.finish(match)
    assert client.read(match)["result"]["type"] == "PLAYER1WIN"
