"""The proxy's end of a launcher's socket, and the program that it starts."""

import asyncio
import json
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field

from arena_client.proxy.live_log import LiveLog
from arena_client.proxy.logs import CappedLog
from arena_client.proxy.output_gate import OutputGate
from arena_core.model import Model
from arena_core.resources.game import Allowance
from arena_core.units import byte_count, core_count
from bot_controller.messages import PROTECTIONS, Ending, Excess, Order

STOP_SECONDS = 5


class _Start(Model):
    runtime: str = ""
    errno: Annotated[int, Field(ge=0, lt=256)] = 0


class _Ended(Model):
    """An Ending that is safe to format and publish. Once its child has run, a launcher may say anything."""

    exit_status: Annotated[int, Field(gt=-256, lt=256)]
    exceeded: Excess | None
    peak_memory_bytes: Annotated[int, Field(ge=0, lt=2**53)]
    cpu_seconds: float


class UnconfinedError(Exception):
    """Isolation is required, and the launcher could not apply what this names."""


class NoModelPortError(Exception):
    """The launcher could not confine the program and leave it its way to models."""


class Launcher:
    def __init__(self, link: Path | socket.socket, *, shows_log: bool = False) -> None:
        self.is_connected = not isinstance(link, Path)
        self._shows_log = shows_log
        self.has_gateway = False
        """Without one, a program loses nothing on a machine that cannot give it its model port."""
        self._socket_path = link if isinstance(link, Path) else None
        self._socket = socket.socket(socket.AF_UNIX) if isinstance(link, Path) else link
        self._socket.setblocking(False)
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._program: Program | None = None
        self.games_played = 0
        """By its program, before the one in hand."""
        self.is_kept = False
        """Whether its program goes on running after this attempt."""

    def keep(self) -> None:
        """Its program is ready for another game. Only a LastingLauncher can give it one."""

    async def connect(self) -> None:
        """Accept one connection, and leave nothing for a second to reach."""
        if self._socket_path is None:
            return
        self._socket_path.parent.mkdir(parents=True, exist_ok=True)
        self._socket.bind(str(self._socket_path))
        self._socket.listen(1)
        connection, _ = await asyncio.get_running_loop().sock_accept(self._socket)
        self._socket.close()
        self._socket_path.unlink()
        self._socket, self.is_connected = connection, True

    async def start(self, order: Order, *, line_bytes: int, stderr: CappedLog) -> "Program":
        """Raises the errors above, the command's OSError, or ConnectionError if the launcher died first."""
        (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
        theirs = [their_in, their_out, their_err]
        if self._program:
            self._program.close()
        self._program = Program(stderr)
        try:
            if self._shows_log:
                their_copy, our_copy = os.pipe()
                theirs.append(their_copy)
                await self._program.show_output(our_copy)
            await self._program.attach(our_in, our_out, our_err, line_bytes)
            socket.send_fds(self._socket, [json.dumps(order._asdict()).encode() + b"\n"], theirs)
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        self._streams = self._streams or await asyncio.open_unix_connection(sock=self._socket)
        await self._program.follow(*self._streams, order, has_gateway=self.has_gateway)
        return self._program

    def close(self) -> None:
        """The launcher then kills whatever it started, and exits."""
        if self._program:
            self._program.close()
        if self._streams:
            self._streams[1].close()
        self._socket.close()


class Program:
    """A running child. Its streams come straight to us, so a step never passes through the launcher."""

    def __init__(self, stderr: CappedLog) -> None:
        self.runtime = ""
        self.isolation: list[str] = []
        self.overstayed = False
        """Whether it was still running when its time to exit was up."""
        self.stderr = stderr
        """Replaced for each game of a program that is kept alive."""
        self._transports: list[asyncio.BaseTransport] = []
        self._tasks: list[asyncio.Task[object]] = []
        self._copy: asyncio.WriteTransport | None = None
        self._live_log: LiveLog | None = None

    async def show_output(self, descriptor: int) -> None:
        loop = asyncio.get_running_loop()
        copy, _ = await loop.connect_write_pipe(asyncio.Protocol, os.fdopen(descriptor, "wb", 0))
        self._transports.append(copy)
        self._copy, self._live_log = (
            copy,
            LiveLog(lambda text: None if copy.is_closing() else copy.write(text)),
        )

    async def attach(self, stdin: int, stdout: int, stderr: int, line_bytes: int) -> None:
        loop = asyncio.get_running_loop()
        self._stdin, _ = await loop.connect_write_pipe(asyncio.Protocol, os.fdopen(stdin, "wb", 0))
        self._transports.append(self._stdin)
        self.stdout, errors = asyncio.StreamReader(line_bytes), asyncio.StreamReader(2**16)
        self.stdout_gate = OutputGate(self.stdout)
        await self._read(stdout, self.stdout_gate)
        await self._read(stderr, asyncio.StreamReaderProtocol(errors))
        self._tasks.append(asyncio.create_task(_pump(errors, lambda: self.stderr, self._live_log)))

    async def follow(
        self,
        reports: asyncio.StreamReader,
        launcher: asyncio.StreamWriter,
        order: Order,
        *,
        has_gateway: bool,
    ) -> None:
        self._launcher = launcher
        first = json.loads(await reports.readline() or "{}")
        if "isolation" not in first:
            raise ConnectionError
        self.isolation = first["isolation"]
        lacking = [word for word in PROTECTIONS if word not in self.isolation]
        if lacking and order.isolation == "required":
            raise UnconfinedError(", ".join(lacking))
        if has_gateway and not first["reaches_ports"]:
            raise NoModelPortError
        start = await _start(reports)
        if start.errno:
            raise OSError(start.errno, os.strerror(start.errno))
        self.runtime = start.runtime
        self.ended = asyncio.create_task(_ending(reports))
        """Gives None if the launcher itself was killed."""

    def write(self, data: bytes) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(data)

    def close_input(self) -> None:
        self._stdin.close()

    @property
    def unread_bytes(self) -> int:
        return self._stdin.get_write_buffer_size()

    def record(self, stream: asyncio.StreamReader, log: CappedLog, *, is_shown: bool = True) -> None:
        live_log = self._live_log if is_shown else None
        self._tasks.append(asyncio.create_task(_pump(stream, lambda: log, live_log)))

    async def finish(self, grace_seconds: float) -> Ending | None:
        """Close its input, let it exit in its own time up to a bound, and then have it killed."""
        self.close_input()
        await asyncio.wait([self.ended], timeout=grace_seconds)
        if not self.ended.done():
            self.overstayed = True
            with suppress(OSError):
                self._launcher.write_eof()
            await asyncio.wait([self.ended], timeout=STOP_SECONDS)
        await asyncio.wait(self._tasks, timeout=1)  # Its last words may still be in the pipes.
        if self._copy:
            self._copy.close()
        return self.ended.result() if self.ended.done() else None

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        for transport in self._transports:
            transport.close()

    async def _read(self, descriptor: int, protocol: asyncio.Protocol) -> None:
        transport, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: protocol, os.fdopen(descriptor, "rb", 0)
        )
        self._transports.append(transport)


