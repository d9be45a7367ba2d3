"""A venue on this machine, under `process` or `docker`."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from arena_core.channel import Address
from arena_core.resources.match import Match, MatchSpec
from arena_core.resources.meta import ObjectMeta
from arena_core.units import byte_count
from arena_games.catalog import GameFolder
from arena_operator.events import Listener
from arena_operator.local.operator import local_operator
from arena_operator.scratch import scratch_folder
from arenactl.authors.venues.venue import Venue
from arenactl.authors.where import Where
from arenactl.progress import say
from arenactl.runtimes import local_runtime
from arenactl.settings import read_settings


@asynccontextmanager
async def local_venue(
    game: GameFolder,
    where: Where,
    listener: Listener,
    on_step: Callable[[str, int], None],
    channel: Address | None,
) -> AsyncIterator[Venue]:
    async with AsyncExitStack() as stack:
        runtime = await stack.enter_async_context(local_runtime(game, where, say=say, on_step=on_step))
        folder = stack.enter_context(scratch_folder())
        cache_bytes = byte_count(read_settings().cache_size)
        operator = await stack.enter_async_context(
            local_operator(
                folder,
                game,
                runtime.make,
                cache_bytes=cache_bytes,
                listener=listener,
                providers=runtime.providers,
                images=runtime.images,
                own_channel=channel,
                is_durable=False,  # Nothing resumes from it, and a wait for the disk stops every game.
            )
        )

        async def play(name: str, spec: MatchSpec) -> Match:
            created = await operator.records.create(Match(metadata=ObjectMeta(name=name), spec=spec))
            match = await operator.supervisor.see_through(created)
            assert match is not None
            return match

        yield Venue("author", operator.cache, operator.records.delete, play)
