"""Works out before each claim what a slot can play, and carries out the breaker's rulings."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from itertools import cycle, islice
from pathlib import Path

from arena_client.bot_zip import detect_type, pack_folder
from arena_core.abilities import Ability
from arena_core.bots import REMOTE_TYPES, BotType
from arena_core.errors import ExplainedError, OutageError
from arena_core.resources.arena import Arena
from arena_core.resources.match import Match, MatchSpec, Seat, Source
from arena_core.resources.meta import ObjectMeta
from arena_operator.breaker import Canary, Hold, Probe, ruling, withheld_types
from arena_operator.reconciler import World
from arena_operator.scratch import scratch_folder
from arena_operator.supervisor import Supervisor


class Gate:
    """One for all slots."""

    def __init__(self, world: World, supervisor: Supervisor) -> None:
        self._world = world
        self._supervisor = supervisor
        self._testing: set[tuple[str, str]] = set()

    @asynccontextmanager
    async def permission(self, arena: Arena, games: list[str]) -> AsyncIterator[list[Ability]]:
        """A game that cannot be played is left out. If none can, this raises the first one's cause."""
        abilities, troubles = [], []
        with ExitStack() as probes:
            for game in dict.fromkeys(games):
                try:
                    abilities.append(await self._ability(arena, game, probes))
                except ExplainedError as trouble:
                    troubles.append(trouble)
            if not abilities:
                raise troubles[0]
            yield abilities

    async def _ability(self, arena: Arena, game: str, probes: ExitStack) -> Ability:
        world = self._world
        spec = await world.games.resolve(game)
        spec.settings_with(arena.settings_of(game))
        matches = [match for match in self._supervisor.known_matches() if match.spec.game == game]
        await self._obey_the_breaker(arena, game, matches, probes)
        withheld = withheld_types(arena, matches, world.clock())
        startable = [*world.bot_types(spec), *([BotType.IMAGE] if world.images.are_allowed else [])]
        startable += REMOTE_TYPES if world.has_channels and spec.link == "lines" else ()
        bot_types = [kind for kind in startable if kind not in withheld]
        return Ability(
            game=game,
            bot_types=bot_types,
            seats=list(spec.seats.allowed),
            models=world.gateway_url is not None,
        )

    async def _obey_the_breaker(
        self, arena: Arena, game: str, matches: list[Match], probes: ExitStack
    ) -> None:
        examples = list(self._world.games.example_bots(game).values())
        found = ruling(arena, matches, self._world.clock(), has_examples=bool(examples))
        if found is None:
            return
        if isinstance(found, Canary | Probe) and (tested := (arena.name, game)) not in self._testing:
            self._testing.add(tested)
            if isinstance(found, Probe):
                probes.callback(self._testing.remove, tested)
                return
            try:
                await self._start(found, arena, game, examples)
            finally:
                self._testing.remove(tested)
        if hold := found if isinstance(found, Hold) else found.hold:
            raise OutageError(hold.reason, hold.message)

    async def _start(self, canary: Canary, arena: Arena, game: str, examples: list[Path]) -> None:
        seat_count = (await self._world.games.resolve(game)).seats.usual
        ends = [await self._seat(folder, canary.name) for folder in (examples[0], examples[-1])]
        spec = MatchSpec(
            game=game,
            seats=list(islice(cycle(ends), seat_count)),
            map=canary.map,
            settings=arena.settings_of(game),
            arena=arena.name,
        )
        match = await self._world.records.create(Match(metadata=ObjectMeta(name=canary.name), spec=spec))
        self._supervisor.take_up(match)

    async def _seat(self, folder: Path, owner: str) -> Seat:
        with scratch_folder() as scratch:
            archive = scratch / "bot.zip"
            await asyncio.to_thread(pack_folder, folder, archive)
            digest = await self._world.cache.upload(owner, archive)
            return Seat(name=folder.name, type=detect_type(archive, folder.name), zip=Source(digest=digest))
