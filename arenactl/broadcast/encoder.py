"""Feeds pictures to ffmpeg at a steady rate."""

import asyncio
import shutil
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count

from arena_core.errors import InputError
from arenactl.broadcast.picture import Picture

STALL_SECONDS = 20
_BITS_A_PIXEL = 0.1


class EncoderError(Exception):
    """Its text is ffmpeg's own, which may have a stream key in it."""


def find_ffmpeg() -> str:
    if found := shutil.which("ffmpeg"):
        return found
    raise InputError(
        "NoFfmpeg", "There is no ffmpeg. Run `apt install ffmpeg`, or get it from your system's packages."
    )


async def encode(
    picture: Picture,
    output: Sequence[str],
    latest: Callable[[], bytes],
    is_over: Callable[[], bool] = lambda: False,
) -> None:
    """Raises EncoderError if ffmpeg fails, or takes no more."""
    ffmpeg = await asyncio.create_subprocess_exec(
        find_ffmpeg(),
        *_arguments(picture),
        *output,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    assert ffmpeg.stdin is not None
    assert ffmpeg.stderr is not None
    complaints = asyncio.create_task(_last_lines(ffmpeg.stderr))
    try:
        with suppress(ConnectionError, TimeoutError):
            await _feed(ffmpeg.stdin, picture.rate, latest, is_over)
            ffmpeg.stdin.close()
            async with asyncio.timeout(STALL_SECONDS):
                if await ffmpeg.wait() == 0:
                    return
    finally:
        with suppress(ProcessLookupError):
            ffmpeg.kill()
        await asyncio.wait([complaints])
        await ffmpeg.wait()
    raise EncoderError(complaints.result() or f"it took no picture for {STALL_SECONDS} s")


def _arguments(picture: Picture) -> list[str]:
    """What Twitch and YouTube ask for: H.264 with a key frame every two seconds, and sound, here silence."""
    bits = round(picture.width * picture.height * picture.rate * _BITS_A_PIXEL)
    return [
        *("-hide_banner", "-loglevel", "error", "-y", "-probesize", "32"),
        *("-f", "image2pipe", "-c:v", "mjpeg", "-framerate", str(picture.rate), "-i", "pipe:0"),
        *("-f", "lavfi", "-i", "anullsrc=r=44100", "-shortest", "-c:a", "aac"),
        *("-vf", f"scale={picture.width}:{picture.height}:out_range=tv,format=yuv420p"),
        *("-c:v", "libx264", "-preset", "superfast", "-tune", "zerolatency", "-g", str(2 * picture.rate)),
        *("-maxrate", str(bits), "-bufsize", str(2 * bits)),
    ]


async def _feed(
    pipe: asyncio.StreamWriter, rate: int, latest: Callable[[], bytes], is_over: Callable[[], bool]
) -> None:
    began = time.monotonic()
    for frame in count(1):
        pipe.write(latest())
        async with asyncio.timeout(STALL_SECONDS):
            await pipe.drain()
        if is_over():
            return
        await asyncio.sleep(began + frame / rate - time.monotonic())


async def _last_lines(errors: asyncio.StreamReader) -> str:
    """Whole lines, so that no key is cut in two."""
    lines = deque[str](maxlen=2)
    async for line in errors:
        lines.append(line.decode(errors="replace").strip())
    return " ".join(lines)
