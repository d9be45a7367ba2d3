"""Runs one task for each unfinished match. Watches only wake those tasks."""

import asyncio
import random
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

import structlog

from arena_core.backoff import Backoff
from arena_core.errors import ExplainedError, OutageError
from arena_core.resources.match import Match
from arena_operator.claims import renew_while_wanted
from arena_operator.history import History
from arena_operator.lifecycle import Pause, Step, Wait, WaitInQueue, is_stray
from arena_operator.ports import ConflictError
from arena_operator.queueing import Queue
from arena_operator.reconciler import Reconciler, World
from arena_operator.retention import Sweeper
from arena_operator.status import BlockingReason, trouble_in

log = structlog.get_logger()

# However silent the watches are, an admitted match is looked at this often, unless there are very many.
RECHECK_SECONDS = 20
MAX_RECHECKS_A_SECOND = 3
SETTLING_SECONDS = 2
# No watch says that a pod was refused, or that a quota has room again.
POD_SECONDS = 5
QUOTA_SECONDS = 1


@dataclass
class _Worker:
    match: Match
    seen_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    is_new: bool = True
    must_reread: bool = True
    """Otherwise it goes by its own last write, and by the watches."""
    task: asyncio.Task[Match | None] = field(init=False)
    renewal: asyncio.Task[None] | None = None
    """It ends when the arena no longer wants the match."""
    renewal_trouble: ExplainedError | None = None

    def stop_renewing(self) -> None:
        if self.renewal:
            self.renewal.cancel()
        self.renewal = self.renewal_trouble = None

    def note_renewal(self, trouble: ExplainedError | None) -> None:
        self.renewal_trouble = trouble