def order_for(
    command: list[str],
    allowance: Allowance,
    *,
    environment: dict[str, str],
    version_command: list[str] | None = None,
) -> Order:
    return Order(
        command=command,
        version_command=version_command,
        environment=environment,
        memory_bytes=allowance.memory_bytes,
        disk_bytes=byte_count(allowance.disk),
        processes=allowance.processes,
        threads=allowance.max_threads,
        cores=core_count(allowance.cpu),
    )


def how_it_ended(ending: Ending | None) -> str:
    if ending is None:
        return "lost its launcher"
    if ending.exit_status >= 0:
        return f"exited with status {ending.exit_status}"
    try:
        return f"was killed by {signal.Signals(-ending.exit_status).name}"
    except ValueError:
        return f"was killed by signal {-ending.exit_status}"


async def _start(reports: asyncio.StreamReader) -> _Start:
    try:
        return _Start.model_validate_json(await reports.readline())
    except (OSError, ValueError):
        return _Start()  # A child can bring its launcher down before that has said "started".


async def _ending(reports: asyncio.StreamReader) -> Ending | None:
    try:
        return Ending(**dict(_Ended.model_validate_json(await reports.readline())))
    except (OSError, ValueError):
        return None


async def _pump(stream: asyncio.StreamReader, log: Callable[[], CappedLog], live_log: LiveLog | None) -> None:
    while chunk := await stream.read(2**16):
        log().write(chunk)
        if live_log:
            live_log.write(chunk)
        if log().omitted_bytes:
            await asyncio.sleep(0.002)  # A flood slows its source, not us.
