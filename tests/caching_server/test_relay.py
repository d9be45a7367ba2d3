"""The cache's relay of a match's live channel."""

import pytest
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed, InvalidStatus

from arena_core.channel import REFUSED, Address
from arena_core.sockets import dial, refusal_in
from caching_server.messages import CHANNEL_PATH

from tests.support.cache import KEY, ticket
from tests.support.command_line import free_port


async def test_it_dials_where_the_ticket_says_and_passes_on_messages_and_a_refusal(cache):
    async def arena(socket):
        await socket.send(f"{await socket.recv()} with {socket.request.headers['Authorization']}")
        await socket.close(REFUSED, "no more")

    async with serve(arena, "127.0.0.1", 0) as server:
        channel = Address(url=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", key="of-the-claim")
        async with dial(cache.url + CHANNEL_PATH, ticket(channel=channel)) as proxy:
            await proxy.send("hello")
            assert await proxy.recv() == "hello with Bearer of-the-claim"
            with pytest.raises(ConnectionClosed) as closed:
                await proxy.recv()
    assert refusal_in(closed.value) == "no more"


async def test_it_dials_for_nobody_else(cache):
    nowhere = Address(url=f"http://127.0.0.1:{free_port()}", key="")
    statuses = []
    for key in (KEY, ticket(), ticket(channel=nowhere, key="forged"), ticket(channel=nowhere)):
        with pytest.raises(InvalidStatus) as refused:
            await dial(cache.url + CHANNEL_PATH, key)
        statuses.append(refused.value.response.status_code)
    assert statuses == [403, 403, 403, 502]
