"""Runs one task for each unfinished match. Watches only wake those tasks."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field

import structlog

from arena_core.backoff import Backoff
from arena_core.errors import ExplainedError, OutageError
from arena_core.resources.match import Match
from arena_operator.lifecycle import Wait
from arena_operator.ports import ConflictError
from arena_operator.reconciler import Reconciler, World, keeps_its_files

log = structlog.get_logger()

# However silent the watches are, a waiting match is looked at this often.
RECHECK_SECONDS = 20
RENEWAL_SECONDS = 3600


@dataclass
class _Worker:
    match: Match
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task[Match | None] = field(init=False)


class Supervisor:
    def __init__(self, world: World) -> None:
        self._world = world
        self._reconciler = Reconciler(world)
        self._workers: dict[str, _Worker] = {}
        self._renewal_due = 0.0

    async def aclose(self) -> None:
        tasks = [worker.task for worker in self._workers.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def take_up(self, match: Match) -> None:
        """See the match through, unless that is already being done."""
        if match.name not in self._workers and not match.is_done:
            worker = self._workers[match.name] = _Worker(match)
            worker.task = asyncio.create_task(self._work(worker), name=f"match {match.name}")

    def wake(self, name: str) -> None:
        if worker := self._workers.get(name):
            worker.woken.set()

    async def see_through(self, match: Match) -> Match | None:
        """The finished match, or None if it was deleted first."""
        self.take_up(match)
        return match if match.is_done else await asyncio.shield(self._workers[match.name].task)

    def held_by(self, arena: str, slot: str) -> Match | None:
        for worker in self._workers.values():
            spec = worker.match.spec
            if spec.arena == arena and spec.claim and spec.claim.slot == slot:
                return worker.match
        return None

    async def resync(self) -> None:
        """Take up whatever was missed, and keep the files of standing Matches pinned."""
        matches = await self._world.records.all()
        for match in matches:
            self.take_up(match)
        if time.monotonic() >= self._renewal_due:
            with suppress(OutageError):  # Pins last for days, and the next resync tries again.
                await self._world.cache.renew(
                    match.metadata.uid for match in matches if keeps_its_files(match)
                )
                self._renewal_due = time.monotonic() + RENEWAL_SECONDS

    async def _work(self, worker: _Worker) -> Match | None:
        name = worker.match.name
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(match=name)
        backoff = Backoff(0.5, 30)
        try:
            while True:
                worker.woken.clear()
                try:
                    match = await self._world.records.get(name)
                    if match is None or (match := await self._advance(worker, match)).is_done:
                        return match
                    backoff.reset()
                    await self._wait_for_news(worker)
                except ConflictError:
                    continue
                except ExplainedError as error:
                    log.warning("will try again", reason=error.reason, cause=str(error))
                    asked_seconds = error.retry_after_seconds if isinstance(error, OutageError) else 0
                    await asyncio.sleep(max(asked_seconds, backoff.next_seconds()))
                except Exception:
                    # One match's surprise must not stop the others, or leave this one unattended.
                    log.exception("will try again")
                    await asyncio.sleep(backoff.next_seconds())
        finally:
            del self._workers[name]

    async def _advance(self, worker: _Worker, match: Match) -> Match:
        """Take steps until the match is done or has to wait."""
        worker.match, step = match, None
        while not (worker.match.is_done or isinstance(step, Wait)):
            worker.match, step = await self._reconciler.advance(worker.match)
        return worker.match

    async def _wait_for_news(self, worker: _Worker) -> None:
        match = worker.match
        report = asyncio.create_task(
            self._world.cache.report(match.metadata.uid, match.status.attempts[-1].number, wait=True)
        )
        woken = asyncio.create_task(worker.woken.wait())
        try:
            await asyncio.wait([report, woken], timeout=RECHECK_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if report.done():
                report.result()
        finally:
            report.cancel()
            woken.cancel()
