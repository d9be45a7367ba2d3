"""A seat as one who reads and types has it: a text for each turn."""

import asyncio
from contextlib import suppress

from arena_client.seats.holder import SeatHolder
from arena_core.channel import Asked
from arena_core.errors import InputError
from arena_core.seat_socket import Over

LINES_SHOWN = 200
MAX_TYPED_CHARACTERS = 10_000


class Turns:
    """It listens from its making until `aclose`, however seldom it is asked."""

    def __init__(self, holder: SeatHolder) -> None:
        self.question: Asked | None = None
        self.over: Over | None = None
        self._holder = holder
        self._prompt: str | None = None
        self._lines: list[str] = []
        self._is_due = asyncio.Event()
        self._listening = asyncio.create_task(self._listen())

    async def aclose(self) -> None:
        self._listening.cancel()
        await asyncio.gather(self._listening, return_exceptions=True)

    @property
    def has_ended(self) -> bool:
        return self.over is not None or self._listening.done()

    @property
    def text(self) -> str:
        """The game's prompt, or else what it has sent since the last move."""
        return self._prompt or "\n".join(self._lines)

    async def wait(self, seconds: float | None = None) -> None:
        """Until it is to move or the game is over. Raises what has ended the connection."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._is_due.wait(), seconds)
        if self._listening.done():
            self._listening.result()

    async def until_over(self) -> None:
        await asyncio.shield(self._listening)

    async def move(self, text: str) -> None:
        if (question := self.question) is None:
            raise InputError("NotYourTurn", "It is not your turn. Wait for it.")
        if len(text) > MAX_TYPED_CHARACTERS:
            raise InputError("TooLarge", f"A move has at most {MAX_TYPED_CHARACTERS} characters. Shorten it.")
        self.question, self._lines = None, []
        self._is_due.clear()
        await self._holder.move(question, [" ".join(text.splitlines())])

    async def resign(self) -> None:
        await self._holder.resign()

    async def _listen(self) -> None:
        try:
            async for event in self._holder.events():
                if isinstance(event, Over):
                    self.over, self.question = event, None
                    continue
                self._lines = [*self._lines, *event.lines][-LINES_SHOWN:]
                self._prompt, self.question = event.prompt, event.question
                (self._is_due.set if event.question else self._is_due.clear)()
        finally:
            self._is_due.set()
