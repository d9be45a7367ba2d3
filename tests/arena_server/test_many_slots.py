"""One call that claims for many slots, and our client's use of it."""

import asyncio
import json

import httpx
import pytest

from arena_client.api import ClaimOptions
from arena_client.api.client import ArenaApi
from arena_client.api.errors import LadderOffError
from arena_client.api.shared_claims import SharedClaims
from arena_core.errors import InputError

from tests.support.arena import manage
from tests.support.ladder import plain_bots

# isort: split
from arena_server.models import Match, Switches

CLAIM = """mutation($slots: [String!]!, $holder: String) { getNextMatches(slots: $slots, holder: $holder) {
    claims { slot refusal match { databaseId } } errors { field } } }"""


def claim(client, slots, holder="ours"):
    claims = client.data(CLAIM, slots=list(slots), holder=holder)["getNextMatches"]["claims"]
    return {each["slot"]: each["refusal"] or each["match"]["databaseId"] for each in claims}


def test_each_slot_gets_a_match_of_its_own_while_there_are_any_and_the_same_one_again(client):
    manage.add_match(*plain_bots("AB"), count=3)
    assert claim(client, "z") == {"z": 1}
    assert claim(client, "abcdz") == claim(client, "cdbaz") == {"a": 2, "b": 3, "z": 1}


def test_a_slot_that_another_client_has_is_refused_alone(client):
    manage.add_match(*plain_bots("AB"), count=2)
    claim(client, "a", holder="theirs")
    answers = claim(client, "ab")
    assert "Another client is playing match 1" in answers["a"]
    assert answers["b"] == 2


@pytest.mark.parametrize("slots", [[], ["a", "a"], ["a", "\0"], list(map(str, range(101)))])
def test_bad_slots_claim_nothing(client, slots):
    manage.add_match(*plain_bots("AB"))
    assert client.data(CLAIM, slots=slots)["getNextMatches"]["errors"]
    assert Match.objects.get().status == "Queued"


class CountingTransport(httpx.AsyncHTTPTransport):
    """Notes the slots of each claim."""

    def __init__(self, calls):
        super().__init__()
        self._calls = calls

    async def handle_async_request(self, request):
        if b"getNextMatch" in request.content:
            variables = json.loads(request.content)["variables"]
            self._calls.append(variables.get("slots") or [variables["slot"]])
        return await super().handle_async_request(request)


@pytest.fixture
async def slots(arena, client):
    """Eight of one token, and the calls in which they have claimed."""
    shared, calls, url = SharedClaims(), [], str(arena.http.base_url)
    apis = [
        ArenaApi(url, client.token, slot=name, shared_claims=shared, transport=CountingTransport(calls))
        for name in "abcdefgh"
    ]
    for api in apis:
        await api.identify()
        await api.tells_games_apart()
    yield apis, calls
    for api in apis:
        await api.aclose()


def add_matches(count):
    return asyncio.to_thread(lambda: manage.add_match(*plain_bots("AB"), count=count))


async def test_slots_that_ask_together_make_one_call(slots):
    apis, calls = slots
    await add_matches(5)
    claimed = await asyncio.gather(*(api.claim() for api in apis))
    assert [match and match.number for match in claimed] == [1, 2, 3, 4, 5, None, None, None]
    assert calls == [list("abcdefgh")]


async def test_waiting_slots_share_a_call_and_one_that_stops_waiting_gets_nothing(slots):
    apis, calls = slots
    options = [ClaimOptions(wait_seconds=25) for _ in apis]
    claims = [asyncio.create_task(api.claim(each)) for api, each in zip(apis, options, strict=True)]

    async def have_called(count):
        async with asyncio.timeout(20):
            while len(calls) < count:
                await asyncio.sleep(0.01)

    await have_called(1)
    options[0].stop_waiting.set()
    assert await claims[0] is None
    await have_called(2)
    await add_matches(8)
    assert sorted(match.number for match in await asyncio.gather(*claims[1:])) == list(range(1, 8))
    assert calls == [list("abcdefgh"), list("bcdefgh")]
    assert await asyncio.to_thread(Match.objects.filter(status="Queued").count) == 1


async def test_a_refusal_reaches_the_slot_that_it_is_about(slots):
    apis, _ = slots
    await add_matches(2)
    await apis[0].claim(ClaimOptions(holder="theirs"))
    ours = [api.claim(ClaimOptions(holder="ours")) for api in apis[:2]]
    refusal, match = await asyncio.gather(*ours, return_exceptions=True)
    assert (type(refusal), refusal.reason, match.number) == (InputError, "TokenInUse", 2)

    await asyncio.to_thread(Switches.objects.create, ladder=False)
    refusals = await asyncio.gather(*(api.claim() for api in apis), return_exceptions=True)
    assert set(map(type, refusals)) == {LadderOffError}
