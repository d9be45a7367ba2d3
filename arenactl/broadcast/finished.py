"""Finds a finished match, and has a game's own command make a video of its replay."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from arena_core.errors import InputError, OutageError
from arena_core.model import Model
from arena_core.resources.game import GameSpec


class Finished(Model):
    status: str
    game: str = ""
    viewer: str | None = None
    replay: str | None = None
    """It is None too if the replay is too large for a page."""


async def find_match(arena: str, number: int) -> Finished:
    with _reaching(arena):
        async with httpx.AsyncClient(timeout=30) as http:
            reply = await http.get(f"{arena}/watch/matches/{number}")
        if reply.status_code == httpx.codes.NOT_FOUND:
            raise InputError("UnknownMatch", f"That arena shows no match {number} to the public. Check both.")
        match = Finished.model_validate_json(reply.raise_for_status().content)
    if match.status != "Finished":
        raise InputError(
            "NotFinished", f"Match {number} has not ended. Wait for it, or broadcast it with --to."
        )
    return match


@contextmanager
def draft_of(out: Path) -> Iterator[Path]:
    """So that a failure leaves no half of a video, and spoils no earlier one."""
    try:
        folder = TemporaryDirectory(prefix=".arena-video-", dir=out.absolute().parent)
    except OSError as error:
        raise InputError(
            "BadOutput", f"Cannot write {out} ({error.strerror}). Choose another place."
        ) from error
    with folder:
        yield (draft := Path(folder.name, "video.mp4"))
        draft.replace(out)


async def render(arena: str, number: int, game: GameSpec, folder: Path, video: Path) -> None:
    """The command runs unconfined, in the game's folder. It never comes from the arena."""
    replay = video.with_name(f"replay.{game.replay_extension}")
    await _download(arena, number, replay)
    files = {"replay": replay, "video": video}
    command = [
        re.sub("{(replay|video)}", lambda name: str(files[name[1]]), word)
        for word in game.video_command or ()
    ]
    try:
        process = await asyncio.create_subprocess_exec(*command, cwd=folder, stdin=asyncio.subprocess.DEVNULL)
    except OSError as error:
        message = (
            f"The game's videoCommand, {command[0]!r}, cannot be started ({error.strerror}). Install it."
        )
        raise InputError("NoVideoCommand", message) from error
    try:
        status = await process.wait()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if status or not (video.is_file() and video.stat().st_size):
        deed = f"exited with status {status}" if status else "wrote no {video}"
        raise OutageError("VideoFailed", f"The game's videoCommand {deed}. Look at its output, above.")


async def _download(arena: str, number: int, file: Path) -> None:
    with _reaching(arena), file.open("wb") as content:
        async with (
            httpx.AsyncClient(timeout=30, follow_redirects=True) as http,
            http.stream("GET", f"{arena}/matches/{number}/replay") as reply,
        ):
            if reply.status_code == httpx.codes.NOT_FOUND:
                raise no_replay(number)
            async for piece in reply.raise_for_status().aiter_bytes():
                content.write(piece)


def no_replay(number: int) -> InputError:
    return InputError("NoReplay", f"Match {number} has no replay that can be shown. Choose another.")


@contextmanager
def _reaching(arena: str) -> Iterator[None]:
    try:
        yield
    except (httpx.HTTPError, ValueError) as error:
        message = f"{arena} does not answer as our arena does ({type(error).__name__}). Check the address."
        raise OutageError("NoArena", message) from error