class Supervisor:
    def __init__(self, world: World) -> None:
        self._world = world
        self._reconciler = Reconciler(world)
        self._workers: dict[str, _Worker] = {}
        self._queue = Queue(world.max_running, self.wake, world.clock)
        self._history = History()
        self._sweeper = Sweeper(world)
        self._names: dict[str, str] = {}
        self._by_slot: dict[tuple[str, str] | None, dict[str, _Worker]] = defaultdict(dict)
        self._listening: asyncio.Task[None] | None = None

    async def aclose(self) -> None:
        tasks = [*(worker.task for worker in self._workers.values()), *filter(None, [self._listening])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def take_up(self, match: Match) -> None:
        """See the match through, unless that is already being done."""
        if match.name not in self._workers and not match.is_done:
            worker = self._workers[match.name] = _Worker(match)
            self._by_slot[_slot_of(match)][match.name] = worker
            self._queue.place(match, worker.seen_at, is_behind=self._behind(match) is not None)
            self._listening = self._listening or asyncio.create_task(self._listen_for_reports())
            worker.task = asyncio.create_task(self._work(worker), name=f"match {match.name}")

    def has(self, name: str) -> bool:
        return name in self._workers

    def wake(self, name: str, *, to_reread: bool = False) -> None:
        if worker := self._workers.get(name):
            worker.must_reread |= to_reread
            worker.woken.set()

    async def see_through(self, match: Match) -> Match | None:
        """The finished match, or None if it was deleted first."""
        self.take_up(match)
        return match if match.is_done else await asyncio.shield(self._workers[match.name].task)

    def known_matches(self) -> list[Match]:
        """Those that finished lately, and then those in hand."""
        return [
            *self._history,
            *(worker.match for worker in self._workers.values() if not worker.match.is_done),
        ]

    def claim_that_waits(self, arena: str) -> str | None:
        """The name of a match of that arena for which there is no room yet."""
        return self._queue.first_short_of_room(arena)

    def trouble_of(self, name: str) -> BlockingReason | None:
        """What keeps a claimed match from its pod or from its arena."""
        if (worker := self._workers.get(name)) is None:
            return None
        if error := worker.renewal_trouble:
            return BlockingReason(error.reason, str(error))
        return trouble_in(worker.match)

    def held_by(self, arena: str, slot: str) -> Match | None:
        """The match whose turn it is: the one that has begun, or else the oldest."""
        held = [worker.match for worker in self._by_slot[arena, slot].values()]
        return min(
            held,
            key=lambda match: (not match.status.attempts, str(match.metadata.creation_timestamp), match.name),
            default=None,
        )

    async def resync(self) -> None:
        """Take up whatever was missed, and clear away what is no longer needed."""
        # Jobs first: one that is launched in between is then not mistaken for a stray.
        jobs = await self._world.runtime.attempts()
        in_hand = set(self._workers)
        unfinished = set(await self._world.records.unfinished_names())
        await self._sweeper.sweep_if_due(self._note)
        for name in unfinished - in_hand - self._workers.keys():
            if match := await self._world.records.get(name):
                self.take_up(match)
        for name in in_hand - unfinished:  # A watch can miss a deletion.
            self.wake(name, to_reread=True)
        self._queue.open()
        for name, uid, attempt in jobs:
            worker = self._workers.get(name)
            owner = worker.match if worker else await self._world.records.get(name)
            if owner and owner.metadata.uid == uid and is_stray(owner, attempt):
                await self._world.runtime.remove(owner, attempt)

    def _note(self, match: Match) -> None:
        self._history.note(match)
        self.take_up(match)

    async def _listen_for_reports(self) -> None:
        """This only saves time. A proxy ends once it has reported, which wakes its match too."""
        backoff = Backoff(0.5, 30)
        while True:
            with suppress(ExplainedError):
                await self._world.cache.listen(lambda owner: self.wake(self._names.get(owner, "")))
                backoff.reset()
            await asyncio.sleep(backoff.next_seconds())

    async def _work(self, worker: _Worker) -> Match | None:
        name, slot = worker.match.name, _slot_of(worker.match)
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(match=name)
        backoff = Backoff(0.5, 30)
        try:
            while True:
                try:
                    async with self._queue.permission_to_work(worker.match):
                        worker.woken.clear()
                        is_rereading, worker.must_reread = worker.must_reread, False
                        if is_rereading and not await self._reread(worker):
                            return None
                        step = await self._advance(worker, trusts_watches=not is_rereading)
                    if worker.match.is_done:
                        self._history.note(worker.match)
                        return worker.match
                    backoff.reset()
                    await self._wait_for_news(worker, step)
                    continue
                except ConflictError:
                    pass
                except ExplainedError as error:
                    log.warning("will try again", reason=error.reason, cause=str(error))
                    self._queue.note_failure(worker.match, error)
                    asked_seconds = error.retry_after_seconds if isinstance(error, OutageError) else 0
                    await asyncio.sleep(max(asked_seconds, backoff.next_seconds()))
                except Exception as error:
                    # One match's surprise must not stop the others, or leave this one unattended.
                    log.exception("will try again")
                    self._queue.note_failure(worker.match, error)
                    await asyncio.sleep(backoff.next_seconds())
                worker.must_reread = True
        finally:
            worker.stop_renewing()
            del self._workers[name], self._by_slot[slot][name]
            self._names.pop(worker.match.metadata.uid, None)
            self._queue.leave(name)
            if slot and (queued := self.held_by(*slot)):
                self.wake(queued.name)

    async def _reread(self, worker: _Worker) -> bool:
        """False if it has been deleted."""
        records, name = self._world.records, worker.match.name
        stored = await (records.adopt(worker.match) if worker.is_new else records.get(name))
        if stored is None or _slot_of(stored) != _slot_of(worker.match):
            return False  # A successor of its name in another slot is taken up afresh.
        worker.is_new = stored.metadata.uid != worker.match.metadata.uid
        if worker.is_new:
            worker.stop_renewing()
            worker.seen_at = datetime.now(UTC)
            self._queue.leave(name)
        self._names.pop(worker.match.metadata.uid, None)
        worker.match, self._names[stored.metadata.uid] = stored, stored.name
        return await self._reread(worker) if worker.is_new else True

    async def _advance(self, worker: _Worker, *, trusts_watches: bool) -> Step | None:
        """Take steps until the match is done or has to wait, and return the last."""
        step = None
        while not (worker.match.is_done or isinstance(step, Pause)):
            behind = self._behind(worker.match)
            self._keep_claim(worker)
            turn = self._queue.place(worker.match, worker.seen_at, is_behind=behind is not None)
            worker.match, step = await self._reconciler.advance(
                worker.match,
                behind,
                trusts_watches=trusts_watches or step is not None,
                is_unwanted=worker.renewal is not None and worker.renewal.done(),
                turn=turn,
            )
            self._queue.note_step(worker.match, step)
        return step

    def _behind(self, match: Match) -> str | None:
        slot = _slot_of(match)
        first = self.held_by(*slot) if slot and not match.status.attempts else None
        return first.name if first and first.name != match.name else None

    def _keep_claim(self, worker: _Worker) -> None:
        """In a task of its own, since a step can take minutes."""
        match, claim = worker.match, worker.match.spec.claim
        # With no lease to keep, a delivery's own reads say all that ours would.
        if claim is None or (match.status.verdict and claim.id is None):
            worker.stop_renewing()
        elif worker.renewal is None:
            renewing = renew_while_wanted(self._world.arenas, match, self._world.clock(), worker.note_renewal)
            worker.renewal = asyncio.create_task(renewing, name=f"claim {match.name}")
            worker.renewal.add_done_callback(lambda _: worker.woken.set())

    async def _wait_for_news(self, worker: _Worker, step: Step | None) -> None:
        try:
            async with asyncio.timeout(self._patience_seconds(worker.match, step)):
                await worker.woken.wait()
            worker.must_reread |= isinstance(step, WaitInQueue)  # It may have waited for days.
        except TimeoutError:
            worker.must_reread = True

    def _patience_seconds(self, match: Match, step: Step | None) -> float | None:
        match step:
            case Wait(has_report=True):
                return SETTLING_SECONDS
            case Wait(has_no_node=True, trouble=None):
                return POD_SECONDS
            case WaitInQueue(lack_of_room=None) if not match.spec.claim:
                return None  # Thousands can wait, and the queue wakes each in its turn.
            case WaitInQueue(lack_of_room=str()) if not match.has_open_attempt:
                return QUOTA_SECONDS
            case WaitInQueue(lack_of_room=str(), obstacle=None) if self._queue.is_idle:
                return POD_SECONDS
        spread_seconds = (len(self._workers) - self._queue.length) / MAX_RECHECKS_A_SECOND
        # Matches that began together drift apart.
        return (
            spread_seconds * random.uniform(0.5, 1.5) if spread_seconds > RECHECK_SECONDS else RECHECK_SECONDS
        )


def _slot_of(match: Match) -> tuple[str, str] | None:
    return (str(match.spec.arena), match.spec.claim.slot) if match.spec.claim else None
