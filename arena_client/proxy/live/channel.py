"""Keeps an attempt's channel open, and carries frames and seats' messages over it.

A game of bots never waits for it, nor fails by it. The clock of a remote seat stands while it is down.
"""

import asyncio
import math
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

import structlog

from arena_client.proxy.live.pieces import as_many_as_fit
from arena_client.proxy.live.seat_feed import SeatFeed
from arena_client.proxy.offences import DecidedError
from arena_core.backoff import Backoff
from arena_core.bots import BotType
from arena_core.channel import MAX_FRAMES, TO_PROXY, Address, Frames, Open, Ready
from arena_core.seats import SeatNumber
from arena_core.verdict import Reason, Verdict

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

MAX_FRAME_BYTES = 8 * 2**20
FRAME_SECONDS, FRAME_SECONDS_FOR_PEOPLE = 0.4, 0.05
OUTAGE_SECONDS = 120
_LAST_WORDS_SECONDS = 2
_POLL_SECONDS = 0.2

log = structlog.get_logger()


class Channel:
    def __init__(self, address: Address | None, attempt: int, feeds: Mapping[SeatNumber, SeatFeed]) -> None:
        self._address, self._feeds = address, feeds
        self._opening = Open(attempt=attempt, run=secrets.token_hex(16))
        self._has_people = any(feed.seat.type is BotType.PERSON for feed in feeds.values())
        self._frames: list[str] = []
        self._frame_bytes = 0
        self._has_frames, self._has_news, self._is_flushed = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._down_since: float | None = time.monotonic()
        self._down_seconds = 0.0
        self._cause = "it has no way to its arena"
        self._is_refused = address is None
        for feed in feeds.values():
            feed.on_news = self._has_news.set

    def show(self, frame: str) -> None:
        """Past the limit none is taken, since a frame may build on the one before."""
        if self._is_refused:
            return
        self._frame_bytes += len(frame.encode()) + 1
        if self._frame_bytes <= MAX_FRAME_BYTES and len(self._frames) < MAX_FRAMES:
            self._frames.append(frame)
            self._has_frames.set()

    def now(self) -> float:
        """On a clock that stands while the channel is down."""
        return (self._down_since or time.monotonic()) - self._down_seconds

    async def wait(self, feed: SeatFeed, is_over: Callable[[], bool], deadline: float) -> None:
        """Until the deadline on our own clock at most. Raises DecidedError if the channel stays down."""
        while not is_over() and (left_seconds := deadline - self.now()) > 0:
            outage_seconds = time.monotonic() - (self._down_since or math.inf)
            if self._is_refused or outage_seconds > OUTAGE_SECONDS:
                message = (
                    f"The match lost its live channel ({self._cause}). "
                    "Check that WebSockets reach the arena, through any ingress."
                )
                raise DecidedError(Verdict.platform_failed(Reason.CHANNEL_LOST, message))
            feed.heard.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS if self._down_since else min(left_seconds, 1)):
                    await feed.heard.wait()

    async def flush(self) -> None:
        """Gives the seats' last lines a moment to leave."""
        self._is_flushed.clear()
        self._has_news.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(0 if self._down_since else _LAST_WORDS_SECONDS):
                await self._is_flushed.wait()

    async def keep_open(self) -> None:
        from arena_core import sockets  # Slow to load, and only a live match needs it.

        backoff = Backoff(0.2, 2 if any(feed.seat.type.is_remote for feed in self._feeds.values()) else 30)
        while self._address and not self._is_refused:
            try:
                async with sockets.dial(self._address.url, self._address.key) as socket:
                    await socket.send(self._opening.to_json())
                    ready = Ready.model_validate_json(await socket.recv())
                    backoff.reset()
                    await self._converse(socket, ready)
            except Exception as error:  # Whatever it is, it is not worth a match of bots.
                refusal = sockets.refusal_in(error)
                self._cause, self._is_refused = refusal or sockets.cause_of(error), refusal is not None
                log.info("the live channel is down", cause=self._cause)
            await asyncio.sleep(backoff.next_seconds())

    async def _converse(self, socket: "ClientConnection", ready: Ready) -> None:
        self._down_seconds, self._down_since = time.monotonic() - self.now(), None
        sending = [self._send_frames(socket, ready.frames), self._send_news(socket)]
        senders = [asyncio.create_task(each) for each in sending]
        try:
            while True:
                message = TO_PROXY.validate_json(await socket.recv())
                if feed := self._feeds.get(message.seat):
                    feed.hear(message)
        finally:
            self._down_since = time.monotonic()
            for sender in senders:
                sender.cancel()
            await asyncio.gather(*senders, return_exceptions=True)

    async def _send_frames(self, socket: "ClientConnection", first: int) -> None:
        while True:
            self._has_frames.clear()
            if frames := as_many_as_fit(self._frames[first:]):
                await socket.send(Frames(first=first, frames=frames).to_json())
                first += len(frames)
                await asyncio.sleep(FRAME_SECONDS_FOR_PEOPLE if self._has_people else FRAME_SECONDS)
            else:
                await self._has_frames.wait()

    async def _send_news(self, socket: "ClientConnection") -> None:
        while await self._has_news.wait():
            self._has_news.clear()
            for feed in self._feeds.values():
                for message in feed.news(self.now()):
                    await socket.send(message.to_json())
            if not self._has_news.is_set():
                self._is_flushed.set()
