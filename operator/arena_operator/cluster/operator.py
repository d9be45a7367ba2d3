"""Puts the operator together on a cluster."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress

import structlog
from aiohttp import web

from arena_core.errors import ExplainedError
from arena_core.resources.arena import Arena
from arena_core.resources.match import Match
from arena_operator.cluster.api import Cluster, Json, connected
from arena_operator.cluster.arenas import ClusterArenas
from arena_operator.cluster.events import EventPoster
from arena_operator.cluster.games import ClusterGames
from arena_operator.cluster.installation import cache_key, installation
from arena_operator.cluster.job import Installation
from arena_operator.cluster.records import ClusterRecords
from arena_operator.cluster.runtime import KubernetesRuntime
from arena_operator.cluster.watches import watch
from arena_operator.ports import ArenaClient, ConflictError
from arena_operator.reconciler import World
from arena_operator.slot import Slot
from arena_operator.supervisor import Supervisor
from caching_server.client import CacheClient
from caching_server.server import listen

log = structlog.get_logger()

# Secrets are not watched, so this is how long a new token can take to be seen.
CONFIGURATION_SECONDS = 10
RESYNC_SECONDS = 60
STALLED_SECONDS = 300


class _Operator:
    def __init__(self, cluster: Cluster, installed: Installation, cache_url: str, key: str) -> None:
        self._events = EventPoster(cluster)
        self._games = ClusterGames(cluster, installed, self._events)
        self._arenas = ClusterArenas(cluster, self._events)
        self._cache = CacheClient(cache_url, key)
        self._world = World(
            records=ClusterRecords(cluster),
            runtime=KubernetesRuntime(cluster, installed),
            cache=self._cache,
            arenas=self._arenas,
            games=self._games,
            cache_url=cache_url,
            cache_key=key,
            listener=self._events.post,
        )
        self._supervisor = Supervisor(self._world)
        self._configuration_changed = asyncio.Event()
        self._last_pass = time.monotonic()

    async def resume(self) -> None:
        """Tokens first, which stored matches need. Claims last, since a slot may already hold a match."""
        with suppress(ConflictError):
            await self._arenas.sync(self._new_slot)
        await self._supervisor.resync()
        self._arenas.start_claiming()

    async def serve(self) -> None:
        async with asyncio.TaskGroup() as loops:
            loops.create_task(self._events.serve())
            loops.create_task(_repeat(self._supervisor.resync, RESYNC_SECONDS, asyncio.Event()))
            loops.create_task(_repeat(self._configure, CONFIGURATION_SECONDS, self._configuration_changed))

    async def aclose(self) -> None:
        await self._supervisor.aclose()
        await self._arenas.aclose()
        await self._cache.aclose()

    async def health(self, request: web.Request) -> web.Response:
        is_stalled = time.monotonic() - self._last_pass > STALLED_SECONDS
        return web.Response(status=503, text="stalled") if is_stalled else web.Response(text="ok")

    def match_changed(self, body: Json) -> None:
        self._supervisor.take_up(Match.model_validate(body))

    async def match_deleted(self, body: Json) -> None:
        self._supervisor.wake(body["metadata"]["name"])
        with suppress(ExplainedError):  # Its pins then expire by themselves.
            await self._cache.release(body["metadata"]["uid"])

    def job_changed(self, match_name: str) -> None:
        self._supervisor.wake(match_name)

    def configuration_changed(self) -> None:
        self._configuration_changed.set()

    async def _configure(self) -> None:
        self._last_pass = time.monotonic()
        try:
            await self._arenas.sync(self._new_slot)
        finally:
            self._arenas.start_claiming()
        await self._games.report_on_all()

    def _new_slot(self, name: str, arena: Arena, client: ArenaClient) -> Slot:
        return Slot(
            name,
            arena,
            client,
            world=self._world,
            supervisor=self._supervisor,
            on_change=lambda _: self.configuration_changed(),
        )


async def _repeat(work: Callable[[], Awaitable[None]], every_seconds: float, sooner: asyncio.Event) -> None:
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(sooner.wait(), every_seconds)
        await asyncio.sleep(0.5)  # Changes come in bursts.
        sooner.clear()
        try:
            await work()
        except ConflictError:
            sooner.set()
        except ExplainedError as error:
            log.warning("will try again", reason=error.reason, cause=str(error))


async def run_operator(
    *,
    namespace: str | None,
    cache_url: str,
    image: str | None,
    pod_name: str | None,
    health_address: tuple[str, int],
) -> None:
    async with AsyncExitStack() as stack:
        cluster = await stack.enter_async_context(connected(namespace))
        installed = await installation(cluster, image=image, pod_name=pod_name)
        operator = _Operator(cluster, installed, cache_url, await cache_key(cluster))
        stack.push_async_callback(operator.aclose)
        await operator.resume()

        app = web.Application()
        app.router.add_get("/healthz", operator.health)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await listen(runner, *health_address)

        log.info("serving", namespace=cluster.namespace, image=installed.image)
        await watch(cluster.namespace, operator, operator.serve)
