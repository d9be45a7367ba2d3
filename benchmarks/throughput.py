"""Matches a second through the real API server, on made-up Nodes. Each operator is a process here."""

import asyncio
import itertools
import os
import re
import secrets
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from arena_games.catalog import find_game
from arena_operator.cluster.api import Cluster, connected_as_user
from arena_operator.cluster.games import dry_run_job
from arena_operator.cluster.job import Installation
from arena_operator.ports import Json
from arenactl.cluster.crds import ensure_crds
from benchmarks import servers
from benchmarks.made_up_nodes import HELD, PARKED, Endings, HeldPod, be_the_kubelet, made_up_nodes
from benchmarks.rows import MissingPeerError, Row, in_turns
from benchmarks.servers import cpu_seconds

from tests.support.cache import KEY
from tests.support.cluster import resource
from tests.support.command_line import ARENACTL, free_port

IN_FLIGHT = 50
A_ROUND = 200
IDLE_SECONDS = 120
SETTLING_SECONDS = 30
"""For an operator to read the Matches that are kept, as it does once at its start."""
SEATS = [{"name": name, "image": "unused:1"} for name in ("First", "Second")]


def image() -> str:
    if not (os.environ.get("TEST_KUBECONFIG") and os.environ.get("TEST_IMAGE")):
        raise MissingPeerError("There is no cluster. Run `make bench`.")
    os.environ["KUBECONFIG"] = os.environ["TEST_KUBECONFIG"]
    return os.environ["TEST_IMAGE"]


def bare_job(name: str, **placement: Any) -> Json:
    parts = ("proxy", "game", "bot-1", "bot-2")
    containers = [{"name": part, "image": image(), "command": ["true"]} for part in parts]
    pod = {"restartPolicy": "Never", "containers": containers, **placement}
    return {"metadata": {"name": name}, "spec": {"backoffLimit": 0, "template": {"spec": pod}}}


def is_complete(job: Json) -> bool:
    return "completionTime" in job.get("status", {})


def is_finished(match: Json) -> bool:
    phase = match.get("status", {}).get("phase")
    assert phase != "Failed", match["status"]
    return phase == "Finished"


async def each_of(names: list[str], do: Callable[[str], Awaitable[object]]) -> float:
    """Gives the seconds that it took for each."""
    left, began = iter(names), time.perf_counter()

    async def one_after_another() -> None:
        for name in left:
            await do(name)

    await asyncio.gather(*(one_after_another() for _ in range(IN_FLIGHT)))
    return (time.perf_counter() - began) / len(names)


