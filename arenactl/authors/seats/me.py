"""`arenactl play me`: one match with people in its seats, in a browser or in this terminal."""

import asyncio
import os
import sys
import threading
import webbrowser
from contextlib import aclosing, suppress
from pathlib import Path

from arena_client.seats.holder import SeatHolder
from arena_client.seats.turns import MAX_TYPED_CHARACTERS, Turns
from arena_core.bots import BotType
from arena_core.errors import InputError
from arena_core.resources.match import MatchSpec
from arena_core.verdict import Verdict
from arena_games.catalog import GameFolder
from arena_operator.scratch import scratch_folder
from arenactl.authors.entrants import Files
from arenactl.authors.one_match import play_one
from arenactl.authors.seats.own_table import OwnTable
from arenactl.authors.where import Runtime, Where
from arenactl.terminal import tell


async def play_with_people(
    game: GameFolder, where: Where, spec: MatchSpec, files: Files, out: Path | None, *, in_terminal: bool
) -> tuple[Verdict, Path | None]:
    people = [number for number, seat in enumerate(spec.seats, 1) if seat.type is BotType.PERSON]
    if where.chosen_runtime is not Runtime.PROCESS or game.spec.link != "lines":
        raise InputError(
            "WrongRuntime", "A person plays a game of `lines` under `process`, or in an arena's room."
        )
    if in_terminal and len(people) > 1:
        raise InputError("WrongUsage", "A terminal has room for one person. Leave out --terminal.")
    table = OwnTable(game, [seat.name for seat in spec.seats], people)
    async with table.served():
        if in_terminal:
            typing = asyncio.create_task(_play_in_terminal(f"{table.page_of(people[0])}socket"))
        for seat in () if in_terminal else people:
            tell(f"Seat {seat} is at {table.page_of(seat)} (or add --terminal to play here).")
            if sys.stderr.isatty():
                threading.Thread(target=webbrowser.open, args=[table.page_of(seat)], daemon=True).start()
        with scratch_folder() as scratch:
            verdict, out = await play_one(game, where, spec, files, out, table.channel, scratch / "replay")
            await table.announce(
                verdict, (scratch / "replay").read_bytes() if (scratch / "replay").exists() else b""
            )
        if in_terminal:
            typing.cancel()
        return verdict, out


async def _play_in_terminal(url: str) -> None:
    typed = _typed_lines()
    async with aclosing(Turns(SeatHolder(url, ""))) as turns:
        while True:
            await turns.wait()
            for line in ["", *turns.text.splitlines()]:
                tell(line)
            if turns.over:
                return
            reading, ending = asyncio.create_task(typed.get()), asyncio.create_task(turns.until_over())
            await asyncio.wait([reading, ending], return_when=asyncio.FIRST_COMPLETED)
            if not ending.cancel():
                reading.cancel()
            elif (text := reading.result()) is None or text == "resign":
                await turns.resign()
                await turns.until_over()
            elif turns.question:
                await turns.move(text)


def _typed_lines() -> asyncio.Queue[str | None]:
    """None is the end of the input. A thread reads it, since a file cannot be waited for."""
    lines, loop = asyncio.Queue[str | None](), asyncio.get_running_loop()

    def read() -> None:
        # Not through sys.stdin: a thread that holds its lock at exit aborts Python.
        with suppress(RuntimeError), os.fdopen(os.dup(sys.stdin.fileno()), errors="replace") as keyboard:
            for line in filter(None, map(str.strip, keyboard)):
                loop.call_soon_threadsafe(lines.put_nowait, line[:MAX_TYPED_CHARACTERS])
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    return lines
