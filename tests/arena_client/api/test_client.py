import math
import random
import socket
from contextlib import aclosing, suppress

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_client.api import BotFiles, Client, Download, MatchState
from arena_client.api.client import ArenaApi
from arena_core.errors import ExplainedError, InputError, OutageError
from arena_core.verdict import Reason, SeatVerdict, Verdict

from tests.support.site import OPERATIONS, STORE, TOKEN, URL, WIN, Site, submission


async def failure(kind, call):
    with pytest.raises(kind) as raised:
        await call
    return raised.value


@pytest.mark.parametrize("token", ["", " \n", "two words", "a\r\nX-Header: b", "tök"])
def test_a_token_that_cannot_be_a_header_is_refused(site, token):
    with pytest.raises(InputError, match="Copy it again"):
        site.client(token=token)


@pytest.mark.parametrize(
    "url",
    [
        "",
        "arena.example",
        "ftp://a",
        "https://",
        "https://a:b",
        "http://a:99999",
        "https://u:pw@a",
        "http://a/?b",
    ],
)
def test_a_url_that_is_no_web_address_is_refused(site, url):
    with pytest.raises(InputError, match="URL is not valid"):
        site.client(url=url)


async def test_identifying_claims_nothing_and_is_remembered(site):
    api = site.client(f"{URL}/", f" {TOKEN}\n")
    assert await api.identify() == await api.identify() == Client(5, "client-1")
    assert site.operations == ["viewer"]


async def test_a_wrong_token_and_an_authors_token_are_told_apart(site):
    site.user_type = "WEBSITE_USER"
    assert (await failure(InputError, site.client(token="wrong").claim())).reason == "BadToken"
    assert (await failure(InputError, site.client().claim())).reason == "NotAClient"


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (httpx.Response(404), "status 404"),
        (httpx.Response(200, html="<h1>Welcome</h1>"), "not JSON"),
        (httpx.Response(200, json={"hello": 1}), "without viewer"),
        (httpx.Response(400, json={"errors": [{"message": "No field viewer"}]}), "another API"),
        (
            httpx.Response(308, headers={"Location": "https://new.example/graphql/"}),
            "to https://new.example/",
        ),
    ],
)
async def test_another_site_is_not_an_arena(site, api, response, said):
    site.faults["viewer"] = [response]
    error = await failure(InputError, api.identify())
    assert (error.reason, len(site.requests)) == ("NotAnArena", 1)
    assert said in str(error)


async def test_an_arena_that_is_down_is_an_outage():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        async with aclosing(ArenaApi(f"http://127.0.0.1:{closed.getsockname()[1]}", TOKEN)) as api:
            assert (await failure(OutageError, api.identify())).reason == "ArenaUnreachable"


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("7", 7),
        ("-1", 0),
        ("nan", 0),
        ("Thu, 01 Jan 1998 00:00:00 GMT", 0),
        ("Fri, 01 Jan 2999 00:00:00 GMT", 3600),
    ],
)
async def test_retry_after_is_passed_on_even_if_the_read_fails_too(site, api, header, seconds):
    site.queue(holder=5)
    site.faults["submitResult"] = [httpx.Response(429, headers={"Retry-After": header})]
    site.faults["node"] = [httpx.Response(500)]
    assert (await failure(OutageError, api.submit(submission()))).retry_after_seconds == seconds


async def test_an_idle_poll_is_one_request(site, api):
    assert [await api.claim() for _ in range(3)] == [None] * 3
    assert site.operations == ["viewer", "/.well-known/arena", "/api/matches/", *["getNextMatch"] * 3]


async def test_a_round_that_cannot_start_is_an_empty_queue(site, api):
    body = {"errors": [{"message": "Failed to start match. No bots."}], "data": {"getNextMatch": None}}
    site.faults["getNextMatch"] = [httpx.Response(200, json=body)]
    assert await api.claim() is None


async def test_a_ladder_that_is_off_stops_claims_but_not_results(site, api):
    site.is_ladder_on = False
    site.queue(holder=5), site.queue()
    assert await api.submit(submission((await api.claim()).number))
    assert (await failure(OutageError, api.claim())).reason == "LadderOff"


@pytest.mark.parametrize(("uses", "saves"), [(True, True), (True, False), (False, True)])
async def test_the_match_decides_whether_bot_data_is_read_and_saved(site, api, uses, saves):
    site.queue(uses_data=uses, saves_data=saves, map_name=None)
    match = await api.claim()
    ann, bob = match.participants

    assert (ann.uses_data, bool(ann.files.data), bob.uses_data) == (uses, uses, False)
    assert ann.saves_data == bob.saves_data == (uses and saves)
    assert (bob.bot_id, bob.display_id, bob.type, bob.race, match.map_name) == (
        2,
        "uuid-2",
        "cpplinux",
        "Z",
        None,
    )


