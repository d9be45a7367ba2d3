"""Puts the operator together on a cluster."""

import asyncio
import os
import socket
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial

import structlog

from arena_core.bots import BotType
from arena_core.errors import ExplainedError
from arena_core.images import Registries
from arena_core.resources.arena import Arena, AvoidedNode
from arena_core.resources.match import CANCELLED_ANNOTATION
from arena_operator.bot_types import ZIPPED_TYPES, installed_types, types_in_images
from arena_operator.cluster.api import Cluster, connected
from arena_operator.cluster.arenas import ClusterArenas
from arena_operator.cluster.events import EventPoster
from arena_operator.cluster.games import ClusterGames
from arena_operator.cluster.health import Health
from arena_operator.cluster.images import ClusterImages
from arena_operator.cluster.indexed import Indexed
from arena_operator.cluster.installation import cache_key, installation
from arena_operator.cluster.job import Installation
from arena_operator.cluster.labels import MATCH_LABEL
from arena_operator.cluster.lease import Lease
from arena_operator.cluster.metrics import Metrics
from arena_operator.cluster.records import ClusterRecords
from arena_operator.cluster.runtime import KubernetesRuntime
from arena_operator.cluster.stalling import stall
from arena_operator.cluster.tickets import ticket_route
from arena_operator.cluster.tournaments import Tournaments
from arena_operator.cluster.watches import watch
from arena_operator.gate import Gate
from arena_operator.nodes import avoided_nodes
from arena_operator.ports import ArenaClient, ConflictError, Json
from arena_operator.reconciler import Retention, World
from arena_operator.scratch import sweep_scratch_folders
from arena_operator.slot import Slot
from arena_operator.supervisor import Supervisor
from caching_server.client import CacheClient
from caching_server.metrics import metrics_route

log = structlog.get_logger()

# Secrets are not watched, so this is how long a new token can take to be seen.
CONFIGURATION_SECONDS = 10
RESYNC_SECONDS = 60


class _Operator:
    def __init__(
        self,
        cluster: Cluster,
        installed: Installation,
        cache_url: str,
        key: str,
        retention: Retention,
        max_running: int | None,
        gateway_url: str | None,
        default_types: list[BotType],
        registries: Registries,
    ) -> None:
        self.metrics = Metrics()
        self._events = EventPoster(cluster)
        self.indexed_arenas, self.indexed_games = Indexed(cluster, "arenas"), Indexed(cluster, "games")
        self._games = ClusterGames(cluster, self.indexed_games, installed, self._events)
        self._arenas = ClusterArenas(cluster, self.indexed_arenas, self._events, self.configuration_changed)
        self._cache = CacheClient(cache_url, key)
        self._avoided: list[AvoidedNode] = []
        self._runtime = KubernetesRuntime(
            cluster, installed, lambda: [node.name for node in self._avoided], retention.failed_pods
        )
        self._records = ClusterRecords(cluster, key, partial(stall, cluster, self._events, "Match"))
        self._world = World(
            records=self._records,
            runtime=self._runtime,
            cache=self._cache,
            arenas=self._arenas,
            games=self._games,
            cache_url=cache_url,
            cache_key=key,
            listener=self._events.post,
            retention=retention,
            meter=self.metrics,
            gateway_url=gateway_url,
            bot_types=lambda game: types_in_images(game, default_types),
            images=ClusterImages(cluster, installed, registries),
            max_running=max_running,
        )
        self.tournaments = Tournaments(cluster, self._world, self._events)
        self._supervisor = Supervisor(self._world)
        self._configuration_changed = asyncio.Event()
        self._has_tokens = False
        self._gate = Gate(self._world, self._supervisor)

    async def _resume(self) -> None:
        """Tokens first, which stored matches need. Claims last, since a slot may already hold a match."""
        await self._arenas.sync(self._new_slot, self._avoided_nodes())
        self._has_tokens = True
        await self._supervisor.resync()
        self._avoided_nodes()
        self._arenas.start_claiming()

    async def serve(self, health: Health) -> None:
        self.metrics.lead(lambda: self._arenas.statuses, self._supervisor.known_matches)
        await self._resume()
        async with asyncio.TaskGroup() as loops:
            loops.create_task(self._events.serve())
            loops.create_task(_repeat(self._resync, RESYNC_SECONDS, asyncio.Event(), health))
            loops.create_task(
                _repeat(self._configure, CONFIGURATION_SECONDS, self._configuration_changed, health)
            )

    async def aclose(self) -> None:
        await self.tournaments.aclose()
        await self._supervisor.aclose()
        await self._arenas.aclose()
        await self._cache.aclose()

    async def match_changed(self, body: Json) -> None:
        self.tournaments.match_changed(body)
        if self._supervisor.has(name := body["metadata"]["name"]):
            if CANCELLED_ANNOTATION in body["metadata"].get("annotations", {}):
                self._supervisor.wake(name, to_reread=True)
        elif self._has_tokens and (match := await self._records.usable(body)):
            self._supervisor.take_up(match)

    async def match_deleted(self, body: Json) -> None:
        self.tournaments.match_changed(body, is_deleted=True)
        self._supervisor.wake(body["metadata"]["name"], to_reread=True)
        with suppress(ExplainedError):  # Its pins then expire by themselves.
            await self._cache.release(body["metadata"]["uid"])

    def pod_changed(self, body: Json) -> None:
        if self._runtime.note_pod(body):
            self._wake_the_match_of(body)

    def pod_ended(self, body: Json) -> None:
        self._runtime.note_pod_ended(body)
        self._wake_the_match_of(body)

    def _wake_the_match_of(self, body: Json) -> None:
        self._supervisor.wake(body["metadata"]["labels"].get(MATCH_LABEL, ""))

    def configuration_changed(self) -> None:
        self._configuration_changed.set()

    async def _resync(self) -> None:
        self.indexed_games.doubt()  # It may find Matches that the watches missed, and their Games with them.
        await self._supervisor.resync()
        await self.tournaments.resync()

    async def _configure(self) -> None:
        try:
            await self._arenas.sync(self._new_slot, self._avoided_nodes())
        finally:
            self._arenas.start_claiming()
        await self._games.report_on_all()

    def _avoided_nodes(self) -> list[AvoidedNode]:
        self._avoided = avoided_nodes(self._supervisor.known_matches(), self._world.clock())
        return self._avoided

    def _new_slot(self, name: str, arena: Arena, client: ArenaClient) -> Slot:
        return Slot(
            name,
            arena,
            client,
            world=self._world,
            supervisor=self._supervisor,
            gate=self._gate,
            on_change=lambda _: self.configuration_changed(),
        )


