"""What this replica knows of a match that somebody follows. One reader serves any number of sockets."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from django.db import DatabaseError, InterfaceError
from django.db.models import QuerySet

from arena_server.live import bus, topics
from arena_server.live.sockets import querying
from arena_server.models import Match
from arena_server.models.prepared import Prepared
from arena_server.watching.frames import frames_after

FRAMES_A_MESSAGE = 500
# For what no message tells of, such as a command's doing.
POLL_SECONDS = 1
# No watching eye needs more, and a crowd then costs the same however fast the game is.
PAUSE_SECONDS = 0.4

_audiences: dict[int, "Audience"] = {}


class Audience:
    def __init__(self, number: int) -> None:
        self.status: str | None = None
        self.size = 0
        self._hurried = 0
        """How many act on what they see, and so get each frame at once."""
        self._number = number
        self._attempt = 0
        self._frames: list[str] = []
        self._changed = asyncio.Event()
        self._message = lru_cache(16)(self._encode)
        self.reading = asyncio.create_task(self._read_on())

    async def until(self, is_reached: Callable[[str], bool]) -> None:
        """Of its status."""
        while self.status is None or not is_reached(self.status):
            await self._changed.wait()

    async def push(
        self, send: Callable[[str], Awaitable[None]], attempt: int, count: int, while_it_is: str, pause: float
    ) -> None:
        """To one who has so many frames of that attempt. A slow reader gets larger messages, and no queue."""
        self._hurried += not pause
        try:
            while self.status in (None, while_it_is):
                if attempt < self._attempt:
                    attempt, count = self._attempt, 0
                if attempt > self._attempt or count >= len(self._frames):
                    await self._changed.wait()
                    continue
                first, count = count, min(len(self._frames), count + FRAMES_A_MESSAGE)
                await send(self._message(attempt, first, count))
                if pause and self._hurried:  # Otherwise the reader keeps the pace, with one timer for all.
                    await asyncio.sleep(pause)
        finally:
            self._hurried -= not pause

    def _encode(self, attempt: int, first: int, end: int) -> str:
        return json.dumps(
            {"type": "frames", "attempt": attempt, "first": first, "frames": self._frames[first:end]}
        )

    async def _read_on(self) -> None:
        with bus.listening(topics.of_match(self._number)) as news:
            while True:
                while not news.empty():
                    news.get_nowait()
                with suppress(DatabaseError, InterfaceError):
                    if await self._read() == FRAMES_A_MESSAGE:
                        continue
                if not self._hurried:
                    await asyncio.sleep(PAUSE_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(news.get(), POLL_SECONDS)

    async def _read(self) -> int:
        status, attempt, first, frames = await querying(
            _news_of, self._number, self._attempt, len(self._frames)
        )
        if frames:
            self._attempt, self._frames[first:] = attempt, frames
        if frames or status != self.status:
            self.status, changed, self._changed = status, self._changed, asyncio.Event()
            changed.set()
        return len(frames)


@contextmanager
def audience_of(number: int) -> Iterator[Audience]:
    audience = _audiences[number] = _audiences.get(number) or Audience(number)
    audience.size += 1
    try:
        yield audience
    finally:
        audience.size -= 1
        if not audience.size:
            _audiences.pop(number).reading.cancel()


def _news_of(number: int, attempt: int, count: int) -> tuple[str, int, int, list[str]]:
    match = _match.first(number=number)
    if match is None or match.shown_status != Match.Status.STARTED:
        return match.shown_status if match else Match.Status.FINISHED, attempt, count, []
    return match.status, *frames_after(match, attempt, count, FRAMES_A_MESSAGE)


@Prepared
def _match(*, number: int) -> QuerySet[Match]:
    return Match.objects.filter(pk=number).only("status", "freed")
