"""`arenactl mcp`, with the official client."""

import pytest
from mcp import Client, StdioServerParameters

from tests.support.command_line import ARENACTL, environment

pytestmark = [pytest.mark.slow, pytest.mark.timeout(240)]


async def test_an_assistant_joins_a_room_plays_a_whole_game_and_resigns_another(alice):
    program, *arguments = [*ARENACTL, "mcp", f"--arena={alice.http.base_url}"]
    server = StdioServerParameters(command=program, args=arguments, env=environment(ARENA_TOKEN=alice.token))
    room = alice.open(None, "Caller", settings={"hands": "2"})

    async with Client(server) as client:

        async def call(tool, **given):
            result = await client.call_tool(tool, given)
            assert not result.is_error, result.content
            return result.structured_content

        async def next_turn():
            for _ in range(5):
                if (turn := await call("read_turn"))["status"] != "waiting":
                    return turn
            raise AssertionError("its turn does not come")

        assert "Shark" in (await call("list_games"))["games"][0]["bots"]
        assert "raise" in (await call("read_rules", game="poker"))["rules"]
        refused = await client.call_tool("move", {"move": "call"})
        assert (refused.is_error, "no seat" in refused.content[0].text) == (True, True)

        await call("join_room", link=f"{alice.http.base_url}/rooms/{room['code']}/")
        assert "cards" in (await next_turn())["text"]
        turn = await call("move", move="all of it")
        assert "Try again" in turn["text"]
        for _ in range(20):
            if turn["status"] == "your turn":
                turn = await call("move", move="call")
        assert (turn["status"], "2 hands" in turn["outcome"]) == ("over", True), turn

        opened = await call("open_room", game="poker", others=["Caller"])
        await next_turn()
        await call("leave")
    match = alice.look({"code": opened["link"].split("/")[-2]})["match"]
    assert "resigned" in alice.http.get(f"/watch/matches/{match}").json()["outcome"]
