"""The program in the `game` container."""

from pathlib import Path

from arena_client.proxy.launcher import Launcher, Program, order_for
from arena_client.proxy.logs import CappedLog
from arena_client.proxy.offences import DecidedError, launcher_lost, offence_of
from arena_client.proxy.workspace import Place
from arena_core.resources.game import GameSpec
from arena_core.units import byte_count
from arena_core.verdict import Reason, Verdict

LINE_BYTES = 64 * 2**20  # The last line carries the replay.


class Engine:
    def __init__(self, game: GameSpec, place: Place, folder_inside: Path) -> None:
        self.launcher = Launcher(place.socket)
        self.folder = place.folder
        self.folder_inside = folder_inside
        self.log = CappedLog(byte_count(game.limits.log_size))
        self._game = game
        self._program: Program | None = None

    async def start(self) -> Program:
        command = self._game.engine.command
        order = order_for(command, self._game.limits.engine, environment={})
        try:
            self._program = await self.launcher.start(order, line_bytes=LINE_BYTES, stderr=self.log)
        except ConnectionError as error:
            raise launcher_lost() from error
        except OSError as error:
            raise game_failure(
                Reason.GAME_CRASHED,
                f"The engine {command[0]!r} cannot be started ({error.strerror}). Check the Game's engine.",
            ) from error
        return self._program

    async def crash(self) -> DecidedError:
        """The verdict on an engine that has stopped talking."""
        ending = await self._program.finish(1) if self._program else None
        deed = offence_of(ending, self._game.limits.engine).deed
        return game_failure(Reason.GAME_CRASHED, f"The engine {deed} in mid-game. Look in the game's log.")

    async def finish(self) -> None:
        if self._program:
            await self._program.finish(0)


def game_failure(reason: Reason, message: str) -> DecidedError:
    return DecidedError(Verdict.game_failed(reason, message))
