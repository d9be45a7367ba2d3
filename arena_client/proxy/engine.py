"""The program in the `game` container."""

import asyncio
import json
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from arena_client.proxy.launcher import Program, order_for
from arena_client.proxy.logs import CappedLog
from arena_client.proxy.offences import DecidedError, launcher_lost, offence_of
from arena_client.proxy.workspace import Place
from arena_core.lines import Start
from arena_core.model import Model, first_mistake
from arena_core.resources.game import GameSpec
from arena_core.units import Duration, byte_count, readable_size, seconds
from arena_core.verdict import ModelUse, Reason, Verdict

Message = TypeVar("Message")

LINE_BYTES = 64 * 2**20  # The last line carries the replay.


class Engine:
    def __init__(self, game: GameSpec, place: Place, folder_inside: Path, *, shows_log: bool = False) -> None:
        self.launcher = place.launcher(shows_log=shows_log)
        self.folder = place.folder
        self.folder_inside = folder_inside
        self.log = CappedLog(byte_count(game.limits.log_size))
        self.environment: dict[str, str] = {}
        self.model_use: ModelUse | None = None
        self._game = game
        self._program: Program | None = None
        self._seat_count = 0

    async def start(self, opening: Start) -> None:
        command, self._seat_count = self._game.engine.command, len(opening.seats)
        order = order_for(command, self._game.limits.engine, environment=self.environment)
        try:
            self._program = await self.launcher.start(order, line_bytes=LINE_BYTES, stderr=self.log)
        except ConnectionError as error:
            raise launcher_lost() from error
        except OSError as error:
            raise game_failure(
                Reason.GAME_CRASHED,
                f"The engine {command[0]!r} cannot be started ({error.strerror}). Check the Game's engine.",
            ) from error
        self.send(opening)

    def send(self, message: Model) -> None:
        assert self._program is not None
        # ASCII only: some line readers also split at U+2028, with which a bot could crash the engine.
        self._program.write(json.dumps(message.to_wire()).encode() + b"\n")

    async def receive(self, messages: TypeAdapter[Message], patience: Duration) -> Message:
        assert self._program is not None
        message = await read_message(self._program.stdout, messages, patience, self._seat_count)
        if message is None:
            raise await self._crash(self._program)
        return message

    async def _crash(self, program: Program) -> DecidedError:
        deed = offence_of(await program.finish(1), self._game.limits.engine).deed
        return game_failure(Reason.GAME_CRASHED, f"The engine {deed} in mid-game. Look in the game's log.")

    async def finish(self) -> None:
        if self._program and not self.launcher.is_kept:
            await self._program.finish(0)


async def read_message(
    output: asyncio.StreamReader, messages: TypeAdapter[Message], patience: Duration, seat_count: int
) -> Message | None:
    """None once the engine has closed its output."""
    try:
        async with asyncio.timeout(seconds(patience)):
            line = await output.readline()
        return messages.validate_json(line, context=seat_count) if line else None
    except TimeoutError:
        message = f"The engine was silent for {patience}. Check that it flushes each line."
        raise game_failure(Reason.GAME_HUNG, message) from None
    except ValidationError as error:
        # pydantic would quote an unknown type, which may be of any length, or a bot's line passed on.
        detail = error.errors()[0]
        is_unknown = detail["type"] == "union_tag_invalid"
        mistake = (
            f"type: give one of {detail['ctx']['expected_tags']}" if is_unknown else first_mistake(error)
        )
    except ValueError:
        mistake = f"a line of over {readable_size(LINE_BYTES)}"
    raise game_failure(
        Reason.GAME_CRASHED, f"The engine broke the protocol ({mistake}). See docs/reference/games.md."
    )


def game_failure(reason: Reason, message: str) -> DecidedError:
    return DecidedError(Verdict.game_failed(reason, message))
