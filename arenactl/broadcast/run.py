"""Chooses the way to make a video, and loads Playwright only for those that need it."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from arena_core.errors import InputError
from arena_games.catalog import GAME_FILE, read_game
from arenactl.broadcast import finished
from arenactl.broadcast.destination import Destination
from arenactl.broadcast.encoder import find_ffmpeg
from arenactl.broadcast.picture import Picture

if TYPE_CHECKING:
    from arenactl.broadcast.browser import Screen


@dataclass(frozen=True)
class Filming:
    arena: str
    picture: Picture
    chromium: str | None
    has_sandbox: bool

    async def broadcast(self, to: Destination, competition: int | None) -> None:
        open_screen = self._screen_of(f"?competition={competition}" if competition else "")
        from arenactl.broadcast import live

        await live.broadcast(open_screen, self.picture, to)

    async def record(self, number: int, game: Path | None, out: Path) -> None:
        match = await finished.find_match(self.arena, number)
        file = game / GAME_FILE if game and game.is_dir() else game
        own = read_game(file) if file else None
        if own and own.name != match.game:
            raise InputError(
                "WrongGame", f"Match {number} is of {match.game}, not of {own.name}. Name that Game."
            )
        with finished.draft_of(out) as video:
            if file and own and own.spec.video_command:
                await finished.render(self.arena, number, own.spec, file.parent, video)
                return
            if not match.viewer:
                advice = "Give --game a Game that has a videoCommand; see docs/tasks/video.md."
                raise InputError("NoVideoCommand", f"Only {match.game} itself can show its replays. {advice}")
            if not match.replay:
                raise finished.no_replay(number)
            async with self._screen_of(f"?match={number}")() as screen:
                from arenactl.broadcast.recording import record

                await record(screen, self.picture, video)

    def _screen_of(self, query: str) -> "Callable[[], AbstractAsyncContextManager[Screen]]":
        if not find_spec("playwright"):
            raise InputError(
                "NoPlaywright", "This needs Playwright. Install this project with its extra `video`."
            )
        from arenactl.broadcast.browser import find_chromium, showing

        find_ffmpeg()
        url, chromium = f"{self.arena}/stream{query}", find_chromium(self.chromium)
        return partial(showing, url, self.picture, chromium, has_sandbox=self.has_sandbox)
