"""What the runtimes of one machine share: each attempt is a task of this process."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import structlog

from arena_client.proxy.disk import NoRoomError, disk_full, free_bytes
from arena_core.attempt import Assignment
from arena_core.backoff import Backoff
from arena_core.resources.match import Match
from arena_core.verdict import Reason, Verdict
from arena_operator.ports import AttemptStatus, JobKey, JobState
from arena_operator.scratch import remove_folder, sweep_scratch_folders

log = structlog.get_logger()

# No attempt is launched with less, since its bots would have no room to play in.
MIN_FREE_BYTES = 8 * 2**20
_WAITING_FOR_ROOM = AttemptStatus(
    JobState.STARTING,
    Verdict.platform_failed(
        Reason.UNSCHEDULABLE, "The disk is too full for the bots' files. Make room on it."
    ),
)


class TaskRuntime(ABC):
    has_channels = True

    def __init__(self, folder: Path, on_end: Callable[[str], None]) -> None:
        """`folder` is ours alone, so what a killed run has left there goes."""
        remove_folder(folder)
        sweep_scratch_folders()
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._waiting_for_room: set[JobKey] = set()
        self._on_end = on_end
        self._jobs: dict[JobKey, asyncio.Task[AttemptStatus]] = {}

    async def aclose(self) -> None:
        await asyncio.gather(*(self._stop(key) for key in list(self._jobs)))

    async def launch(self, match: Match, assignment: Assignment) -> None:
        key = _key(match, assignment.attempt)
        if key not in self._jobs:
            if free_bytes(self._folder) < MIN_FREE_BYTES:
                raise disk_full(self._folder)
            self._jobs[key] = asyncio.create_task(self._run(match, assignment))
            self._jobs[key].add_done_callback(lambda _: self._on_end(match.name))

    async def observe(self, match: Match, attempt: int) -> AttemptStatus:
        task = self._jobs.get(_key(match, attempt))
        if task is None:
            return AttemptStatus(JobState.ABSENT)
        if task.done():
            return task.result()
        return (
            _WAITING_FOR_ROOM
            if _key(match, attempt) in self._waiting_for_room
            else AttemptStatus(JobState.RUNNING)
        )

    async def cached_status(self, match: Match, attempt: int) -> AttemptStatus | None:
        return None  # A fresh look costs nothing here either.

    async def remove(self, match: Match, attempt: int) -> None:
        await self._stop(_key(match, attempt))

    async def attempts(self) -> list[JobKey]:
        return list(self._jobs)

    @abstractmethod
    async def _play(self, stack: AsyncExitStack, match: Match, assignment: Assignment) -> AttemptStatus:
        """Play the attempt to its end. What is put on `stack` is tidied up, whatever happens."""

    async def _stop(self, key: JobKey) -> None:
        # It stays listed until it has tidied up, so that closing waits for that too.
        if task := self._jobs.get(key):
            if not task.cancelling():
                task.cancel()
            await asyncio.wait([task])
            self._jobs.pop(key, None)

    async def _run(self, match: Match, assignment: Assignment) -> AttemptStatus:
        key, backoff = _key(match, assignment.attempt), Backoff(1, 30)
        while True:
            with suppress(NoRoomError):
                return await self._try(match, assignment)
            self._waiting_for_room.add(key)
            try:
                self._on_end(match.name)  # So that its Match says so.
                await asyncio.sleep(backoff.next_seconds())
            finally:
                self._waiting_for_room.discard(key)

    async def _try(self, match: Match, assignment: Assignment) -> AttemptStatus:
        stack = AsyncExitStack()
        try:
            return await self._play(stack, match, assignment)
        except NoRoomError:
            raise
        except Exception as error:
            log.exception("the proxy failed")
            cause = error.strerror if isinstance(error, OSError) else type(error).__name__
            return failed(Reason.PROXY_FAILED, f"The proxy failed ({cause}). Look in its log.")
        finally:
            # The report is stored before this, so a request to stop often arrives in the middle of it.
            tidying = asyncio.create_task(stack.aclose())
            try:
                await asyncio.shield(tidying)
            finally:
                await tidying


def _key(match: Match, attempt: int) -> JobKey:
    return JobKey(match.name, match.metadata.uid, attempt)


def failed(reason: Reason, message: str) -> AttemptStatus:
    return AttemptStatus(JobState.ENDED, Verdict.platform_failed(reason, message))
