"""Results a second from 50 clients, at our arena and at the last release's, both on one PostgreSQL."""

import asyncio
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import aiohttp

from arena_client.api import replies
from arena_client.api.offers import Offers
from benchmarks.rows import Row, in_turns
from benchmarks.servers import serving

from tests.support.command_line import ARENACTL, environment, free_port
from tests.support.postgres import another_database, running_postgres
from tests.support.release import released_code

CLIENTS = 50
BOTS = 100
RESULTS_A_ROUND = 150
ROUNDS = 5
# Both versions have all that this calls.
_FILL = f"""
import io, pathlib, sys
from arena_server.startup import open_arena
open_arena(pathlib.Path(sys.argv[1]))
from arena_server import manage
from arena_server.ladder.versions import add_version
from arena_server.models import Bot, Game, StoredFile, User
from arena_server.staff.competitions import add_competition
manage.add_user("author")
game, owner = Game.objects.create(name="tiles", replay_extension="moves"), User.objects.get(username="author")
with StoredFile.storing(io.BytesIO(b"never unpacked")) as zip:
    bots = [
        Bot.objects.create(name=f"Bot{{number}}", owner=owner, game=game, type="python", zip=zip)
        for number in range({BOTS})
    ]
for bot in bots:
    add_version(bot, zip, needs_trial=False)
add_competition("Ladder", [bot.name for bot in bots])
for number in range({CLIENTS}):
    manage.add_user(f"client-{{number}}", client=True)
    print(manage.add_token(f"client-{{number}}"))
"""
_CLAIM = replies.claim_with_extras(["waitSeconds"], Offers(model_tokens=True))


def rows(folder: Path) -> Iterator[Row]:
    with running_postgres() as url, ExitStack() as stack:
        versions = {"ours": {}, "released": released_code(folder / "code")}
        arenas = [
            stack.enter_context(_arena(folder / name, another_database(url), variables))
            for name, variables in versions.items()
        ]
        rates = in_turns(*(partial(_results_a_second, *arena) for arena in arenas), rounds=ROUNDS)
    yield Row("results, 50 clients on PostgreSQL", *rates, "results/s", 3, more_is_better=True)


@contextmanager
def _arena(folder: Path, database: str, variables: dict[str, str]) -> Iterator[tuple[str, list[str]]]:
    """Gives its URL and its clients' tokens."""
    folder.mkdir()
    variables = variables | {"ARENA_SERVER_DATABASE_URL": database, "ARENA_SERVER_DIR": str(folder)}
    fill = [sys.executable, "-c", _FILL, str(folder)]
    tokens = subprocess.check_output(fill, env=environment(**variables), cwd=folder, text=True).split()
    port = free_port()
    with serving([*ARENACTL, "server", "--port", port], port, folder / "log", cwd=folder, **variables):
        yield f"http://127.0.0.1:{port}", tokens


def _results_a_second(url: str, tokens: list[str]) -> float:
    async def play_all() -> None:
        turns = iter(range(RESULTS_A_ROUND))
        async with aiohttp.ClientSession(raise_for_status=True) as http:
            await asyncio.gather(*(_play(http, url, token, turns) for token in tokens))

    began = time.monotonic()
    asyncio.run(play_all())
    return RESULTS_A_ROUND / (time.monotonic() - began)


async def _play(http: aiohttp.ClientSession, url: str, token: str, turns: Iterator[int]) -> None:
    async def call(query: str, **variables: object) -> Any:
        operation, headers = {"query": query, "variables": variables}, {"Authorization": f"Token {token}"}
        async with http.post(f"{url}/graphql/", json=operation, headers=headers) as response:
            [answer] = (await response.json())["data"].values()
        return answer

    for turn in turns:
        match = (await call(_CLAIM, waitSeconds=20))["match"]
        [slot] = (await call(replies.REQUEST_UPLOADS, input={"count": 1}))["uploads"]
        (await http.put(slot["uploadUrl"], data=b"a replay")).release()
        result = {
            "match": replies.match_id(match["databaseId"]),
            "type": random.Random(turn).choice(["Player1Win", "Player2Win", "Tie"]),
            "gameSteps": 1,
            "replayFile": slot["upload"]["id"],
        }
        if not (answer := await call(replies.SUBMIT, input=result))["result"]:
            raise RuntimeError(f"A result was refused: {answer}")
