"""A remote seat at the proxy. The test is its arena."""

import asyncio
import json

import pytest
from websockets.asyncio.server import serve

from arena_client.proxy.lines import remote_player
from arena_client.proxy.live import channel
from arena_core.bots import BotType
from arena_core.channel import REFUSED, Address

from tests.support.command_line import free_port
from tests.support.proxy import Bot

pytestmark = pytest.mark.slow

ENGINE = """
[reply] = ask(1, seconds=3, until="ok")
end(1 if reply["status"] == "ok" else 2, "Rules" if reply["status"] == "ok" else "Timeout")
"""


async def play(matches, port, first=None, **options):
    assignment = await matches.assign(first or Bot(type=BotType.REMOTE), **options)
    await matches.launch(assignment.but(channel=Address(url=f"http://127.0.0.1:{port}", key="")))
    return await matches.finish()


async def play_at(matches, arena, **options):
    async def attend(socket):
        await socket.recv()
        await arena(socket)

    async with serve(attend, "127.0.0.1", 0) as server:
        return await play(matches, server.sockets[0].getsockname()[1], **options)


async def sit_until_asked(socket):
    await socket.send('{"frames": 0}')
    await socket.send('{"type": "resume", "seat": 1, "lines": 0, "notes": 0}')
    while "question" not in json.loads(await socket.recv()):
        pass


async def test_its_clock_stands_while_the_channel_is_down(matches):
    connections = []

    async def arena(socket):
        connections.append(socket)
        if len(connections) == 1:
            return await sit_until_asked(socket)
        await asyncio.sleep(4)
        await sit_until_asked(socket)
        await socket.send('{"type": "move", "seat": 1, "question": 1, "lines": ["ok"]}')
        return await socket.wait_closed()

    played = await play_at(matches, arena, engine=ENGINE)
    assert (played.verdict.result, played.logs(1)) == ("Player1Win", {"transcript.log": "> go\n< ok\n"})


async def test_one_who_never_comes_loses(matches, monkeypatch):
    async def arena(socket):
        await socket.send('{"frames": 0}')
        await socket.wait_closed()

    monkeypatch.setattr(remote_player, "JOIN_SECONDS", 0.2)
    played = await play_at(matches, arena, engine=ENGINE)
    assert (played.verdict.ranks, "did not take the seat" in played.verdict.message) == ([2, 1], True)


async def test_a_channel_that_is_refused_or_stays_down_is_the_platforms_fault(matches, monkeypatch):
    refused = await play_at(matches, lambda socket: socket.close(REFUSED, "no such claim"), engine=ENGINE)
    monkeypatch.setattr(channel, "OUTAGE_SECONDS", 0.2)
    down = await play(matches, free_port(), engine=ENGINE)

    assert {refused.outcome, down.outcome} == {("Error", "platform", "ChannelLost")}
    assert "no such claim" in refused.verdict.message


async def test_a_match_of_bots_does_not_wait_for_it(matches):
    assert (await play(matches, free_port(), Bot())).outcome == ("Player1Win", "none", "Rules")
