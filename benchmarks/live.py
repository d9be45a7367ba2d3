"""The live channel: what a crowd of viewers costs the arena, and how long a remote seat's move takes."""

import asyncio
import json
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack, aclosing, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import httpx
from websockets.asyncio.client import ClientConnection, connect

from arena_client.seats.rooms import ME, RoomsApi
from arena_core.channel import Lines
from arena_core.sockets import dial
from benchmarks.rows import Row, in_turns
from benchmarks.servers import cpu_seconds, serving

from tests.support.command_line import ARENACTL, arenactl, free_port
from tests.support.seats import arena_client

VIEWERS, WATCHED_SECONDS = 1000, 30
MOVES, ROUNDS = 300, 9
TURN = "x" * 200
# Seat 1 is asked until it resigns. If it is slow, the game goes on at ten frames a second.
ENGINE = f"""
import itertools, json
input()
for step in itertools.count(1):
    question = {{"seat": 1, "send": ["{TURN}"], "timeoutSeconds": 0.1}}
    print(json.dumps({{"type": "ask", "step": step, "questions": [question], "frame": "{TURN}"}}), flush=True)
    if json.loads(input())["replies"][0]["status"] == "gone":
        break
print(json.dumps({{"type": "end", "winner": 2, "reason": "Crash", "message": "", "steps": step}}), flush=True)
"""
# With one port it echoes. With two it relays to the second.
BARE = """
import asyncio, sys
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
async def carry(source, sink):
    async for text in source:
        await sink.send(text)
async def attend(near):
    if not sys.argv[2:]:
        return await carry(near, near)
    async with connect(f"ws://127.0.0.1:{sys.argv[2]}", compression=None, proxy=None) as far:
        await asyncio.gather(carry(near, far), carry(far, near))
async def main():
    await (await serve(attend, "127.0.0.1", int(sys.argv[1]), compression=None)).serve_forever()
asyncio.run(main())
"""


class Arena(NamedTuple):
    url: str
    token: str
    pid: int


def rows(folder: Path) -> Iterator[Row]:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with ExitStack() as stack:
        arena, run = stack.enter_context(_arena(folder)), stack.enter_context(asyncio.Runner()).run
        echo, relay = free_port(), free_port()
        for ports in ([echo], [relay, echo]):
            stack.enter_context(
                serving([sys.executable, "-c", BARE, *ports], ports[0], folder / f"{ports[0]}.log")
            )
        yield Row(f"{VIEWERS:,} viewers of one match", run(_cores_for_viewers(arena)), 1, "cores", 0.5)
        times = in_turns(lambda: run(_move_ms(arena)), lambda: run(_relayed_ms(relay)), rounds=ROUNDS)
        yield Row("a remote seat's move", *times, "ms", 5)


@contextmanager
def _arena(folder: Path) -> Iterator[Arena]:
    """With the game, and `arenactl run` to play it."""

    def server(*arguments: object) -> str:
        done = arenactl("server", *arguments, f"--dir={folder / 'arena'}")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    (bot := folder / "game/bots/Bystander").mkdir(parents=True)
    (bot / "run.py").write_text("import sys; sys.stdin.read()")
    game = {"metadata": {"name": "asking"}, "spec": {"engine": {"command": ["python", "-c", ENGINE]}}}
    (folder / "game/game.yaml").write_text(json.dumps(game))
    server("add-examples", f"--game={folder / 'game'}")
    server("add-user", "player"), server("add-user", "client", "--client")
    port = free_port()
    url, command = (
        f"http://127.0.0.1:{port}",
        [*ARENACTL, "server", "--port", port, "--dir", folder / "arena"],
    )
    with (
        serving(command, port, folder / "arena.log") as pid,
        arena_client(url, server("add-token", "client"), folder / "game", folder / "state"),
    ):
        yield Arena(url, server("add-token", "player"), pid)


def _as_a_browser(url: str) -> connect:
    """A browser answers pings, and sends none."""
    return connect(f"ws{url.removeprefix('http')}", ping_interval=None, proxy=None)


async def _start_match(api: RoomsApi) -> int:
    return await api.once_started(await api.open("asking", [ME, "Bystander"], {}))


async def _cores_for_viewers(arena: Arena) -> float:
    async def watch(socket: ClientConnection, number: int) -> None:
        async for text in socket:
            message = json.loads(text)
            assert message["first"] == counts[number]
            counts[number] += len(message["frames"])

    async def sit_still() -> None:
        async for _ in holder.events():
            pass

    async with aclosing(RoomsApi(arena.url, arena.token)) as api, AsyncExitStack() as stack:
        match = await _start_match(api)
        holder = await api.hold(match, 1)
        async with httpx.AsyncClient(trust_env=False) as http:
            state = (await http.get(f"{arena.url}/watch/matches/{match}")).json()
        counts, tasks = [0] * VIEWERS, [asyncio.create_task(sit_still())]
        for number in range(VIEWERS):
            socket = await stack.enter_async_context(_as_a_browser(arena.url + state["socket"]))
            tasks.append(asyncio.create_task(watch(socket, number)))
        await asyncio.sleep(2)
        began, cpu, known = time.monotonic(), cpu_seconds(arena.pid), max(counts)
        await asyncio.sleep(WATCHED_SECONDS)
        cores = (cpu_seconds(arena.pid) - cpu) / (time.monotonic() - began)
        print(f"  Each got at least {min(counts) - known} new frames in {WATCHED_SECONDS} s.")
        assert min(counts) - known > 8 * WATCHED_SECONDS, "the viewers fell behind"
        await holder.resign()
        await asyncio.gather(*tasks)
    return cores


async def _move_ms(arena: Arena) -> float:
    """From one question to the next: through the arena, the proxy and the engine, and back."""
    asked_at: list[float] = []
    async with aclosing(RoomsApi(arena.url, arena.token)) as api:
        holder = await api.hold(await _start_match(api), 1)
        async for event in holder.events():
            if isinstance(event, Lines) and event.question:
                asked_at.append(time.perf_counter())
                await (holder.move(event.question, ["go"]) if len(asked_at) <= MOVES else holder.resign())
    return _median_ms(asked_at)


async def _relayed_ms(port: int) -> float:
    sent_at: list[float] = []
    async with dial(f"http://127.0.0.1:{port}") as socket:
        for _ in range(MOVES + 1):
            sent_at.append(time.perf_counter())
            await socket.send(TURN)
            await socket.recv()
    return _median_ms(sent_at)


def _median_ms(moments: list[float]) -> float:
    return 1000 * statistics.median(later - earlier for earlier, later in pairwise(moments))
