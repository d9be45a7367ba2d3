"""One seat's bot, from its zip to its logs and new Bot Data."""

import asyncio
import errno
import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from arena_client.bot_zip import BadBotZipError, command_of, unpack_bot, unpack_data
from arena_client.proxy import collect
from arena_client.proxy.architecture import wrong_machine
from arena_client.proxy.disk import free_bytes
from arena_client.proxy.launcher import (
    STOP_SECONDS,
    NoModelPortError,
    Program,
    UnconfinedError,
    how_it_ended,
    order_for,
)
from arena_client.proxy.logs import CappedLog
from arena_client.proxy.offences import DecidedError, Offence, forfeit, launcher_lost, offence_of
from arena_client.proxy.thread_pools import pool_sizes
from arena_client.proxy.workspace import Place
from arena_core.bots import LADDER_TYPES
from arena_core.resources.game import GameSpec
from arena_core.resources.match import FixedImage, Seat
from arena_core.seats import SeatNumber
from arena_core.units import byte_count, readable_size, seconds
from arena_core.verdict import ModelUse, Reason, Refusal, SeatVerdict, Verdict
from bot_controller.messages import SHARED_EXCESSES, Ending, Order

LINE_BYTES = 2**18
MAX_NOTES = 100
WHAT_CONFINEMENT_TAKES = "That takes Linux 5.15 or later, and in a pod no shareProcessNamespace."
_ABSENCES = {
    Reason.BAD_BOT_ZIP: "could not be unpacked",
    Reason.BAD_BOT_DATA: "had Bot Data that could not be unpacked",
    Reason.BAD_BOT_IMAGE: "had an image that could not be played",
    Reason.START_FAILED: "failed to start",
}


