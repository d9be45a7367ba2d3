"""Holds one seat's socket, through any number of dropped connections."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncGenerator
from contextlib import suppress

from websockets.asyncio.client import ClientConnection

from arena_core import sockets
from arena_core.backoff import Backoff
from arena_core.channel import Asked, Lines, Move, Resign
from arena_core.errors import InputError, OutageError
from arena_core.seat_socket import Join, Over, Refusal

PATIENCE_SECONDS = 300


class SeatHolder:
    def __init__(self, url: str, ticket: str) -> None:
        self._url = url
        self._join = Join(ticket=ticket, holder=secrets.token_hex(16))
        self._socket: ClientConnection | None = None
        self._last_word: Move | Resign | None = None

    async def events(self) -> AsyncGenerator[Lines | Over, None]:
        """Each line comes once and in order, and no question comes that has been answered."""
        backoff, heard_at = Backoff(0.1, 2), time.monotonic()
        while time.monotonic() < heard_at + PATIENCE_SECONDS:
            with suppress(*sockets.FAILURES):
                async with sockets.dial(self._url) as self._socket:
                    await self._socket.send(self._join.to_json())
                    await self._repeat_last_word()
                    async for text in self._socket:
                        backoff.reset()
                        heard_at = time.monotonic()
                        if event := self._read(text):
                            yield event
                        if isinstance(event, Over):
                            return
            self._socket = None
            await asyncio.sleep(backoff.next_seconds())
        raise OutageError(
            "SeatLost", f"{self._url} takes no WebSocket. Check the arena, and any proxy before it."
        )

    async def move(self, question: Asked, lines: list[str]) -> None:
        await self._say(Move(question=question.number, lines=lines))

    async def resign(self) -> None:
        await self._say(Resign())

    async def _say(self, message: Move | Resign) -> None:
        self._last_word = message
        await self._repeat_last_word()

    async def _repeat_last_word(self) -> None:
        if self._socket and self._last_word:
            with suppress(*sockets.FAILURES):
                await self._socket.send(self._last_word.to_json())

    def _read(self, text: str | bytes) -> Lines | Over | None:
        message = json.loads(text)
        if message["type"] == "refusal":
            refusal = Refusal.model_validate(message)
            raise InputError(refusal.reason, refusal.message)
        if message["type"] != "lines":
            return Over.model_validate(message) if message["type"] == "end" else None
        lines, said = Lines.model_validate(message), self._last_word
        self._join = self._join.but(lines=lines.first + len(lines.lines))
        is_answered = isinstance(said, Move) and lines.question and lines.question.number <= said.question
        return lines.but(question=None) if is_answered else lines
