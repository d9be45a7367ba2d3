"""An attempt's files, in from the cache and out to it. A restart of the cache is waited out."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Protocol, TypeVar

import structlog

from arena_client.proxy.disk import is_disk_full
from arena_core.attempt import Assignment, Report
from arena_core.errors import OutageError
from arena_core.retries import retrying
from arena_core.units import Digest

T = TypeVar("T")

INPUT_PATIENCE_SECONDS = 60
# A game that has been played is worth a longer wait than one that has not.
OUTPUT_PATIENCE_SECONDS = 300
WAITING_FOR_THE_CACHE = "waiting for the cache"  # `doctor` looks for it in the log.


class ArtifactStore(Protocol):
    """What a proxy asks of the cache."""

    async def download(self, digest: Digest, destination: Path) -> None: ...

    async def upload(self, owner: str, file: Path) -> Digest: ...

    async def add_report(self, owner: str, attempt: int, report: Report) -> None: ...


class AttemptFiles:
    def __init__(self, assignment: Assignment, cache: ArtifactStore) -> None:
        self._cache = cache
        self._owner = assignment.owner
        self._attempt = assignment.attempt

    async def download(self, digest: Digest | None, destination: Path) -> Path | None:
        if digest is None:
            return None
        await retrying(lambda: self._cache.download(digest, destination), _is_outage, INPUT_PATIENCE_SECONDS)
        return destination

    async def upload(self, file: Path) -> Digest:
        return await storing(lambda: self._cache.upload(self._owner, file))

    async def report(self, report: Report) -> None:
        await storing(lambda: self._cache.add_report(self._owner, self._attempt, report))


async def storing(call: Callable[[], Awaitable[T]]) -> T:
    """For what a game has produced. A full disk is waited out for as long as the attempt may last."""
    has_said_so = False

    def lacks_room(error: Exception) -> bool:
        nonlocal has_said_so
        if (is_full := is_disk_full(error)) and not has_said_so:
            structlog.get_logger().error("waiting for room on the disk, to store a game's result")
            has_said_so = True
        return is_full

    return await retrying(lambda: retrying(call, _is_outage, OUTPUT_PATIENCE_SECONDS), lacks_room, None)


def _is_outage(error: Exception) -> bool:
    if is_outage := isinstance(error, OutageError):
        structlog.get_logger().warning(WAITING_FOR_THE_CACHE, cause=str(error))
    return is_outage
