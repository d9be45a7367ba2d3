"""Observes a match, and performs the step that the lifecycle chooses."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import assert_never

import structlog

from arena_core.attempt import Assignment, Report
from arena_core.errors import ExplainedError, InputError
from arena_core.resources.match import Match, MatchStatus
from arena_core.verdict import Fault, Reason, Result, Verdict
from arena_operator import lifecycle, status
from arena_operator.delivery import Courier, superseded
from arena_operator.events import Listener, events_between
from arena_operator.lifecycle import Observed, Step
from arena_operator.ports import Arenas, Cache, Games, Job, Records, Runtime
from arena_operator.staging import Stager
from arena_operator.status import Hindrance
from caching_server.tickets import Ticket

log = structlog.get_logger()

_CANCELLED = Verdict(
    result=Result.MATCH_CANCELLED,
    fault=Fault.NONE,
    reason=Reason.CANCELLED,
    message="The arena ended the match before it was played.",
)


def utc_now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


@dataclass(frozen=True)
class World:
    records: Records
    runtime: Runtime
    cache: Cache
    arenas: Arenas
    games: Games
    cache_url: str
    """Where a proxy finds the cache."""
    cache_key: str
    listener: Listener
    clock: Callable[[], datetime] = utc_now


class Reconciler:
    def __init__(self, world: World) -> None:
        self._world = world
        self._stager = Stager(world.games, world.arenas, world.cache)
        self._courier = Courier(world.arenas, world.cache)

    async def advance(self, match: Match) -> tuple[Match, Step]:
        """Take one step. An error that is raised has been written to the status first."""
        try:
            seen = await self._observe(match)
            step = lifecycle.decide(seen)
            new_status = await self._perform(step, match, seen.now)
        except ExplainedError as error:
            await self._save(
                match, match.status, Hindrance(error.reason, str(error), isinstance(error, InputError))
            )
            raise
        trouble = step.trouble if isinstance(step, lifecycle.Wait) else None
        hindrance = Hindrance(trouble.reason, trouble.message) if trouble else None
        return await self._save(match, new_status, hindrance), step

    async def _observe(self, match: Match) -> Observed:
        job, report = Job(), None
        if match.status.attempts and not match.status.verdict:
            attempt = match.status.attempts[-1]
            job = await self._world.runtime.observe(match, attempt.number)
            if not attempt.ended_at:
                report = await self._world.cache.report(match.metadata.uid, attempt.number)
        return Observed(match, self._world.clock(), job, report)

    async def _perform(self, step: Step, match: Match, now: datetime) -> MatchStatus:
        match step:
            case lifecycle.Stage():
                return await self._stage(match, now)
            case lifecycle.Launch(attempt):
                return await self._launch(match, attempt, now)
            case lifecycle.NoteStart():
                return status.started(match.status, now)
            case lifecycle.Wait():
                return match.status
            case lifecycle.Abandon(cause):
                return status.ended(match.status, cause, now)
            case lifecycle.RemoveJob(attempt):
                await self._world.runtime.remove(match, attempt)
                return match.status
            case lifecycle.Record(report):
                return status.recorded(match, report, now)
            case lifecycle.Deliver():
                return match.status.but(delivery=await self._courier.deliver(match, now))
            case lifecycle.Finish():
                await self._let_go(match)
                return match.status.but(finished_at=now)
            case _:
                assert_never(step)

    async def _stage(self, match: Match, now: datetime) -> MatchStatus:
        try:
            inputs = await self._stager.stage(match)
        except ExplainedError as error:
            if not lifecycle.gives_up_staging(match, error, now):
                raise
            failure = Verdict.platform_failed(Reason.DOWNLOAD_FAILED, str(error))
            return status.recorded(match, Report(verdict=failure), now)
        if inputs is None:
            return status.recorded(match, Report(verdict=_CANCELLED), now).but(delivery=superseded(now))
        return match.status.but(inputs=inputs)

    async def _launch(self, match: Match, attempt: int, now: datetime) -> MatchStatus:
        inputs = match.status.inputs
        assert inputs is not None
        # Generous, since a Job may wait a long time for its turn.
        lifetime = timedelta(days=1, seconds=lifecycle.attempt_seconds(inputs.game.limits))
        ticket = Ticket(
            owner=match.metadata.uid, attempt=attempt, inputs=inputs.digests, expires_at=now + lifetime
        )
        assignment = Assignment(
            match=match.name,
            owner=match.metadata.uid,
            attempt=attempt,
            seats=match.spec.seats,
            map_name=match.spec.map.name if match.spec.map else None,
            inputs=inputs,
            cache_url=self._world.cache_url,
            ticket=ticket.signed(self._world.cache_key),
        )
        await self._world.runtime.launch(match, assignment)
        return status.launched(match.status, attempt, now)

    async def _let_go(self, match: Match) -> None:
        if match.status.attempts:
            await self._world.runtime.remove(match, match.status.attempts[-1].number)
        if not keeps_its_files(match):
            await self._world.cache.release(match.metadata.uid)

    async def _save(self, match: Match, new_status: MatchStatus, hindrance: Hindrance | None) -> Match:
        new_status = status.summarized(match, new_status, hindrance, self._world.clock())
        if new_status == match.status:
            return match
        saved = await self._world.records.save_status(match.but(status=new_status))
        events = list(events_between(match, saved))
        for event in events:
            tell = log.warning if event.is_warning else log.info
            tell(event.message, reason=event.reason, attempt=len(new_status.attempts))
        self._world.listener(saved, events)
        return saved


def keeps_its_files(match: Match) -> bool:
    """They stay pinned for as long as the Match is the only way to them."""
    return match.status.delivery is None or match.status.delivery.state == "Undeliverable"
