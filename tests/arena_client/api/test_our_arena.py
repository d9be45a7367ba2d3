"""The client and our own arena, over real HTTP."""

import json
import subprocess
import sys
from contextlib import aclosing

import httpx
import pytest

from arena_client.api import ArenaApi
from arena_core.errors import InputError

from tests.support.site import submission


@pytest.fixture
def arena(tmp_path):
    """The URL of an arena with a round robin between Learner and Random, and a client's token."""
    server = [sys.executable, "-m", "arenactl", "server", "--dir", tmp_path / "arena"]
    for command in (
        "add-examples --game chess",
        "add-round-robin Cup Learner Random",
        "add-user one --client",
    ):
        subprocess.run([*server, *command.split()], check=True)
    token = subprocess.check_output([*server, "add-token", "one"], text=True)
    with subprocess.Popen([*server, "--port", "0"], stderr=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stderr.readline())["url"], token
        finally:
            process.terminate()


async def fetch(download):
    headers = {"Authorization": download.authorization} if download.authorization else {}
    async with httpx.AsyncClient() as http:
        return (await http.get(download.url, headers=headers)).raise_for_status().content


async def test_a_match_is_claimed_and_its_result_and_bot_data_arrive(arena, file):
    url, token = arena
    async with aclosing(ArenaApi(url, token)) as api, aclosing(ArenaApi(url, "wrong")) as stranger:
        with pytest.raises(InputError, match="refuses the token"):
            await stranger.identify()
        match = await api.claim()
        assert (await api.claim()).number == match.number
        [learner] = [bot for bot in match.participants if bot.name == "Learner"]
        assert learner.saves_data
        assert (await fetch(learner.files.zip)).startswith(b"PK")

        result = submission(match.number, replay=file(b"1. e4"), data=(file(b"learned"),) * 2)
        assert [await api.submit(result), await api.submit(result)] == [True, True]

        state = await api.read(match.number)
        assert (state.is_open, state.is_ours, state.result, state.map) == (False, True, "Player1Win", None)
        assert await fetch((await api.bot_files(learner.bot_id)).data) == b"learned"
        assert not (await api.read(999)).is_open
        assert await api.submit(submission(999)) is False
