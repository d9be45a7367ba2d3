"""One token, which holds one match at a time."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

import structlog

from arena_client.api import ClaimedMatch, ClaimOptions, Participant
from arena_core.abilities import Ability
from arena_core.backoff import Backoff
from arena_core.errors import ExplainedError, InputError, OutageError
from arena_core.resources.arena import Arena, SlotStatus
from arena_core.resources.match import QUEUED, Claim, Map, Match, MatchSpec, Seat, Source
from arena_core.resources.meta import ObjectMeta
from arena_core.units import seconds
from arena_operator.claims import read_claim
from arena_operator.gate import Gate
from arena_operator.meter import ClaimOutcome
from arena_operator.ports import ArenaClient, NoRoomError
from arena_operator.reconciler import World
from arena_operator.supervisor import Supervisor

log = structlog.get_logger()

MAX_WAIT_SECONDS = 20
ROOM_SECONDS = 1


class Slot:
    def __init__(
        self,
        name: str,
        arena: Arena,
        client: ArenaClient,
        *,
        world: World,
        supervisor: Supervisor,
        gate: Gate,
        on_change: Callable[[SlotStatus], None],
    ) -> None:
        self.name = name
        self._client = client
        self._status = SlotStatus(name=name, state="Idle")
        self._is_active = True
        self._arena = arena
        self._world = world
        self._supervisor = supervisor
        self._gate = gate
        self._on_change = on_change
        self._changed = asyncio.Event()
        self._is_retiring = False

    @property
    def status(self) -> SlotStatus:
        trouble = self._supervisor.trouble_of(self._status.match) if self._status.match else None
        return self._status.but(reason=trouble.reason, message=trouble.message) if trouble else self._status

    def update(self, arena: Arena, *, is_active: bool = True) -> None:
        """One that is not active claims nothing, but sees its match through."""
        if (arena.spec, arena.is_paused, is_active) != (
            self._arena.spec,
            self._arena.is_paused,
            self._is_active,
        ):
            self._changed.set()
        self._arena, self._is_active = arena, is_active

    @property
    def _is_paused(self) -> bool:
        return self._arena.is_paused or not self._is_active

    def retire(self) -> None:
        """Claim no more. A match cannot be handed back, so one that is held is still seen through."""
        self._is_retiring = True
        self._changed.set()

    async def serve(self) -> None:
        while self._held() or not self._is_retiring:
            await self.play_one()

    async def play_one(self) -> Match | None:
        """Wait for a match, and see it through. None if it was deleted, or if the slot retired first."""
        match = await self._wait_for_a_match()
        if match is None:
            return None
        self._become(SlotStatus(name=self.name, state="Busy", match=match.name))
        return await self._supervisor.see_through(match)

    async def _wait_for_a_match(self) -> Match | None:
        backoff, clock = self._backoff(), asyncio.get_running_loop().time
        wait_seconds = 0  # The first answer comes at once, so that the slot's state is soon known.
        while not ((held := self._held()) or self._is_retiring):
            self._changed.clear()
            asked_seconds, began = 0.0, clock()
            try:
                if match := await self._claim(wait_seconds):
                    return match
                self._become(SlotStatus(name=self.name, state="Paused" if self._is_paused else "Idle"))
            except NoRoomError as lack:
                self._become(SlotStatus(name=self.name, state="Idle", reason=QUEUED, message=str(lack)))
                await asyncio.sleep(ROOM_SECONDS)
                continue
            except ExplainedError as error:
                self._become(
                    SlotStatus(name=self.name, state="Blocked", reason=error.reason, message=str(error))
                )
                asked_seconds = error.retry_after_seconds if isinstance(error, OutageError) else 0
            except Exception:
                log.exception("cannot claim", arena=self._arena.name, slot=self.name)
            has_waited = self._status.state == "Idle" and 0 < wait_seconds <= clock() - began
            longest_seconds = min(int(seconds(self._arena.spec.polling.max_interval)), MAX_WAIT_SECONDS)
            wait_seconds = longest_seconds if self._status.state == "Idle" else 0
            if has_waited:  # The arena has held the claim for us, which is as good as a pause.
                continue
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), max(asked_seconds, backoff.next_seconds()))
                backoff = self._backoff()
        return held

    def _held(self) -> Match | None:
        return self._supervisor.held_by(self._arena.name, self.name)

    async def _claim(self, wait_seconds: int) -> Match | None:
        if self._is_paused:
            return None
        if waiting := self._supervisor.claim_that_waits(self._arena.name):
            raise NoRoomError(f"{waiting} waits for room, so no other match is claimed yet.")
        # A claim cannot be undone, so it comes after everything that can be known beforehand.
        await self._client.identify()
        await self._world.cache.renew([])
        async with self._gate.permission(self._arena, await self._games()) as abilities:
            claimed = await self._ask(abilities, wait_seconds)
            if claimed is None:
                return None
            match = await self._record(_match_for(self._arena, self.name, claimed))
            self._supervisor.take_up(match)
            return match

    async def _games(self) -> list[str]:
        """On an arena such as aiarena.net, every match is of the main game."""
        spec = self._arena.spec
        has_others = spec.other_games and await self._client.tells_games_apart()
        return [spec.game, *spec.other_games] if has_others else [spec.game]

    async def _ask(self, abilities: list[Ability], wait_seconds: int) -> ClaimedMatch | None:
        arena = self._arena
        options = ClaimOptions(
            abilities, not arena.spec.other_games, arena.metadata.uid, wait_seconds, self._changed
        )
        outcome: ClaimOutcome = "error"
        try:
            claimed = await self._client.claim(options)
            outcome = "match" if claimed else "empty"
            return claimed
        finally:
            self._world.meter.claimed(arena.name, outcome)

    async def _record(self, wanted: Match) -> Match:
        stored = await self._world.records.create(wanted)
        if _identity(stored) != _identity(wanted):
            await self._make_way(stored, wanted)
            stored = await self._world.records.create(wanted)
        if stored.is_done:
            raise InputError(
                "MatchStillHeld",
                f"The arena still waits for {stored.name}, which ended here. Delete it to play it again.",
            )
        return stored

    async def _make_way(self, stored: Match, wanted: Match) -> None:
        """The number is an earlier claim's too: that one has lapsed, or the arena was restored."""
        name, old, new = stored.name, stored.spec.claim, wanted.spec.claim
        assert new is not None
        if old is None:
            raise InputError("NameTaken", f"The Match {name} has a name that a claim needs. Delete it.")
        if _identity(stored) == _identity(wanted.but(spec=wanted.spec.but(claim=new.but(id=None)))):
            raise InputError("OldCrds", "The Match CRD cannot hold a claim's id. Apply `arenactl crds`.")
        # A leader that has stalled may come with the older claim of the two.
        if not stored.is_done or not (await read_claim(self._client, wanted)).is_open:
            raise OutageError("ClaimReplaced", f"{name} has two claims, and the older one is being ended.")
        await self._world.records.delete(stored)

    def _backoff(self) -> Backoff:
        polling = self._arena.spec.polling
        return Backoff(max(0.05, seconds(polling.min_interval)), max(0.05, seconds(polling.max_interval)))

    def _become(self, status: SlotStatus) -> None:
        if status == self._status:
            return
        self._status = status
        if status.state == "Blocked":
            log.warning(status.message, reason=status.reason, arena=self._arena.name, slot=self.name)
        self._on_change(status)