@pytest.mark.parametrize(
    ("files_url", "gets_token"),
    [
        (f"{URL}/api/files", True),
        ("https://ARENA.example:443/api", True),
        ("/api/files", True),
        (STORE, False),
        (f"{URL}/media", False),
        (f"{URL}/api/../media", False),
        (f"{URL}/api/%2e%2e/media", False),
        (f"{URL}:8443/api", False),
        (f"{URL}.other.example/api", False),
        (f"{URL}@other.example/api", False),
        ("http://arena.example/api", False),
    ],
)
async def test_the_token_goes_only_to_the_arenas_own_api(site, api, files_url, gets_token):
    site.files_url = files_url
    site.queue()
    assert (await api.read(1)).map.authorization == (f"Token {TOKEN}" if gets_token else None)


async def test_a_bots_files_are_found_by_its_id(api):
    assert await api.bot_files(1) == BotFiles(Download(f"{URL}/api/bots/1/zip/", f"Token {TOKEN}"), None)
    assert (await failure(InputError, api.bot_files(2))).reason == "UnknownBot"


async def test_an_unknown_match_is_not_open(api):
    assert await api.read(1) == MatchState(False, False, None, {}, None)
    assert await api.submit(submission()) is False


async def test_a_read_that_fails_does_not_end_a_match(site, api):
    site.faults["node"] = [
        httpx.Response(200, json={"errors": [{"message": "Oops"}], "data": {"node": None}})
    ]
    assert "Oops" in str(await failure(OutageError, api.read(1)))


async def test_everything_arrives(site, api, file):
    match, replay = site.queue(holder=5), random.Random(0).randbytes(3 * 2**20 + 1)
    seats = [SeatVerdict(name="Ann", avg_step_seconds=0.5, tags=["rush"]), SeatVerdict(name="Bob")]
    files = {"logs": (file(b"log 1"), file(b"log 2")), "data": (file(b"data 1"), file(b"data 2"))}

    assert await api.submit(
        submission(1, WIN.but(steps=41, seats=seats), replay=file(replay), proxy_log=file(b"proxy"), **files)
    )

    assert match.received == {
        "match": "TWF0Y2hUeXBlOjE=",
        "type": "Player1Win",
        "gameSteps": 41,
        "bot1AvgStepTime": 0.5,
        "bot1Tags": ["rush"],
        "replayFile": replay,
        "arenaclientLog": b"proxy",
        "bot1Log": b"log 1",
        "bot2Log": b"log 2",
        "bot1Data": b"data 1",
        "bot2Data": b"data 2",
    }
    state = await api.read(1)
    assert (state.is_open, state.is_ours, state.result) == (False, True, "Player1Win")


@pytest.mark.parametrize(("steps", "sent", "seconds"), [(-1, 0, math.nan), (2**40, 2**31 - 1, math.inf)])
async def test_what_the_site_would_refuse_is_left_out(site, api, file, tmp_path, steps, sent, seconds):
    match, seat = site.queue(holder=5), SeatVerdict(name="Ann", tags=["\0"]).but(avg_step_seconds=seconds)
    verdict = Verdict.platform_failed(Reason.POD_LOST, "Lost.").but(steps=steps, seats=[seat])
    assert await api.submit(submission(1, verdict, logs=(file(b""), tmp_path / "missing")))
    assert match.received == {"match": "TWF0Y2hUeXBlOjE=", "type": "Error", "gameSteps": sent}


async def test_files_that_are_too_large_do_not_cost_the_result(site, api, file):
    match = site.queue(holder=5)
    site.faults["PUT"] = [httpx.Response(413), None, httpx.Response(400, text="<Code>EntityTooLarge</Code>")]
    assert await api.submit(submission(replay=file(b"huge"), data=(file(b"huge"), None)))
    assert (match.times_rated, match.data) == (1, [b"old", None])
    assert match.received["replayFile"].startswith(b"This match has no replay.")


async def test_a_result_for_another_clients_match_is_refused_for_good(site, api):
    match = site.queue(holder=6)
    error = await failure(InputError, api.submit(submission()))
    assert (error.reason, match.result) == ("ResultRefused", None)
    assert "not assigned" in str(error)


KEYS = st.sampled_from(
    [*OPERATIONS, "data", "errors", "message", "results", "result", "match", "uploads", "user"]
)
JSON = st.recursive(
    st.sampled_from([None, True, 1, "", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("step", [*OPERATIONS, "/api/matches/", "/api/match-participations/"])
@given(status=st.sampled_from([200, 201, 301, 400, 404]), junk=JSON, is_wrapped=st.booleans())
async def test_junk_is_explained_and_never_taken_for_success(step, status, junk, is_wrapped):
    site = Site()
    api, match = site.client(), site.queue()
    site.faults[step] = [httpx.Response(status, json={"data": {step: junk}} if is_wrapped else junk)]
    with suppress(ExplainedError):
        await api.claim()
        await api.read(1)
        assert await api.submit(submission()) == bool(match.result)