async def _repeat(
    work: Callable[[], Awaitable[None]], every_seconds: float, sooner: asyncio.Event, health: Health
) -> None:
    while True:
        health.note_pass(work.__name__)
        with suppress(TimeoutError):
            async with asyncio.timeout(every_seconds):
                await sooner.wait()
        await asyncio.sleep(0.5)  # Changes come in bursts.
        sooner.clear()
        try:
            await work()
        except ConflictError:
            sooner.set()
        except ExplainedError as error:
            log.warning("will try again", reason=error.reason, cause=str(error))
        except Exception:
            log.exception("will try again")  # A restart would meet the same objects.


async def run_operator(
    *,
    namespace: str | None,
    cache_url: str,
    gateway_url: str | None,
    image: str | None,
    pod_name: str | None,
    retention: Retention,
    max_running: int | None,
    registries: Registries,
    health_address: tuple[str, int],
) -> None:
    sweep_scratch_folders()  # A pod's temporary folder outlives a container that is killed.
    health = Health()
    async with AsyncExitStack() as stack:
        cluster = await stack.enter_async_context(connected(namespace))
        installed = await installation(cluster, image=image, pod_name=pod_name)
        # Bots run in our own image, unless another has been named.
        default_types = ZIPPED_TYPES if image else installed_types()
        key = await cache_key(cluster)
        operator = _Operator(
            cluster, installed, cache_url, key, retention, max_running, gateway_url, default_types, registries
        )
        await stack.enter_async_context(
            health.served(
                *health_address, metrics_route(operator.metrics.registry), ticket_route(cluster, key)
            )
        )
        holder = pod_name or f"{socket.gethostname()}-{os.getpid()}"
        lease = Lease(cluster, holder, lambda: health.note_pass("lease"))
        await lease.acquire()
        stack.push_async_callback(lease.release)
        stack.push_async_callback(operator.aclose)
        tournaments = operator.tournaments if await operator.tournaments.are_served() else None
        log.info("serving", namespace=cluster.namespace, image=installed.image)
        await watch(cluster, operator, lambda: [lease.keep(), operator.serve(health)], tournaments)
