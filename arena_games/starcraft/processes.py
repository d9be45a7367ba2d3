"""Runs the real game: one process for each seat."""

import asyncio
import signal
import socket
import sys
import tempfile
from asyncio.subprocess import DEVNULL, Process
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from arena_games.starcraft.hosting import LOOPBACK, SEATS, EngineLostError, Engines, RefusalError, Start
from arena_games.starcraft.installation import Installation

START_SECONDS = 60
PROBE_SECONDS = 0.05


@asynccontextmanager
async def real_engines(start: Start, start_seconds: float = START_SECONDS) -> AsyncIterator[Engines]:
    installation = Installation.find()
    if not start.map:
        raise RefusalError("StarCraft II needs a map. Name one with --map, or in the Match's spec.map.")
    map_path = installation.provide(start.map)
    ports = _free_ports()
    async with AsyncExitStack() as stack:
        processes = [await stack.enter_async_context(_running(installation, port)) for port in ports]
        loss = asyncio.create_task(_first_ending(processes))
        stack.callback(loss.cancel)
        await _await_listening(ports, loss, start_seconds)
        yield Engines(ports, map_path, is_stand_in=False, loss=loss)


def _free_ports() -> list[int]:
    with socket.create_server((LOOPBACK, 0)) as first, socket.create_server((LOOPBACK, 0)) as second:
        return [first.getsockname()[1], second.getsockname()[1]]


@asynccontextmanager
async def _running(installation: Installation, port: int) -> AsyncIterator[Process]:
    with tempfile.TemporaryDirectory(prefix="sc2-", ignore_cleanup_errors=True) as temp_folder:
        try:
            process = await asyncio.create_subprocess_exec(
                installation.program,
                *("-listen", LOOPBACK, "-port", str(port), "-dataDir", installation.folder),
                *("-displayMode", "0", "-tempDir", temp_folder),
                cwd=installation.folder,
                stdin=DEVNULL,
                stdout=sys.stderr,
            )
        except OSError as error:
            raise RefusalError(
                f"{installation.program} cannot be started ({error.strerror}). "
                "Check that it is executable, and that this machine is x86-64 Linux."
            ) from error
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


async def _first_ending(processes: list[Process]) -> str:
    endings = map(asyncio.create_task, map(_ending, SEATS, processes))
    return await next(asyncio.as_completed(list(endings)))


async def _ending(seat: int, process: Process) -> str:
    status = await process.wait()
    if status < 0:
        return f"Seat {seat}'s engine was killed by signal {-status} ({signal.strsignal(-status)})."
    return f"Seat {seat}'s engine exited with status {status}."


async def _await_listening(ports: list[int], loss: asyncio.Future[str], start_seconds: float) -> None:
    clock = asyncio.get_running_loop().time
    deadline = clock() + start_seconds
    for seat, port in zip(SEATS, ports, strict=True):
        while not _accepts(port):
            if clock() > deadline:
                raise EngineLostError(f"Seat {seat}'s engine did not listen within {start_seconds:g} s.")
            await asyncio.wait([loss], timeout=PROBE_SECONDS)
            if loss.done():
                raise EngineLostError(loss.result())


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((LOOPBACK, port)) == 0
