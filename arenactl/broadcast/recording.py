"""Films one match's replay in its viewer, in real time."""

import asyncio
from pathlib import Path

from arena_core.errors import OutageError
from arenactl.broadcast.browser import Screen
from arenactl.broadcast.encoder import EncoderError, encode
from arenactl.broadcast.picture import Picture


async def record(screen: Screen, picture: Picture, video: Path) -> None:
    await screen.page.wait_for_selector("body[data-phase]", state="attached", timeout=120_000)
    await screen.film()
    ended = asyncio.create_task(
        screen.page.wait_for_selector("body[data-phase=ended]", state="attached", timeout=0)
    )
    try:
        await encode(picture, ["-movflags", "+faststart", "-f", "mp4", str(video)], screen.latest, ended.done)
        await ended
    except EncoderError as error:
        raise OutageError(
            "VideoFailed", f"ffmpeg failed ({error}). Check the disk, and that it has libx264."
        ) from error
    finally:
        ended.cancel()
