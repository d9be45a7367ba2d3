"""Carries out the breaker's ruling before each claim."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from arena_client.bot_zip import detect_type, pack_folder
from arena_core.errors import OutageError
from arena_core.resources.arena import Arena
from arena_core.resources.match import Match, MatchSpec, Seat, Source
from arena_core.resources.meta import ObjectMeta
from arena_operator.breaker import Hold, Probe, Trial, ruling
from arena_operator.reconciler import World
from arena_operator.supervisor import Supervisor


class Gate:
    """One for all slots."""

    def __init__(self, world: World, supervisor: Supervisor) -> None:
        self._world = world
        self._supervisor = supervisor
        self._testing: set[str] = set()

    @asynccontextmanager
    async def permission(self, arena: Arena) -> AsyncIterator[None]:
        """Raises OutageError, with the cause, if the slot must not claim."""
        examples = list(self._world.games.example_bots(arena.spec.game).values())
        found = ruling(
            arena, self._supervisor.known_matches(), self._world.clock(), has_examples=bool(examples)
        )
        if found is None:
            yield
            return
        hold = found if isinstance(found, Hold) else found.hold
        if isinstance(found, Trial | Probe) and arena.name not in self._testing:
            self._testing.add(arena.name)
            try:
                if isinstance(found, Probe):
                    yield
                    return
                await self._start(found, arena, examples)
            finally:
                self._testing.remove(arena.name)
        raise OutageError(hold.reason, hold.message)

    async def _start(self, trial: Trial, arena: Arena, examples: list[Path]) -> None:
        spec = MatchSpec(
            game=arena.spec.game,
            seats=[await self._seat(folder, trial.name) for folder in (examples[0], examples[-1])],
            map=trial.map,
            settings=arena.spec.settings,
            arena=arena.name,
        )
        match = await self._world.records.create(Match(metadata=ObjectMeta(name=trial.name), spec=spec))
        self._supervisor.take_up(match)

    async def _seat(self, folder: Path, owner: str) -> Seat:
        with tempfile.TemporaryDirectory(prefix="arena-trial-") as scratch:
            archive = Path(scratch, "bot.zip")
            await asyncio.to_thread(pack_folder, folder, archive)
            digest = await self._world.cache.upload(owner, archive)
            return Seat(name=folder.name, type=detect_type(archive, folder.name), zip=Source(digest=digest))
