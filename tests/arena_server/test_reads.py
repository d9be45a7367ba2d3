from hashlib import md5

import pytest
from graphql import get_introspection_query

from arena_server.models import Token, User

from tests.support.arena import CLAIM, READ, REQUEST_UPLOADS, SUBMIT, global_id, manage, zip_of

DATA = zip_of({"games": "0"})
VIEWER = "{ viewer { user { databaseId username type } } }"


def ids(reply):
    return [row["id"] for row in reply.json()["results"]]


def test_a_token_tells_who_it_is_and_is_not_stored(client):
    assert client.get("/api/auth/").json() == {"current_user": {"id": 3, "username": "client-1"}}
    assert client.data(VIEWER)["viewer"]["user"] == {
        "databaseId": 3,
        "username": "client-1",
        "type": "ARENA_CLIENT",
    }
    assert client.token not in str(list(Token.objects.values()))


@pytest.mark.parametrize(
    ("header", "detail"),
    [
        ("", "Authentication credentials were not provided."),
        ("Bearer {token}", "Authentication credentials were not provided."),
        ("Token wrong", "Invalid token."),
        ("Token {token}", "User inactive or deleted."),
    ],
)
def test_without_an_active_users_token_both_apis_answer_403(arena, client, header, detail):
    User.objects.update(is_active=False)
    headers = {"Authorization": header.format(token=client.token)}
    rest = arena.http.get("/api/matches/", headers=headers)
    graphql = arena.http.post("/graphql/", json={"query": VIEWER}, headers=headers)
    assert (rest.status_code, rest.json()) == (403, {"detail": detail})
    assert (graphql.status_code, graphql.headers["Content-Type"]) == (403, "text/html; charset=utf-8")


@pytest.mark.parametrize("mutation", [CLAIM, REQUEST_UPLOADS, SUBMIT], ids=["claim", "upload", "submit"])
def test_only_clients_may_play_matches(arena, mutation):
    reply = arena.user("boss", staff=True).graphql(mutation, input={}).json()
    assert reply["errors"][0]["message"].startswith("Only arena clients can")
    assert list(reply["data"].values()) == [None]


@pytest.mark.parametrize(
    "body",
    [
        "not json",
        "[]",
        '{"query": ""}',
        '{"query": "{ viewer"}',
        '{"query": "{ nothing }"}',
        '{"query": "{ __typename }", "operationName": "Other"}',
        '{"query": "{ __typename }", "variables": 1}',
        '{"query": "subscription { x }"}',
        '{"query": "{ node(id: %s) }"}' % ("[" * 900),
    ],
    ids=lambda body: body[:50],
)
def test_a_malformed_request_gets_400_with_errors_and_no_data(arena, client, body):
    reply = arena.http.post("/graphql/", content=body, headers=client.headers)
    assert (reply.status_code, list(reply.json())) == (400, ["errors"])


def test_the_schema_can_be_introspected(client):
    types = {type["name"] for type in client.data(get_introspection_query())["__schema"]["types"]}
    assert {"MatchType", "MatchID", "TemporaryUploadID", "SubmitResultInput"} <= types


@pytest.mark.parametrize(
    "id", [global_id("MatchType", 2), global_id("MatchType", 10**30), global_id("X", 1), "é"]
)
def test_an_unknown_id_is_a_null_node(arena, client, id):
    manage.add_match(*arena.bots("AB"))
    assert client.data(READ, id=global_id("MatchType", 1))["node"]["status"] == "Queued"
    assert client.data(READ, id=id) == {"node": None}


@pytest.mark.parametrize(
    ("reader", "public", "gets_bot", "gets_log"),
    [
        ("alice", False, True, True),
        ("staff", False, True, True),
        ("client-1", False, True, False),
        ("untrusted", False, False, False),
        ("bob", False, False, False),
        ("bob", True, True, False),
    ],
)
def test_who_may_read_a_bots_files(arena, client, reader, public, gets_bot, gets_log):
    manage.add_user("staff", staff=True)
    manage.add_user("untrusted", client=True, untrusted=True)
    manage.add_match(arena.bot("A", data=DATA, public=public).name, arena.bot("B", owner="bob").name)
    match = client.claim()
    client.finish(match, bot1Log=b"secret plan")
    caller = arena.token_of(reader)

    bot, node = caller.get("/api/bots/1/").json(), caller.read(match)
    assert {
        *(bool(bot[field]) for field in ("bot_zip", "bot_zip_md5hash", "bot_data", "bot_data_md5hash")),
        *(bool(node["participant1"][field]) for field in ("botZipUrl", "botDataUrl")),
        *(caller.get(f"/api/bots/1/{file}/").is_success for file in ("zip", "data")),
    } == {gets_bot}
    assert {
        bool(node["result"]["participant1"]["matchLog"]),
        bool(caller.get("/api/match-participations/", match=1).json()["results"][0]["match_log"]),
        caller.get("/api/match-participations/1/match-log/").content == b"secret plan",
    } == {gets_log}
    assert arena.http.get(node["result"]["replayFile"]).content == b"replay"


def test_a_bot_is_found_by_its_exact_name_and_its_hashes_fit_its_files(arena, client):
    arena.bots(["newbot", "NewBot"], data=DATA, race="z")
    [bot] = client.get("/api/bots/", name="NewBot").json()["results"]
    assert (bot["id"], bot["plays_race"]["label"], bot["type"]) == (2, "Z", "python")
    for file in ("bot_zip", "bot_data"):
        assert md5(client.get(bot[file]).content).hexdigest() == bot[f"{file}_md5hash"]


def test_matches_are_filtered_ordered_and_paged(arena, client):
    manage.add_match(*arena.bots("AB"), count=3)
    manage.add_match(*arena.bots("C") * 2, count=2)
    for _ in range(2):
        client.finish(client.claim())
    client.claim()
    arena.client("client-2").claim()

    first = client.get("/api/matches/", assigned_to=3, ordering="-started", limit=2)
    second = client.get(first.json()["next"])

    assert (ids(first), ids(second)) == ([3, 2], [1])
    assert [bool(match["result"]) for match in first.json()["results"]] == [False, True]
    assert (second.json()["count"], second.json()["next"]) == (3, None)
    assert ids(client.get(second.json()["previous"])) == [3, 2]
    assert ids(client.get("/api/matches/", bot=3)) == [4, 5]
    assert ids(client.get("/api/matches/", ordering="-started")) == [4, 3, 2, 1, 5]


@pytest.mark.parametrize("query", [{"assigned_to": "me"}, {"limit": "-1"}, {"round": "9" * 30}])
def test_a_bad_filter_gets_400_under_its_name(client, query):
    reply = client.get("/api/matches/", **query)
    assert (reply.status_code, list(reply.json())) == (400, list(query))


@pytest.mark.parametrize(
    "path", ["/api/matches/9/", f"/api/bots/{10**30}/", "/api/bots/1/data/", "/api/other/"]
)
def test_what_is_not_there_is_not_found(arena, client, path):
    arena.bot("A")
    reply = client.get(path)
    assert (reply.status_code, reply.json()) == (404, {"detail": "Not found."})


def test_a_missing_slash_redirects_and_a_write_is_not_allowed(arena, client):
    assert arena.http.post("/graphql").status_code == 301
    reply = arena.http.post("/api/bots/", headers=client.headers)
    assert (reply.status_code, reply.json()) == (405, {"detail": 'Method "POST" not allowed.'})
