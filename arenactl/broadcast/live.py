"""Keeps the stream on the air. The page outlasts its arena's restart, and ffmpeg is started again."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

import structlog

from arena_core.backoff import Backoff
from arena_core.errors import OutageError
from arenactl.broadcast.browser import Screen
from arenactl.broadcast.destination import Destination
from arenactl.broadcast.encoder import STALL_SECONDS, EncoderError, encode
from arenactl.broadcast.picture import Picture

_STEADY_SECONDS = 30

log = structlog.get_logger()


async def broadcast(
    open_screen: Callable[[], AbstractAsyncContextManager[Screen]], picture: Picture, to: Destination
) -> NoReturn:
    async def show() -> None:
        async with open_screen() as screen:
            await screen.film()
            await _for_ever(lambda: send(screen), EncoderError, "the broadcast broke off", to)

    async def send(screen: Screen) -> None:
        log.info("connecting", to=to.address)
        options = [
            "-fpre",
            str(preset),
            "-rw_timeout",
            str(STALL_SECONDS * 10**6),
            "-flvflags",
            "no_duration_filesize",
        ]
        await encode(picture, [*options, "-f", "flv", to.address], screen.latest)

    with TemporaryDirectory(prefix="arena-broadcast-") as private:
        (preset := Path(private, "preset")).write_text(to.preset)
        await _for_ever(show, OutageError, "the page is not shown", to)


async def _for_ever(
    work: Callable[[], Awaitable[None]], passing: type[Exception], event: str, to: Destination
) -> NoReturn:
    backoff = Backoff(1, 15)
    while True:
        began = time.monotonic()
        try:
            await work()
        except passing as error:
            log.warning(event, cause=to.without_key(str(error)))
        if time.monotonic() - began > _STEADY_SECONDS:
            backoff.reset()
        await asyncio.sleep(backoff.next_seconds())
