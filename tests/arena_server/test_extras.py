"""What a match client may use beyond aiarena.net's API."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from arena_server.ladder import claims
from arena_server.models import Bot, MapPool, Match, Result
from arena_server.staff import upkeep
from arena_server.staff.competitions import add_competition, add_map_pool

from tests.support.arena import global_id, manage, set_quota, write_game, zip_of
from tests.support.ladder import plain_bots, verdict
from tests.support.waiting import eventually

FIELDS = "{ id databaseId game seed settings }"
CLAIM = f"""mutation($slot: String, $games: [String!], $wait: Int) {{
    getNextMatch(slot: $slot, games: $games, waitSeconds: $wait) {{ match {FIELDS} errors {{ field }} }} }}"""
READ = f"query($id: ID!) {{ node(id: $id) {{ ... on MatchType {FIELDS} }} }}"


def claim(client, **variables):
    return client.data(CLAIM, **variables)["getNextMatch"]["match"]


@pytest.fixture
def waiting(monkeypatch):
    """Set once a claim waits. It is cleared when that claim has returned."""
    is_waiting, turns, claim = Event(), claims.turns_to_look, claims.claim

    def watched_claim(*arguments):
        try:
            return claim(*arguments)
        finally:
            is_waiting.clear()

    monkeypatch.setattr(claims, "turns_to_look", lambda *arguments: is_waiting.set() or turns(*arguments))
    monkeypatch.setattr("arena_server.api.graphql.claims.claim", watched_claim)
    return is_waiting


def test_they_are_announced(arena):
    assert arena.http.get("/.well-known/arena").json()["client"] == {
        "slots": True, "manySlots": True, "maxWaitSeconds": 25, "games": True, "verdict": True,
        "frames": True, "channel": True, "modelTokens": True, "leases": True, "backlog": True, "seats": True,
    }  # fmt: skip


def test_each_slot_of_a_token_holds_its_own_match(arena, client):
    manage.add_match(*plain_bots("AB"), count=4)
    held = [claim(client, slot=slot)["databaseId"] for slot in ("a", "b", None, "a", "", "b")]
    assert held == [1, 2, 3, 1, 3, 2]
    assert claim(arena.token_of("client-1"), slot="a")["databaseId"] == 4
    assert client.rest("next-match/").json()["id"] == 3
    listed = [client.get("/api/matches/", assigned_to=3, **slot).json() for slot in ({}, {"slot": "b"})]
    assert [[match["id"] for match in page["results"]] for page in listed] == [[3], [2]]


def test_bad_arguments_are_input_errors_and_claim_nothing(client):
    manage.add_match(*plain_bots("AB"))
    for variables, field in [
        ({"slot": "x" * 254}, "slot"),
        ({"slot": "\0"}, "slot"),
        ({"games": ["\0"]}, "games"),
        ({"wait": -1}, "waitSeconds"),
    ]:
        assert client.data(CLAIM, **variables)["getNextMatch"] == {
            "match": None,
            "errors": [{"field": field}],
        }


def test_a_client_gets_only_its_games_and_only_it_and_staff_see_the_seed(arena, client):
    manage.add_match(*arena.bots("CD", game=write_game(arena.scratch / "other", "other")))
    add_competition("Ladder", plain_bots("AB"), settings={"size": 9})
    assert claim(client, games=["chess"]) is claim(client, games=[]) is None

    match = claim(client, games=["tiles"])

    assert (match["game"], match["settings"]) == ("tiles", {"size": "9"})
    assert match["seed"].isdigit()
    assert int(match["seed"]) < 2**53
    readers = [arena.user("root", staff=True), arena.token_of("alice"), arena.client("client-2")]
    assert [one.data(READ, id=match["id"])["node"]["seed"] for one in readers] == [match["seed"], None, None]


def test_a_claim_waits_for_work_and_holds_nothing_meanwhile(client, waiting):
    plain_bots("AB")
    with ThreadPoolExecutor(1) as thread:
        claiming = thread.submit(claim, client, wait=25)
        assert waiting.wait(30)
        manage.add_match("A", "B")
        assert claiming.result()["databaseId"] == 1


def test_slots_that_wait_together_each_get_a_match(client, waiting):
    plain_bots("AB")
    with ThreadPoolExecutor(3) as threads:
        claiming = [threads.submit(claim, client, slot=slot, wait=25) for slot in "abc"]
        assert waiting.wait(30)
        manage.add_match("A", "B", count=3)
        assert sorted(one.result()["databaseId"] for one in claiming) == [1, 2, 3]


def test_a_wait_is_bounded(client, monkeypatch):
    monkeypatch.setattr(claims, "MAX_WAIT_SECONDS", 0.05)
    assert claim(client, wait=2**31 - 1) is None


@contextmanager
def waiting_claim(arena, client):
    body = json.dumps({"query": CLAIM, "variables": {"wait": 25}})
    head = f"Host: localhost\r\nAuthorization: Token {client.token}\r\nContent-Length: {len(body)}"
    with socket.create_connection((arena.http.base_url.host, arena.http.base_url.port), timeout=30) as peer:
        peer.sendall(f"POST /graphql/ HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        yield peer


def test_a_client_that_has_hung_up_is_handed_nothing(arena, client, waiting):
    plain_bots("AB")
    with waiting_claim(arena, client) as peer:
        assert waiting.wait(30)
        peer.shutdown(socket.SHUT_WR)
        assert peer.recv(100) == b""
    assert arena.http.get("/healthz").is_success  # By now the server has acted on it.
    manage.add_match("A", "B")
    eventually(lambda: not waiting.is_set(), seconds=20, pause=0.01)
    assert Match.objects.get().status == "Queued"


def test_a_verdict_is_stored_by_either_api(client):
    manage.add_match(*plain_bots("AB"), count=2)
    given = verdict("InitializationError", "seat2", "<b>B</b> did not start.")
    client.finish(client.claim(), "InitializationError", verdict=given.to_json())
    form = {"match": client.claim()["databaseId"], "type": given.result, "game_steps": 0}
    assert client.rest("submit-result/", data=form | {"verdict": given.to_json()}).status_code == 201
    assert [result.parsed_verdict for result in Result.objects.all()] == [given, given]


def test_a_bad_verdict_is_refused_by_either_api_and_the_match_stays_open(client):
    manage.add_match(*plain_bots("AB"))
    match = client.claim()
    for text in [
        "{",
        "[]",
        verdict("Error", "game").to_json(),
        verdict("Tie", "platform").to_json(),
        verdict("Tie", "none", "x" * 2**15).to_json(),
        verdict("Tie", "none", "\0").to_json(),
    ]:
        [mistake] = client.submit(match, "Tie", verdict=text, replayFile=None).json()["data"]["submitResult"][
            "errors"
        ]
        by_rest = client.rest(
            "submit-result/", json={"match": 1, "type": "Tie", "game_steps": 0, "verdict": text}
        )
        assert (mistake["field"], by_rest.json()) == ("verdict", {"verdict": mistake["messages"]})
    assert client.read(match)["status"] == "Started"


def test_the_switches(arena, client):
    manage.add_match(*plain_bots("AB"), count=2)
    upkeep.set_switches(ladder=False, uploads=False)
    assert client.rest("next-match/").json() == {"detail": "The ladder is currently disabled."}
    assert "disabled" in arena.token_of("alice").patch(Bot.objects.first(), bot_zip=b"zip").text
    upkeep.set_switches(ladder=True, reissue=False)
    first, second = client.claim(), client.claim()
    client.finish(first)
    assert second["databaseId"] == 2


def test_a_request_may_draw_from_a_pool_of_maps(arena):
    plain_bots("AB")
    for name in ("Hill", "Lake"):
        manage.add_map(arena.file(f"{name}.map", b"land"))
    add_map_pool("Wet", ["Lake"])
    ids = {"bot1": global_id("BotType", 1), "bot2": global_id("BotType", 2)}
    pool = {"mapSelectionType": "map_pool", "mapPool": global_id("MapPoolType", MapPool.objects.get().pk)}
    reply = arena.token_of("alice").mutate(
        "requestMatch", "match { map { name } }", matchCount=2, **ids, **pool
    )
    assert reply["data"]["requestMatch"]["match"] == [{"map": {"name": "Lake"}}] * 2


def test_a_supporter_may_send_a_larger_zip(arena, monkeypatch):
    set_quota(monkeypatch, file_bytes=2**10)
    plain_bots("A")
    upkeep.set_user("alice", tier="bronze")
    large = zip_of({"run.py": "#" * 3 * 2**20})
    assert arena.token_of("alice").patch(Bot.objects.get(), bot_zip=large).status_code == 200
