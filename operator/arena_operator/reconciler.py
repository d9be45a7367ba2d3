"""Observes a match, and performs the step that the lifecycle chooses."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

import structlog

from arena_core.attempt import Assignment, Gateway, Report
from arena_core.bots import LADDER_TYPES, BotType
from arena_core.channel import Address
from arena_core.errors import ExplainedError, InputError
from arena_core.resources.game import GameSpec
from arena_core.resources.match import QUEUED, Match, MatchStatus
from arena_core.verdict import Reason, Verdict
from arena_operator import lifecycle, status
from arena_operator.admission import UNLIMITED
from arena_operator.delivery import SUPERSEDED, Deliverer, superseded
from arena_operator.events import Listener, events_between
from arena_operator.images import NoImages
from arena_operator.lifecycle import START_FAILURES, Observed, Step, Turn
from arena_operator.meter import Meter
from arena_operator.ports import (
    Arenas,
    AttemptStatus,
    Cache,
    Games,
    Images,
    JobState,
    NoRoomError,
    Records,
    Runtime,
)
from arena_operator.staging import Stager
from arena_operator.status import BlockingReason
from caching_server.messages import CHANNEL_PATH
from caching_server.tickets import Ticket
from model_gateway.passes import Pass

log = structlog.get_logger()


def utc_now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


@dataclass(frozen=True)
class Retention:
    finished: timedelta = timedelta(days=1)
    failed: timedelta = timedelta(days=7)
    failed_pods: timedelta = timedelta()


@dataclass(frozen=True)
class World:
    records: Records
    runtime: Runtime
    cache: Cache
    arenas: Arenas
    games: Games
    cache_url: str
    """Where a proxy finds the cache, unless it is in this process."""
    cache_key: str
    listener: Listener
    clock: Callable[[], datetime] = utc_now
    retention: Retention = field(default_factory=Retention)
    meter: Meter = field(default_factory=Meter)
    gateway_url: str | None = None
    """Where a proxy finds the model gateway, which has the cache's key too."""
    bot_types: Callable[[GameSpec], list[BotType]] = lambda game: list(LADDER_TYPES)
    """Those that the runtime can start from a zip in a game, as far as is known."""
    images: Images = field(default_factory=NoImages)
    max_running: int | None = UNLIMITED
    """None is as many as the runtime has room for."""
    has_channels: bool = True
    """Whether the runtime's proxies can dial one."""
    own_channel: Address | None = None
    """For the matches that no arena has."""