class Namespace:
    def __init__(self, cluster: Cluster, placement: Json) -> None:
        self.cluster, self.placement = cluster, placement
        self.matches, self.jobs = Endings(is_finished), Endings(is_complete)
        self.held: dict[str, HeldPod] = defaultdict(HeldPod)
        self._queued: list[str] = []
        self._serials = itertools.count()

    def names(self, prefix: str, count: int) -> list[str]:
        return [f"{prefix}-{next(self._serials)}" for _ in range(count)]

    async def start(self, name: str) -> Json | None:
        return await self.cluster.create("matches", resource("Match", name, game="chess", seats=SEATS))

    async def seconds_a_match(self) -> float:
        async def play(name: str) -> None:
            await self.start(name)
            await self.matches.of(name)

        if self._queued:
            return await self._seconds_a_queued_match()
        return await self._timed("matches", self.names("timed", A_ROUND), play)

    async def _seconds_a_queued_match(self) -> float:
        """The same work, but each match that ends is the oldest, and the one that is applied comes last."""
        oldest, newest = self._queued[:A_ROUND], iter(self.names(HELD, A_ROUND))
        successors = dict(zip(oldest, self._queued[IN_FLIGHT:], strict=False))
        del self._queued[:A_ROUND]

        async def replace(name: str) -> None:
            self._queued.append(new := next(newest))
            await self.start(new)
            self.held[name].is_let_go.set()
            await self.matches.of(name)
            await asyncio.wait_for(self.held[successors[name]].has_a_node.wait(), 300)

        return await self._timed("matches", oldest, replace)

    async def queue_up(self, count: int) -> None:
        """Behind as many as are in flight. The operator's cap must leave room for just those."""
        self._queued = self.names(HELD, IN_FLIGHT + count)
        for name in self._queued:
            await self.start(name)
        async with asyncio.timeout(1200):
            while len(await self.cluster.list_cached("matches", "status.reason=Queued")) < count:
                await asyncio.sleep(10)

    async def seconds_a_bare_job(self, **pod: Any) -> float:
        async def run(name: str) -> None:
            await self.cluster.create("jobs", bare_job(name, **pod, **self.placement))
            await self.jobs.of(name)

        return await self._timed("jobs", self.names("timed", A_ROUND), run)

    async def park(self, count: int) -> None:
        await each_of(self.names(PARKED, count), self.start)
        async with asyncio.timeout(300):
            while len(await self.cluster.list_cached("matches", "status.phase=Playing")) < count:
                await asyncio.sleep(5)

    async def keep(self, count: int, finished: Json) -> None:
        """Copies of a Match that was played. No operator may be running, or it would play them."""

        async def copy(name: str) -> None:
            await self.cluster.replace_status(
                "matches", {**(await self.start(name) or {}), "status": finished}
            )

        await each_of(self.names("kept", count), copy)

    async def _timed(self, kind: str, names: list[str], do: Callable[[str], Awaitable[None]]) -> float:
        seconds = await each_of(names, do)
        self.last = await self.cluster.get(kind, names[-1])
        # So that the next round neither keeps these nor pays for their removal.
        await each_of(names, lambda name: self.cluster.delete(kind, name))
        while await self.cluster.list_cached("pods", "status.phase=Succeeded"):
            await asyncio.sleep(1)
        await asyncio.sleep(2)
        return seconds


def _stop_at_a_failure(harness: asyncio.Future[Any]) -> None:
    if isinstance(error := harness.exception(), Exception):
        traceback.print_exception(error)
        sys.exit("The harness failed.")


@asynccontextmanager
async def namespace_on(cluster: Cluster, placement: Json) -> AsyncIterator[Namespace]:
    name = f"arena-bench-{secrets.token_hex(3)}"
    await cluster.create("namespaces", {"metadata": {"name": name}})
    own = Namespace(cluster := cluster.within(name), placement)
    await cluster.create("secrets", {"metadata": {"name": "arena-keys"}, "stringData": {"cache": KEY}})
    await cluster.create(
        "games", resource("Game", "chess", podTemplate={"spec": placement}, limits={"startTimeout": "2h"})
    )
    following = asyncio.gather(
        be_the_kubelet(cluster, own.held),
        own.matches.follow(cluster, "matches"),
        own.jobs.follow(cluster, "jobs", "!app.kubernetes.io/name"),
    )
    following.add_done_callback(_stop_at_a_failure)
    try:
        yield own
    finally:
        await cluster.delete("namespaces", name)
        while not following.done() and await cluster.get("namespaces", name):
            await asyncio.sleep(2)
        following.cancel()
        await asyncio.gather(following, return_exceptions=True)