def _identity(match: Match) -> object:
    claim = match.spec.claim
    return claim and (claim.id or claim.started_at, [seat.zip for seat in match.spec.seats])


def _match_for(arena: Arena, slot: str, claimed: ClaimedMatch) -> Match:
    started_at = claimed.started_at.replace(microsecond=0)
    deadline = started_at + timedelta(seconds=seconds(arena.spec.match_timeout))
    game = claimed.game if claimed.game and claimed.game in arena.spec.other_games else arena.spec.game
    return Match(
        # Bots' names are not safe in a Kubernetes name; the number is.
        metadata=ObjectMeta(name=f"{arena.name}-{claimed.number}"),
        spec=MatchSpec(
            game=game,
            seats=[_seat_for(participant) for participant in claimed.participants],
            map=Map(name=claimed.map_name) if claimed.map_name else None,
            seed=claimed.seed,
            settings={**claimed.settings, **arena.settings_of(game)},
            arena=arena.name,
            claim=Claim(
                slot=slot,
                number=claimed.number,
                id=claimed.claim_id,
                started_at=started_at,
                deadline=deadline,
                live=claimed.is_live or None,
            ),
        ),
    )


def _seat_for(bot: Participant) -> Seat:
    if bot.type.is_remote:
        return Seat(name=bot.name, id=bot.display_id, type=bot.type)
    return Seat(
        name=bot.name,
        id=bot.display_id,
        type=bot.type,
        race=bot.race,
        zip=Source(arena_bot=bot.bot_id),
        data=Source(arena_bot=bot.bot_id) if bot.uses_data else None,
        save_data=bot.saves_data,
        model_tokens=bot.model_tokens,
        advised=bot.is_advised or None,
    )


def slots_of(token_name: str, count: int) -> dict[str, str]:
    """Each slot's name here, and at the arena. The first is the token itself."""
    return {token_name: ""} | {f"{token_name}#{number}": str(number) for number in range(2, count + 1)}
