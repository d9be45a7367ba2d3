"""Runs an author's bot here, unconfined, and carries its lines to and from a seat."""

import asyncio
import json
import os
from collections import deque
from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from arena_client.seats.holder import SeatHolder
from arena_core.channel import Asked, is_aside
from arena_core.errors import InputError
from arena_core.seat_socket import MAX_BYTES, Over
from arenactl.terminal import tell

EXIT_SECONDS = 5
_LINES_A_MOVE = 256
_ENVELOPE_BYTES = 100


@dataclass(frozen=True)
class OwnBot:
    name: str
    command: Sequence[str]
    folder: Path

    async def play(self, holder: SeatHolder) -> tuple[Over, bool]:
        """Also says whether the bot failed. Its standard error and its terminal are ours, for a debugger."""
        variables = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *self.command,
                cwd=self.folder,
                env=variables | {"BOT_NAME": self.name},
                stdin=pipe,
                stdout=pipe,
            )
        except OSError as error:
            raise InputError(
                "CannotStart", f"{self.command[0]} cannot start ({error.strerror}). Check it."
            ) from None
        assert process.stdin is not None
        questions = asyncio.Queue[Asked]()
        answering = asyncio.create_task(self._answer(process, questions, holder))
        try:
            return await _pass_on(holder, process.stdin, questions), answering.done()
        finally:
            answering.cancel()
            process.stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), EXIT_SECONDS)
            with suppress(ProcessLookupError):
                process.kill()

    async def _answer(
        self, process: asyncio.subprocess.Process, questions: asyncio.Queue[Asked], holder: SeatHolder
    ) -> None:
        assert process.stdout is not None
        while True:
            question = await questions.get()
            if not (lines := await _read_until(process.stdout, question.until)):
                tell(f"{self.name} has exited, or written a line of over {MAX_BYTES} bytes. It resigns.")
                return await holder.resign()
            await holder.move(question, lines)


async def _pass_on(holder: SeatHolder, bot: asyncio.StreamWriter, questions: asyncio.Queue[Asked]) -> Over:
    asked = 0
    async with aclosing(holder.events()) as events:
        while not isinstance(event := await anext(events), Over):
            if event.question and not asked and event.question.number > 1:
                await holder.resign()
                raise InputError(
                    "SeatBegun", "This game began with an earlier run of the bot, so it is given up."
                )
            if not bot.is_closing():
                bot.write("".join(f"{line}\n" for line in event.lines).encode())
            if event.question and event.question.number > asked:
                asked = event.question.number
                questions.put_nowait(event.question)
    return event


async def _read_until(output: asyncio.StreamReader, until: str) -> list[str]:
    """As many of its last lines as fit in a message. Empty if it has gone."""
    lines = deque[str](maxlen=_LINES_A_MOVE)
    with suppress(ValueError):
        while raw := await output.readline():
            lines.append(line := raw.decode(errors="replace").rstrip().replace("\r", " "))
            if line and line.lstrip().startswith(until) and not is_aside(line):
                sizes = accumulate(len(json.dumps(each)) + 1 for each in reversed(lines))
                return list(lines)[len(lines) - sum(size < MAX_BYTES - _ENVELOPE_BYTES for size in sizes) :]
    return []
