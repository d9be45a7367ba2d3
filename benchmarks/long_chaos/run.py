"""The parts of a long chaos run, and the run itself."""

import asyncio
import itertools
import random
import re
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import psutil
import psycopg

from arena_operator.cluster.api import Cluster, connected_as_user
from arena_operator.cluster.job import MATCH_LABELS
from arenactl.cluster.crds import ensure_crds
from benchmarks.long_chaos.proxy import Proxy
from benchmarks.long_chaos.services import Service, control_plane_cpu_seconds, cpu_seconds_of
from benchmarks.made_up_nodes import be_the_kubelet, made_up_nodes

from tests.support.cache import KEY
from tests.support.cluster import resource

POLL_SECONDS = 0.5
PROGRESS_SECONDS = 15
STALL_SECONDS = 300
"""Longer than a lease, and than the longest pause between two tries."""
SETTLING_SECONDS = 150
"""Two of the operator's resyncs."""


@dataclass(frozen=True)
class Plan:
    matches: int
    kills: int
    slots: int
    seed: int

    def victims(self, names: list[str]) -> list[tuple[int, str]]:
        """After how many results each is killed. All are killed once before any is killed again."""
        chance, stretch = random.Random(self.seed), self.matches / (self.kills + 1)
        order = itertools.chain.from_iterable(chance.sample(names, len(names)) for _ in itertools.count())
        return [
            (int((turn + 0.5 + chance.random() / 2) * stretch) + 1, next(order)) for turn in range(self.kills)
        ]


@dataclass(frozen=True)
class Outcome:
    results: int
    seconds: float
    cpu_seconds: dict[str, float]
    lost_pods: int
    leftovers: list[str]


def new_namespace() -> str:
    return f"arena-chaos-{secrets.token_hex(3)}"


@asynccontextmanager
async def namespace_with_nodes(name: str) -> AsyncIterator[Cluster]:
    async with connected_as_user(None) as everywhere, made_up_nodes(everywhere) as placement:
        await ensure_crds(everywhere)
        await everywhere.create("namespaces", {"metadata": {"name": name}})
        try:
            cluster = everywhere.within(name)
            await cluster.create(
                "secrets", {"metadata": {"name": "arena-keys"}, "stringData": {"cache": KEY}}
            )
            await cluster.create("games", resource("Game", "chess", podTemplate={"spec": placement}))
            yield cluster
        finally:
            await everywhere.delete("namespaces", name)


@dataclass
class Run:
    plan: Plan
    cluster: Cluster
    services: dict[str, Service]
    database_url: str
    cache_url: str
    operator_scratch: Path

    async def play(self, arena_url: str, token: str) -> Outcome:
        async with aiohttp.ClientSession() as http, asyncio.TaskGroup() as tasks:
            proxy = Proxy(http, self.plan.seed)
            kubelet = tasks.create_task(be_the_kubelet(self.cluster, finish=proxy.play))
            await self._serve(arena_url, token)
            began, before = time.monotonic(), self._cpu_seconds()
            results = await self._kill_until_all_are_played()
            seconds = time.monotonic() - began
            spent = {part: total - before[part] for part, total in self._cpu_seconds().items()}
            leftovers = await self._leftovers_once_settled()
            kubelet.cancel()
        return Outcome(results, seconds, spent, proxy.lost_pods, leftovers)

    async def _serve(self, url: str, token: str) -> None:
        await self.cluster.create("secrets", {"metadata": {"name": "tokens"}, "stringData": {"a": token}})
        spec = {"slotsPerToken": self.plan.slots, "polling": {"minInterval": "500ms", "maxInterval": "5s"}}
        await self.cluster.create(
            "arenas", resource("Arena", "chaos", url=url, secretName="tokens", game="chess", **spec)
        )

    async def _kill_until_all_are_played(self) -> int:
        victims, results = self.plan.victims(list(self.services)), 0
        began = shown_at = moved_at = time.monotonic()
        with closing(_Results(self.database_url)) as counter:
            while results < self.plan.matches and (now := time.monotonic()) < moved_at + STALL_SECONDS:
                are_all_up = self._are_all_up()
                if (count := await asyncio.to_thread(counter.count)) > results:
                    results, moved_at = count, now
                if victims and victims[0][0] <= results and are_all_up:
                    self.services[name := victims.pop(0)[1]].kill()
                    print(f"{now - began:6.0f} s  {results:6} results. Killed: {name}", flush=True)
                elif now > shown_at + PROGRESS_SECONDS:
                    shown_at = now
                    print(
                        f"{now - began:6.0f} s  {results:6} results, {results / (now - began):.1f} a second",
                        flush=True,
                    )
                await asyncio.sleep(POLL_SECONDS)
        return results

    def _cpu_seconds(self) -> dict[str, float]:
        harness = psutil.Process()
        watches = [child for child in harness.children() if child.name() == "kubectl"]
        return {name: service.cpu_seconds() for name, service in self.services.items()} | {
            "control plane": control_plane_cpu_seconds(),
            "harness": time.process_time() + sum(map(cpu_seconds_of, watches)),
        }

    async def _leftovers_once_settled(self) -> list[str]:
        deadline, leftovers = time.monotonic() + SETTLING_SECONDS, ["a part that does not start"]
        while leftovers and time.monotonic() < deadline:
            await asyncio.sleep(1)
            if self._are_all_up():
                leftovers = await self._leftovers()
        return leftovers

    def _are_all_up(self) -> bool:
        return not [service for service in self.services.values() if not service.is_listening()]

    async def _leftovers(self) -> list[str]:
        found = [
            f"{kind}/{body['metadata']['name']}"
            for kind in ("jobs", "pods", "secrets")
            for body in await self.cluster.list(kind, MATCH_LABELS)
        ]
        unfinished = await self.cluster.list("matches", fields="status.phase!=Finished")
        found += [f"matches/{body['metadata']['name']}" for body in unfinished]
        found += [f"the operator's {path.name}" for path in self.operator_scratch.glob("arena-scratch-*")]
        async with aiohttp.request("GET", f"{self.cache_url}/metrics") as response:
            [pinned] = re.findall(r"(?m)^arena_cache_pinned_bytes (.+)", await response.text())
        return found + [f"pins on {pinned} bytes of the cache"] * bool(float(pinned))


class _Results:
    """Counts them on one connection, since each new one would cost PostgreSQL a process."""

    def __init__(self, url: str) -> None:
        self._url, self._connection = url, psycopg.connect(url, autocommit=True)

    def count(self) -> int:
        """0 while PostgreSQL is away."""
        with suppress(psycopg.OperationalError):
            if self._connection.closed:
                self._connection = psycopg.connect(self._url, autocommit=True)
            [(count,)] = self._connection.execute("SELECT count(*) FROM arena_server_result")
            return int(count)
        return 0

    def close(self) -> None:
        self._connection.close()
