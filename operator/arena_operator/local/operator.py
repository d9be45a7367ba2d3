"""Puts the operator, its cache and a runtime together on one machine."""

import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from arena_core.bots import BotType
from arena_core.channel import Address
from arena_core.errors import InputError
from arena_core.resources.arena import Arena, SlotStatus
from arena_core.resources.game import GameSpec
from arena_games.catalog import GameFolder
from arena_operator.bot_types import ZIPPED_TYPES
from arena_operator.events import Listener
from arena_operator.gate import Gate
from arena_operator.images import NoImages
from arena_operator.local.records import FileRecords
from arena_operator.local.tasks import TaskRuntime
from arena_operator.ports import ArenaClient, Images
from arena_operator.reconciler import World
from arena_operator.slot import Slot
from arena_operator.supervisor import Supervisor
from caching_server.direct import DirectCache
from model_gateway.providers import Provider

if TYPE_CHECKING:
    from caching_server.origins import Origins

RuntimeMaker = Callable[[Path, DirectCache, Callable[[str], None]], TaskRuntime]
"""From a folder to work in, the cache, and whom to tell the name of a match whose attempt has ended."""


@dataclass(frozen=True)
class _OneGame:
    game: GameFolder

    async def resolve(self, name: str, seat_count: int | None = None) -> GameSpec:
        if name != self.game.name:
            raise InputError("UnknownGame", f"This match plays {name}. Start again with --game {name}.")
        return self.game.spec

    def example_bots(self, name: str) -> dict[str, Path]:
        return self.game.example_bots


class _Clients(dict[str | None, ArenaClient]):
    def client(self, arena: str, slot: str | None) -> ArenaClient:
        if slot not in self:
            raise InputError(
                "NoToken", f"This match belongs to {slot}. Start again with that client's token."
            )
        return self[slot]


class LocalOperator:
    def __init__(self, world: World, cache: DirectCache, clients: _Clients) -> None:
        self.records = world.records
        self.cache = cache
        self.supervisor = Supervisor(world)
        self._gate = Gate(world, self.supervisor)
        self._world = world
        self._clients = clients

    def add_slot(
        self, name: str, arena: Arena, client: ArenaClient, on_change: Callable[[SlotStatus], None]
    ) -> Slot:
        self._clients[name] = client
        return Slot(
            name,
            arena,
            client,
            world=self._world,
            supervisor=self.supervisor,
            gate=self._gate,
            on_change=on_change,
        )


@asynccontextmanager
async def local_operator(
    folder: Path,
    game: GameFolder,
    make_runtime: RuntimeMaker,
    *,
    cache_bytes: int,
    listener: Listener,
    origins: "Origins | None" = None,
    providers: Sequence[Provider] = (),
    bot_types: Sequence[BotType] = ZIPPED_TYPES,
    images: Images | None = None,
    is_durable: bool = True,
    own_channel: Address | None = None,
) -> AsyncIterator[LocalOperator]:
    """All state is in `folder`. After the slots are added, `supervisor.resync()` resumes what is there."""
    folder = folder.resolve()
    key = secrets.token_urlsafe()
    async with AsyncExitStack() as stack:
        stack.callback(_lock(folder).release)
        cache = DirectCache(folder / "cache", cache_bytes, origins, is_durable=is_durable)
        stack.push_async_callback(cache.aclose)
        gateway_url = None
        if providers:
            from model_gateway.server import running_gateway  # Slow to load, and few matches need it.

            gateway_url = await stack.enter_async_context(running_gateway(providers, key=key))
        runtime = make_runtime(folder / "work", cache, lambda name: operator.supervisor.wake(name))
        stack.push_async_callback(runtime.aclose)
        clients = _Clients()
        records = FileRecords(folder / "matches", is_durable=is_durable)
        world = World(
            records,
            runtime,
            cache,
            clients,
            _OneGame(game),
            cache_url="",
            cache_key=key,
            listener=listener,
            gateway_url=gateway_url,
            bot_types=lambda _: list(bot_types),
            images=images or NoImages(),
            has_channels=runtime.has_channels,
            own_channel=own_channel,
        )
        operator: LocalOperator = LocalOperator(world, cache, clients)
        stack.push_async_callback(operator.supervisor.aclose)
        yield operator


def _lock(folder: Path) -> FileLock:
    lock = FileLock(folder / "lock", blocking=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise InputError(
            "StateInUse", f"Another arenactl is using {folder}. Stop it, or use another token."
        ) from error
    except OSError as error:
        raise InputError(
            "BadStateFolder",
            f"Cannot write to {folder} ({error.strerror}). Set ARENA_STATE_DIR to another folder.",
        ) from error
    return lock