class Bot:
    def __init__(
        self,
        number: SeatNumber,
        seats: Sequence[Seat],
        place: Place,
        game: GameSpec,
        sandbox_obstacle: str | None = None,
        *,
        shows_log: bool = False,
    ) -> None:
        self.number = number
        self.seat = seat = seats[number - 1]
        self.name = seat.name
        self._declared_type = seat.type
        self.limits = game.limits
        self.launcher = place.launcher(shows_log=shows_log)
        self.avg_step_seconds: float | None = None
        self.tags: list[str] = []
        self.absence: Offence | None = None
        """Why it cannot play, in a game that goes on without it."""
        self._seat_count = len(seats)
        self._names = {each: other.name for each, other in enumerate(seats, 1)}
        # From the next seat on, round the table.
        self._opponent_ids = [other.id or other.name for other in (*seats[number:], *seats[: number - 1])]
        self.model_port: int | None = None
        self.model_environment: dict[str, str] = {}
        self.model_use: ModelUse | None = None
        self.model_refusal: Refusal | None = None
        self.models: list[str] = []
        self.restarts_left = (game.limits.restarts or 0) if game.link == "lines" else 0
        self._restarts = 0
        self._order: Order | None = None
        self._restarting: asyncio.Task[Program | None] | None = None
        self._isolation = game.isolation
        self._sandbox_obstacle = sandbox_obstacle
        # StarCraft's bots get the ladder's environment, and no more.
        self._pool_sizes = pool_sizes(game.limits.bot.cpu) if game.link == "lines" else {}
        self.folder = place.folder
        self._image: FixedImage | None = None
        self._program: Program | None = None
        self._ending: Ending | None = None
        self._logs: dict[str, CappedLog] = {}

    @property
    def opponent_id(self) -> str:
        return next(iter(self._opponent_ids), "")

    def forget_opponents(self) -> None:
        """For a bot that is kept alive. It will meet others, and its environment cannot change."""
        self._opponent_ids = []

    def never_began(self, offence: Offence) -> DecidedError:
        return DecidedError(forfeit({self.number: offence}, self._names, None))

    @contextmanager
    def left_out_if_at_fault(self) -> Iterator[None]:
        """Where there are others to play on, or a bot could void a game that its friend would lose."""
        try:
            yield
        except DecidedError as decided:
            if decided.verdict.fault.is_ours or self._seat_count <= 2:
                raise
            self.absence = Offence(decided.verdict.reason, _ABSENCES[decided.verdict.reason])

    def log(self, file_name: str) -> CappedLog:
        """A file in the bot's private log."""
        return self._logs.setdefault(file_name, CappedLog(byte_count(self.limits.log_size)))

    def note(self, text: str) -> None:
        self.log("launch.log").line(text)

    def unpack(self, bot_zip: Path) -> None:
        disk_bytes = byte_count(self.limits.bot.disk)
        try:
            unpack_bot(bot_zip, self.folder, name=self.name, bot_type=self.seat.type, max_bytes=disk_bytes)
        except BadBotZipError as error:
            raise self._cannot_play(Reason.BAD_BOT_ZIP, f"{self.name} cannot be unpacked. {error}") from error

    def take_image(self, image: FixedImage) -> None:
        if image.refusal:
            raise self._cannot_play(Reason.BAD_BOT_IMAGE, f"{self.name} cannot be played. {image.refusal}")
        self._image = image

    def unpack_data(self, data_zip: Path | None) -> None:
        for name in ("data", "logs"):
            if not (self.folder / name).is_dir():
                (self.folder / name).unlink(missing_ok=True)
                (self.folder / name).mkdir(parents=True)
        try:
            if data_zip:
                unpack_data(data_zip, self.folder / "data", max_bytes=byte_count(self.limits.bot.disk))
        except BadBotZipError as error:
            message = f"{self.name}'s Bot Data cannot be unpacked. {error}"
            raise self._cannot_play(Reason.BAD_BOT_DATA, message) from error

    def go_by_its_files(self) -> None:
        """Take the first type whose entry point is there, whatever was declared."""
        if self.seat.type in LADDER_TYPES:
            found = (kind for kind in LADDER_TYPES if (self.folder / kind.entry_point(self.name)).is_file())
            self.seat = self.seat.but(type=next(found, self.seat.type))

    async def start(
        self,
        arguments: Sequence[str] = (),
        environment: Mapping[str, str] = {},
        *,
        seat_port: int | None = None,
        reserved_ports: Sequence[int] = (),
    ) -> Program:
        image = self._image
        command = [*(image.command if image else self._own_command()), *arguments, *self.seat.args]
        order = order_for(
            command,
            self.limits.bot,
            environment={
                "BOT_NAME": self.name,
                "OPPONENT_ID": self.opponent_id,
                **({} if self._seat_count == 2 else {"OPPONENT_IDS": json.dumps(self._opponent_ids)}),
                "TZ": "Etc/UTC",
                **(image.loader_variables if image else {}),
                **self._pool_sizes,
                **self.model_environment,
                **environment,
            },
            version_command=self.seat.type.version_command,
        )._replace(
            isolation=self._isolation,
            seat_port=seat_port,
            reserved_ports=tuple(reserved_ports),
            model_port=self.model_port,
            images_folder=image.working_dir if image else None,
            has_devices=bool(self.limits.bot.wanted_resources),
        )
        self._order = order
        self.note(f"Command: {shlex.join(command)}")
        try:
            self._program = await self._launch(order)
        except UnconfinedError as lacking:
            message = (
                f"Isolation is required, and this machine cannot confine a bot's {lacking}. "
                f"{self._sandbox_obstacle or WHAT_CONFINEMENT_TAKES} Or set isolation to preferred."
            )
            raise DecidedError(Verdict.platform_failed(Reason.NO_ISOLATION, message)) from None
        except NoModelPortError:
            message = (
                "This machine cannot give a confined bot its way to models. That takes Linux 5.14 or later, "
                "and no sandbox around us that listens to seccomp. Play elsewhere, or set isolation to off."
            )
            raise DecidedError(Verdict.platform_failed(Reason.NO_ISOLATION, message)) from None
        except ConnectionError as error:
            raise launcher_lost() from error
        except OSError as error:
            raise self._start_failure(command[0], error) from error
        self.note(f"Runtime: {self._program.runtime or 'native'}")
        self.note(f"Isolation: {', '.join(self._program.isolation) or 'none'}")
        if self._sandbox_obstacle and self._program.isolation:
            self.note(f"No /tmp or /dev/shm of its own: {self._sandbox_obstacle}")
        return self._program

    async def restart(self) -> Program | None:
        """Of a bot that has ended. It has run by now, so whatever goes wrong is its own doing."""
        self._restarts, self.restarts_left = self._restarts + 1, self.restarts_left - 1
        self._restarting = asyncio.create_task(self._start_again())
        return await asyncio.shield(self._restarting)

    async def _start_again(self) -> Program | None:
        assert self._program is not None
        assert self._order is not None
        self.note(f"It {how_it_ended(await self._program.finish(0))}, and is started again.")
        with suppress(UnconfinedError, NoModelPortError, OSError, ValueError, KeyError):
            # Asking for the version runs unconfined, and the bot has been at its HOME.
            self._program = await self._launch(self._order._replace(version_command=None))
            return self._program
        return None

    async def _launch(self, order: Order) -> Program:
        if self._restarts or self.restarts_left:
            counts = {"RESTARTS": str(self._restarts), "RESTARTS_LEFT": str(self.restarts_left)}
            order = order._replace(
                environment=order.environment | counts, may_be_followed=self.restarts_left > 0
            )
        return await self.launcher.start(order, line_bytes=LINE_BYTES, stderr=self.log("stderr.log"))

    async def finish(self, has_played: bool) -> None:
        if self._restarting:
            await asyncio.wait([self._restarting], timeout=STOP_SECONDS)
        if self._program is None or self.launcher.is_kept:
            return
        # With no game to learn from there is nothing to save, so it gets just a moment for its last words.
        grace = self.limits.exit_timeout if has_played else min(self.limits.exit_timeout, "2s", key=seconds)
        self._ending = ending = await self._program.finish(seconds(grace))
        if self._program.overstayed:
            self.note(f"It was still running {grace} after the game had ended.")
        self.note(f"It {how_it_ended(ending)}.")
        if ending:
            if ending.exceeded:
                self.note(f"It was stopped because it {offence_of(ending, self.limits.bot).deed}.")
            self.note(
                f"Usage: {readable_size(ending.peak_memory_bytes)} at most, {ending.cpu_seconds} s of CPU"
            )

    @property
    def crowding(self) -> Offence | None:
        """What it did that may have made another program fail. It is known once it has finished."""
        if self._ending and self._ending.exceeded in SHARED_EXCESSES:
            return offence_of(self._ending, self.limits.bot)
        return None

    def figures(self) -> SeatVerdict:
        return SeatVerdict(
            name=self.name,
            avg_step_seconds=self.avg_step_seconds,
            peak_memory_bytes=self._ending.peak_memory_bytes if self._ending else None,
            tags=self.tags,
            isolation=self._program.isolation if self._program else [],
            model_use=self.model_use,
            model_refusal=self.model_refusal,
            models=self.models or None,
            restarts=self._restarts or None,
        )

    def collect_data(self, archive: Path) -> bool:
        """Say whether there is new Bot Data in `archive`."""
        if not self.seat.save_data or self.launcher.is_kept:
            return False
        if self._ending is None or self._ending.exceeded:
            self.note("It may have been stopped while writing data/, so the old Bot Data stays.")
            return False
        notes: list[str] = []
        # The archive and the cache's copy of it must fit, and so must the other seats'.
        share_bytes = free_bytes(archive.parent) // (2 * self._seat_count + 1)
        limit_bytes = min(byte_count(self.limits.data_size), share_bytes)
        is_fit = collect.collect_data(self.folder / "data", archive, limit_bytes, notes)
        self._note_all(notes)
        return is_fit

    def collect_logs(self, archive: Path, more: Mapping[str, bytes]) -> None:
        notes: list[str] = []
        archive.unlink(missing_ok=True)  # A full disk may have cut an earlier try short.
        if self._program:
            room_bytes = free_bytes(archive.parent) // (5 * self._seat_count)
            collect.collect_logs(
                self.folder / "logs", archive, byte_count(self.limits.log_size), notes, room_bytes
            )
        self._note_all(notes)
        collect.add_files(archive, {name: bytes(log) for name, log in self._logs.items()} | dict(more))

    def _own_command(self) -> list[str]:
        try:
            return command_of(self.folder, self.name, self.seat.type)
        except BadBotZipError as error:  # Its manifest may be a link into its Bot Data.
            raise self._cannot_play(Reason.START_FAILED, f"{self.name} cannot start. {error}") from error

    def _note_all(self, notes: list[str]) -> None:
        # The last note says what was decided, so it is always kept.
        for text in notes[: MAX_NOTES - 1] + notes[MAX_NOTES - 1 :][-1:]:
            self.note(text)

    def _cannot_play(self, reason: Reason, message: str) -> DecidedError:
        self.note(message)
        return DecidedError(Verdict.never_played([self.number], reason, message, self._seat_count))

    def _start_failure(self, program: str, error: OSError) -> DecidedError:
        # Only a declared runtime is ours to have, or a bot could fail the platform by shipping a file.
        is_declared = self.seat.type is self._declared_type
        if is_declared and self.seat.type.version_command and error.errno == errno.ENOENT:
            message = (
                f"{self.name} needs {program}, which is not installed. "
                f"Install it, or on a cluster set the Game's botImages.{self.seat.type}."
            )
            return DecidedError(Verdict.platform_failed(Reason.RUNTIME_MISSING, message))
        if error.errno in (errno.ENOEXEC, errno.ENOENT) and (
            verdict := wrong_machine(self.name, self.folder)
        ):
            return DecidedError(verdict)
        message = f"{self.name} cannot be started ({error.strerror}). Check that it is built for this system."
        return self._cannot_play(Reason.START_FAILED, message)