class Reconciler:
    def __init__(self, world: World) -> None:
        self._world = world
        self._stager = Stager(world.games, world.arenas, world.cache, world.images)
        self._deliverer = Deliverer(world.arenas, world.cache)

    async def advance(
        self,
        match: Match,
        behind: str | None = None,
        *,
        trusts_watches: bool = False,
        is_unwanted: bool = False,
        turn: Turn = Turn(),  # noqa: B008
    ) -> tuple[Match, Step]:
        """Take one step. An error that is raised has been written to the status first."""

        async def before_rest() -> None:
            # Conditional, so of two leaders only one gets past it.
            nonlocal match
            announced = match.status.but(rest_sent_at=self._world.clock())
            match = await self._world.records.save_status(match.but(status=announced))

        try:
            seen = await self._observe_cached(match) if trusts_watches else None
            seen = replace(seen or await self._observe(match, behind), is_unwanted=is_unwanted, turn=turn)
            step = lifecycle.decide(seen)
            if seen.job.termination_message and isinstance(step, lifecycle.Abandon | lifecycle.Record):
                log.error("the proxy failed", termination_message=seen.job.termination_message)
            if isinstance(step, lifecycle.Deliver):
                delivery = await self._deliverer.deliver(match, seen.now, before_rest)
                new_status = match.status.but(delivery=delivery)
            else:
                step, new_status = await self._perform_if_there_is_room(step, seen)
            new_status = await self._finished_at_once(step, match.but(status=new_status), seen.now)
        except ExplainedError as error:
            await self._save(
                match, match.status, BlockingReason(error.reason, str(error), isinstance(error, InputError))
            )
            raise
        # A match that must wait says so in the write that stages it.
        is_early = isinstance(step, lifecycle.Stage) and not (turn.is_admitted or new_status.verdict)
        blocked_by = _blocking_reason_of(lifecycle.WaitInQueue(obstacle=turn.obstacle) if is_early else step)
        return await self._save(match, new_status, blocked_by), step

    async def _observe_cached(self, match: Match) -> Observed | None:
        """Most matches get from launch to result on what the watches show, without a read of the API."""
        attempts = match.status.attempts
        if not attempts or attempts[-1].ended_at:
            return None
        if (job := await self._world.runtime.cached_status(match, attempts[-1].number)) is None:
            return None
        # A result is recorded with its node, and the watch that names that will wake us.
        report = await self._world.cache.report(match.metadata.uid, attempts[-1].number) if job.node else None
        seen = Observed(match, self._world.clock(), job, report)
        return seen if lifecycle.is_safe_on_stale_view(lifecycle.decide(seen)) else None

    async def _finished_at_once(self, step: Step, match: Match, now: datetime) -> MatchStatus:
        """Spares a write. If that is lost, the arena's word or the clean report leads here again."""
        is_recorded = isinstance(step, lifecycle.Record) and lifecycle.is_safe_on_stale_view(step)
        if isinstance(step, lifecycle.Deliver) or (is_recorded and not match.spec.claim):
            with suppress(ExplainedError):  # Finishing is then a step of its own.
                await self._release(match)
                return match.status.but(finished_at=now)
        return match.status

    async def _observe(self, match: Match, behind: str | None) -> Observed:
        job, report, has_game_changed = AttemptStatus(), None, False
        if match.status.inputs and match.status.attempts and not match.status.verdict:
            attempt = match.status.attempts[-1]
            job = await self._world.runtime.observe(match, attempt.number)
            if not attempt.ended_at:
                report = await self._world.cache.report(match.metadata.uid, attempt.number)
            is_first_start = all(earlier.reason in START_FAILURES for earlier in match.status.attempts[:-1])
            if (job.trouble or job.lack_of_room) and job.state is JobState.STARTING and is_first_start:
                with suppress(InputError):  # It has not been mended, then.
                    has_game_changed = await self._stager.game_for(match) != match.status.inputs.game
        return Observed(match, self._world.clock(), job, report, behind, has_game_changed)

    async def _perform_if_there_is_room(self, step: Step, seen: Observed) -> tuple[Step, MatchStatus]:
        try:
            return step, await self._perform(step, seen)
        except NoRoomError as error:
            instead = lifecycle.wait_in_queue(seen, str(error))
            return instead, await self._perform(instead, seen)

    async def _perform(self, step: Step, seen: Observed) -> MatchStatus:
        match, now = seen.match, seen.now
        placed = status.placed(match.status, seen.job.node)
        match step:
            case lifecycle.Stage():
                return await _unless_given_up(self._stage(seen), match, now)
            case lifecycle.Launch(attempt):
                return await _unless_given_up(self._launch(match, attempt, now), match, now)
            case lifecycle.Withdraw():
                await self._world.runtime.remove(match, len(match.status.attempts))
                return status.withdrawn(match.status)
            case lifecycle.NoteStart():
                return status.started(placed, now)
            case lifecycle.Abandon(cause):
                return status.ended(placed, cause, now)
            case lifecycle.RemoveJob(attempt):
                await self._world.runtime.remove(match, attempt)
            case lifecycle.Record(report):
                return status.recorded(match.but(status=placed), report, now)
            case lifecycle.Drop():
                return _dropped(match.but(status=placed), now)
            case lifecycle.Finish():
                await self._release(match)
                return match.status.but(finished_at=now)
        return match.status

    async def _stage(self, seen: Observed) -> MatchStatus:
        if (inputs := await self._stager.stage(seen.match)) is None:
            return _dropped(seen.match, seen.now)
        return seen.match.status.but(inputs=inputs, queued_at=seen.turn.since)

    async def _launch(self, match: Match, attempt: int, now: datetime) -> MatchStatus:
        inputs, claim = match.status.inputs, match.spec.claim
        assert inputs is not None
        if lifecycle.may_take_a_changed_game(match):
            inputs = inputs.but(game=await self._stager.game_for(match))
        if match.status.attempts and match.status.attempts[-1].reason is Reason.IMAGE_PULL_FAILED:
            inputs = await self._stager.with_images_checked(inputs)
        match = match.but(status=match.status.but(inputs=inputs))
        lifetime = lifecycle.QUEUE_PATIENCE + timedelta(seconds=lifecycle.attempt_seconds(inputs.game.limits))
        channel = self._channel_of(match)
        ticket = Ticket(
            owner=match.metadata.uid,
            attempt=attempt,
            inputs=inputs.digests,
            expires_at=now + lifetime,
            channel=channel,
        )
        signed_ticket = ticket.signed(self._world.cache_key)
        if channel and self._world.cache_url:
            channel = Address(url=self._world.cache_url.rstrip("/") + CHANNEL_PATH, key=signed_ticket)
        gateway = None
        if self._world.gateway_url and inputs.game.limits.allows_models:
            its_pass = Pass(match=match.name, attempt=attempt, expires_at=ticket.expires_at)
            gateway = Gateway(url=self._world.gateway_url, signed_pass=its_pass.signed(self._world.cache_key))
        assignment = Assignment(
            match=match.name,
            owner=match.metadata.uid,
            attempt=attempt,
            seats=match.spec.seats,
            map_name=match.spec.map.name if match.spec.map else None,
            inputs=inputs,
            channel=channel,
            keeps_ladder_rules=claim is not None and claim.id is None,
            cache_url=self._world.cache_url,
            ticket=signed_ticket,
            gateway=gateway,
        )
        if attempt > 1:  # A Job that someone else deleted leaves its Secret behind.
            await self._world.runtime.remove(match, attempt - 1)
        await self._world.runtime.launch(match, assignment)
        return status.launched(match.status, attempt, now)

    def _channel_of(self, match: Match) -> Address | None:
        if (claim := match.spec.claim) is None:
            return self._world.own_channel
        if claim.live and claim.id and self._world.has_channels:
            with suppress(InputError):  # Its token is gone. It plays on, in case that is put back.
                return self._world.arenas.client(str(match.spec.arena), claim.slot).channel(
                    claim.number, claim.id
                )
        return None

    async def _release(self, match: Match) -> None:
        if match.status.attempts:
            await self._world.runtime.remove(match, match.status.attempts[-1].number)
        if not keeps_its_files(match):
            await self._world.cache.release(match.metadata.uid)

    async def _save(self, match: Match, new_status: MatchStatus, blocked_by: BlockingReason | None) -> Match:
        new_status = status.summarized(match, new_status, blocked_by, self._world.clock())
        if new_status == match.status:
            return match
        saved = await self._world.records.save_status(match.but(status=new_status))
        events = list(events_between(match, saved))
        for event in events:
            tell = log.warning if event.is_warning else log.info
            tell(event.message, reason=event.reason, attempt=len(new_status.attempts))
        self._world.meter.saved(match, saved)
        self._world.listener(saved, events)
        return saved


