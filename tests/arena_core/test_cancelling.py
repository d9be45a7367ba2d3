"""The operator cancels requests all day, as when a match ends while its frames are on their way."""

import asyncio
from contextlib import aclosing

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from arena_client.api.client import ArenaApi
from caching_server.client import CacheClient

CLIENTS = {
    "arena": (ArenaApi, lambda arena: arena.renew(1, "claim")),
    "cache": (CacheClient, lambda cache: cache.release("owner")),
}


async def agree(request):
    return web.json_response({"data": {"renewClaim": {"isWanted": True, "renewInSeconds": 20}}})


@pytest.mark.parametrize(("client_at", "ask"), CLIENTS.values(), ids=CLIENTS)
async def test_a_request_that_is_cancelled_at_any_moment_leaves_no_connection_behind(client_at, ask):
    async with (
        RawTestServer(agree) as server,
        aclosing(client_at(str(server.make_url("")), "secret")) as client,
    ):
        cancelled = []
        for is_connected in (False, True):
            for turns in range(50):
                if is_connected:
                    await ask(client)
                asking = asyncio.create_task(ask(client))
                for _ in range(turns):
                    await asyncio.sleep(0)
                asking.cancel()
                await asyncio.wait([asking])
                cancelled.append(asking.cancelled())
        await ask(client)
        await ask(client)

        assert set(cancelled) == {True, False}
        assert len(server.runner.server.connections) == 1