class Bench(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder, self._image = folder, image()
        self.run = self.enter_context(asyncio.Runner()).run
        self._opened = AsyncExitStack()
        self.callback(lambda: self.run(self._opened.aclose()))

    def __enter__(self) -> "Bench":
        self._cache_url = self.enter_context(servers.cache(self._folder))
        self._cluster = self.run(self._opened.enter_async_context(connected_as_user(None)))
        self.run(ensure_crds(self._cluster))
        self._placement = self.run(self._opened.enter_async_context(made_up_nodes(self._cluster)))
        return self

    def namespace(self) -> Namespace:
        return self.run(self._opened.enter_async_context(namespace_on(self._cluster, self._placement)))

    @contextmanager
    def operator(self, namespace: Namespace, **changes: object) -> Iterator[int]:
        name, port = namespace.cluster.namespace, free_port()
        variables = {"ARENA_NAMESPACE": name, "ARENA_IMAGE": self._image, "ARENA_CACHE_URL": self._cache_url}
        command = [*ARENACTL, "operator", "--port", port]
        with servers.serving(command, port, self._folder / f"{name}.log", **(variables | changes)) as pid:
            yield pid


def peak_megabytes(pid: int) -> float:
    [kibibytes] = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024 / 10**6


def against_bare_jobs(folder: Path) -> Iterator[Row]:
    with Bench(folder) as bench, bench.operator(namespace := bench.namespace()) as pid:
        rounds, before = 3, cpu_seconds(pid)
        our_pod = dry_run_job("chess", find_game("chess").spec, Installation(image(), [], "unused"))
        ours, bare, with_our_pod = in_turns(
            lambda: 1 / bench.run(namespace.seconds_a_match()),
            lambda: 1 / bench.run(namespace.seconds_a_bare_job()),
            lambda: 1 / bench.run(namespace.seconds_a_bare_job(**our_pod["spec"]["template"]["spec"])),
            rounds=rounds,
        )
        cost_ms = 1000 * (cpu_seconds(pid) - before) / ((rounds + 1) * A_ROUND)
        yield Row("matches a second", ours, bare, "a second", 0.5, more_is_better=True)
        print(f"  The operator took {cost_ms:.0f} ms of CPU for each.")
        print(f"  With no operator, Jobs that have a match's pod reach {with_our_pod:.1f} a second.")


def at_scale(folder: Path) -> Iterator[Row]:
    with Bench(folder) as bench, ExitStack() as operators:
        few, running, kept = namespaces = [bench.namespace() for _ in range(3)]
        operators.enter_context(bench.operator(few))
        bench.run(few.seconds_a_match())
        bench.run(kept.keep(10_000, few.last["status"]))
        cases = {"1,000 running": running, "10,000 kept": kept}
        pids = [operators.enter_context(bench.operator(namespace)) for namespace in cases.values()]
        bench.run(asyncio.sleep(SETTLING_SECONDS))
        for namespace, count in zip(namespaces, (100, 1000, 100), strict=True):
            bench.run(namespace.park(count))
        yield from _beside(few, cases, pids, bench)


def with_a_long_queue(folder: Path) -> Iterator[Row]:
    with Bench(folder) as bench:
        none, waiting = bench.namespace(), bench.namespace()
        with bench.operator(none), bench.operator(waiting, ARENA_MAX_RUNNING=IN_FLIGHT) as pid:
            bench.run(none.seconds_a_match())
            bench.run(waiting.queue_up(5000))
            yield from _beside(none, {"5,000 waiting": waiting}, [pid], bench)


def _beside(base: Namespace, cases: dict[str, Namespace], pids: list[int], bench: Bench) -> Iterator[Row]:
    base_ms, *times = in_turns(
        *(lambda each=each: 1000 * bench.run(each.seconds_a_match()) for each in (base, *cases.values())),
        rounds=3,
        warm_up=False,
    )
    before = [cpu_seconds(pid) for pid in pids]
    bench.run(asyncio.sleep(IDLE_SECONDS))
    for case, milliseconds, pid, earlier in zip(cases, times, pids, before, strict=True):
        yield Row(f"time a match, {case}", milliseconds, base_ms, "ms", 1.5)
        yield Row(f"operator's memory, {case}", peak_megabytes(pid), 500, "MB", 1)
        yield Row(f"idle operator, {case}", (cpu_seconds(pid) - earlier) / IDLE_SECONDS, 1, "cores", 0.05)
