"""Rooms, quick matches, their ratings and their limits."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db.models import F

from tests.support.arena import manage, set_quota
from tests.support.ladder import user
from tests.support.rooms import LiveReferee, visits

# isort: split
from arena_server.authors import playing
from arena_server.ladder import leases
from arena_server.ladder.refusals import RefusedError
from arena_server.models import Bot, Competition, Entry, Lease, Match
from arena_server.rooms import abandoned
from arena_server.rooms.models import Rating, Room, RoomSeat
from arena_server.staff.competitions import add_competition


@pytest.fixture
def alice(arena):
    manage.add_examples("poker")
    return visits(arena, "alice")


@pytest.fixture
def bob(arena):
    return visits(arena, "bob")


@pytest.fixture
def referee(arena):
    return LiveReferee()


def players(room):
    return [seat["player"] for seat in room["seats"]]


def let_time_pass(**length):
    passed = timedelta(**length)
    Room.objects.update(seen=F("seen") - passed, created=F("created") - passed)
    RoomSeat.objects.update(seen=F("seen") - passed)


def test_a_room_has_no_match_until_it_is_full_and_then_one_with_its_settings(alice, bob, referee):
    room = alice.open("@me", "Shark", None, settings={"hands": "4"})
    assert (room["status"], referee.claim()) == ("waiting", None)

    full = bob.sit(room)
    assert (full["status"], full["seat"], players(full)) == ("queued", 3, ["@alice", "Shark", "@bob"])
    match = referee.claim()
    assert (match.pk, match.settings) == (full["match"], {"hands": "4", "moveSeconds": "60"})
    assert [seat["role"] for seat in bob.look(room)["seats"]] == [None, None, "player"]


def test_a_client_that_cannot_seat_people_is_not_given_their_match(alice, client):
    room = alice.open("@me", "Shark")
    assert (client.claim(), alice.look(room)["lacksAClient"]) == (None, True)


def test_of_those_who_race_for_a_seat_one_gets_it(arena, alice):
    room = alice.open("@me", None)
    racers = [visits(arena, manage.add_user(f"racer{number}").username) for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda racer: racer.call("POST", f"rooms/{room['code']}/seats/", seat=2), racers)

    assert sorted(reply.status_code for reply in replies) == [201, *[409] * 5]
    assert Match.objects.count() == 1


@pytest.mark.parametrize(
    ("room", "words"),
    [
        ({"game": "go"}, "for these games: poker"),
        ({"players": ["@me"]}, "the room has 1 seats"),
        ({"players": ["@me", "@me"]}, "a seat here already"),
        ({"players": ["@me", "@bob"]}, "No public bot"),
        ({"players": ["@me", "shark"]}, "spelling and case"),
        ({"settings": {"hands": "1000000"}}, "hands is one of"),
        ({"settings": {"stack": "1"}}, "can set only these"),
        ({"rated": True, "advice": True}, "allows no advice"),
        ({"rated": True, "players": ["Shark", "Caller"]}, "needs a person"),
        ({"rated": True, "players": ["@me", "Mine"]}, "a bot of their own"),
    ],
)
def test_a_room_that_cannot_be_is_refused_and_leaves_nothing(arena, alice, room, words):
    arena.bot("Mine", game="poker")
    assert words in alice.refusal("rooms/", **{"game": "poker", "players": ["@me", "Shark"], **room})
    assert (Room.objects.count(), Match.objects.count()) == (0, 0)


def test_only_a_rated_room_moves_ratings_and_no_ladders(alice, referee):
    add_competition("Ladder", ["Shark", "Caller"])
    Competition.objects.update(status="paused")
    before = list(Entry.objects.order_by("pk").values())
    alice.open("@me", "Shark")
    referee.play("Player1Win")
    assert not Rating.objects.exists()

    alice.open("@me", "Shark", rated=True)
    referee.play("Player1Win")
    points = dict(Rating.objects.values_list("bot__name", "points"))
    assert points["@alice"] > points["Shark"]
    assert list(Entry.objects.order_by("pk").values()) == before


def test_rooms_count_against_a_quota_but_not_one_that_the_platform_lost(alice, bob, referee, monkeypatch):
    set_quota(monkeypatch, rooms=1)
    alice.open("@me", "Shark")
    referee.finish(referee.claim(), "Error", "platform")
    assert referee.claim() is None
    alice.open("@me", "Shark")
    referee.play("Player1Win")

    assert "the limit" in alice.refusal("rooms/", game="poker", players=["@me", "Shark"])
    assert "the limit" in alice.refusal(f"rooms/{bob.open('@me', None)['code']}/seats/", player="@me")


def test_nobody_is_in_more_than_three_rooms(alice):
    rooms = [alice.open("@me", None) for _ in range(3)]
    assert "3 rooms already" in alice.refusal("rooms/", game="poker", players=["@me", None])
    alice.post(f"rooms/{rooms[0]['code']}/leave/")
    alice.open("@me", None)


def test_an_abandoned_room_frees_its_seats_holds_no_slot_and_closes(alice, bob, referee):
    waiting, queued = alice.open(None, None, None), alice.open("@me", "Shark")
    alice.sit(waiting), bob.sit(waiting)
    let_time_pass(minutes=3)
    bob.look(waiting)
    abandoned.clear_away()

    assert players(bob.look(waiting)) == [None, "@bob", None]
    assert (alice.look(queued)["status"], referee.claim()) == ("finished", None)
    let_time_pass(hours=1)
    abandoned.clear_away()
    assert bob.call("GET", f"rooms/{waiting['code']}/").status_code == 404


def test_a_match_with_a_person_is_not_played_again_when_its_client_vanishes(alice, referee):
    room = alice.open("@me", "Shark")
    referee.claim()
    Lease.objects.update(silent_ticks=leases.TICKS)
    leases.tick()

    assert (alice.look(room)["status"], referee.claim()) == ("finished", None)


def test_a_quick_match_pairs_those_who_are_near_and_falls_back_on_a_bot(arena, alice, bob):
    carol = visits(arena, manage.add_user("carol").username)
    first = alice.post("play/quick/", game="poker")
    assert alice.post("play/quick/", game="poker")["code"] == first["code"]
    Rating.objects.create(bot=Bot.objects.get(name="@alice"), points=5000)

    apart = bob.post("play/quick/", game="poker")
    paired = carol.post("play/quick/", game="poker")
    assert apart["code"] == paired["code"] != first["code"]
    assert (sorted(players(paired)), paired["rated"]) == (["@bob", "@carol"], True)

    Rating.objects.create(bot=Bot.objects.get(name="Shark"), points=4000)
    let_time_pass(seconds=25)
    assert sorted(players(alice.look(first))) == ["@alice", "Shark"]


def test_a_competition_takes_a_remote_bot_only_if_it_says_so(alice):
    add_competition("Closed", ["Shark"]), add_competition("Open", ["Shark"], allows_remote_seats=True)
    remote = {"game": "poker", "name": "Far"}

    assert "takes no remote seats" in alice.refusal("play/remote-bots/", **remote, competition="Closed")
    alice.post("play/remote-bots/", **remote, competition="Open")
    assert Entry.objects.get(bot__name="Far").competition.name == "Open"


def test_a_competitions_match_with_a_remote_bot_is_repeated_with_a_new_seed(alice, referee):
    add_competition("Open", ["Shark"], allows_remote_seats=True, round_limit=1)
    alice.post("play/remote-bots/", game="poker", name="Far", competition="Open")
    lost = referee.claim()
    Lease.objects.update(silent_ticks=leases.TICKS)
    leases.tick()

    again = Match.objects.get(status=Match.Status.QUEUED)
    assert (again.round, again.seed != lost.seed) == (lost.round, True)


def test_nobody_else_can_make_a_remote_bot_play(alice, bob):
    alice.post("play/remote-bots/", game="poker", name="Far")
    assert "author's machine" in bob.refusal("rooms/", game="poker", players=["@me", "Far"])
    with pytest.raises(RefusedError, match="author's machine"):
        playing.request_matches(user("bob"), list(Bot.objects.filter(name__in=["Far", "Shark"])))