async def _unless_given_up(step: Awaitable[MatchStatus], match: Match, now: datetime) -> MatchStatus:
    try:
        return await step
    except ExplainedError as error:
        if (verdict := lifecycle.verdict_for_giving_up(match, error, now)) is None:
            raise
        return status.recorded(match, Report(verdict=verdict), now)


def _dropped(match: Match, now: datetime) -> MatchStatus:
    return status.recorded(match, Report(verdict=Verdict.cancelled(SUPERSEDED)), now).but(
        delivery=superseded(now)
    )


def _blocking_reason_of(step: Step) -> BlockingReason | None:
    if isinstance(step, lifecycle.WaitForSlot):
        return BlockingReason("WaitingForSlot", f"Its slot is still playing {step.behind}.")
    if isinstance(step, lifecycle.WaitInQueue) and step.obstacle:
        return BlockingReason(Reason.UNSCHEDULABLE, step.obstacle)
    if isinstance(step, lifecycle.WaitInQueue) and step.lack_of_room:
        return BlockingReason(QUEUED, f"It is next, and waits for room ({step.lack_of_room}).")
    if isinstance(step, lifecycle.WaitInQueue | lifecycle.Withdraw):
        return BlockingReason(QUEUED, "It waits for its turn. `arenactl status` shows its place.")
    if isinstance(step, lifecycle.Wait) and step.is_suspended:
        return BlockingReason(
            QUEUED, "Its Job is suspended until Kueue admits it. Look at `kubectl get workloads`."
        )
    if isinstance(step, lifecycle.Wait) and step.trouble:
        return BlockingReason(step.trouble.reason, step.trouble.message)
    return None


def keeps_its_files(match: Match) -> bool:
    """They stay pinned for as long as the Match is the only way to them."""
    return match.status.delivery is None or match.status.delivery.state == "Undeliverable"
