"""`make long-chaos`: claimed matches on made-up Nodes, while everything that they pass through is killed."""

import argparse
import asyncio
import os
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

from django.db import connection
from django.utils import timezone

from arena_server.startup import open_arena
from benchmarks.long_chaos.run import Outcome, Plan, Run, namespace_with_nodes, new_namespace
from benchmarks.long_chaos.services import Service
from benchmarks.rows import MissingPeerError
from benchmarks.throughput import image

from tests.support import arena  # noqa: F401  # It sets up Django, which what follows needs.
from tests.support.cache import KEY
from tests.support.command_line import ARENACTL, free_port
from tests.support.postgres import Postgres
from tests.support.waiting import eventually

# isort: split
from arena_server.files import sweeping
from arena_server.models.files import LooseFile, Upload
from benchmarks.long_chaos import ladder
from benchmarks.long_chaos.audit import KINDS, LEFT_BEHIND, Finding, audit

MATCHES_FOR_EACH_KILL = 250
PARTS = 4
FINDINGS_SHOWN = 30


def read_plan() -> Plan:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=10_000)
    parser.add_argument("--kills", type=int, help=f"By default, one in {MATCHES_FOR_EACH_KILL} matches.")
    parser.add_argument("--slots", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    kills = max(PARTS, given.matches // MATCHES_FOR_EACH_KILL) if given.kills is None else given.kills
    if given.matches < ladder.MIN_MATCHES or given.slots < 1 or kills < 0:
        parser.error(f"Give at least {ladder.MIN_MATCHES} matches, 1 slot and 0 kills.")
    return Plan(given.matches, kills, given.slots, given.seed)


def play_and_audit(plan: Plan, folder: Path, stack: ExitStack) -> tuple[list[Finding], int]:
    """Gives the findings, and how often a process ended by itself."""

    def start(command: str, port: int, **variables: object) -> Service:
        arguments = [*ARENACTL, command, "--port", port]
        return stack.enter_context(Service(arguments, port, folder / f"{command}.log", variables))

    run, opened = stack.enter_context(asyncio.Runner()).run, AsyncExitStack()
    stack.callback(lambda: run(opened.aclose()))
    cluster = run(opened.enter_async_context(namespace_with_nodes(new_namespace())))
    arena_port, cache_port = free_port(), free_port()
    cache_url, scratch = f"http://127.0.0.1:{cache_port}", folder / "scratch"
    scratch.mkdir()
    (folder / "key").write_text(KEY)
    services = {
        "cache": start(
            "cache", cache_port, ARENA_CACHE_KEY_FILE=folder / "key", ARENA_CACHE_DIR=folder / "cache"
        ),
        "operator": start(
            "operator",
            free_port(),
            ARENA_NAMESPACE=cluster.namespace,
            ARENA_IMAGE=image(),
            ARENA_CACHE_URL=cache_url,
            TMPDIR=scratch,
            # As for a container that is restarted, which finds the Lease still its own.
            ARENA_POD_NAME="operator",
            ARENA_KEEP_FINISHED="1m",
        ),
    }
    postgres = Postgres(stack.enter_context(tempfile.TemporaryDirectory()))
    services["PostgreSQL"] = stack.enter_context(
        Service(postgres.command, postgres.port, folder / "postgres.log", {}, **postgres.options)
    )
    database_url = postgres.url_once_it_answers()
    hosted = {"ARENA_SERVER_DATABASE_URL": database_url, "ARENA_SERVER_DIR": str(folder / "arena")}
    os.environ.update(hosted)
    open_arena()
    services["arena"] = start("server", arena_port, **hosted)
    token = ladder.fill(plan.matches)
    connection.close()
    eventually(lambda: all(service.is_listening() for service in services.values()), seconds=120)

    chaos = Run(plan, cluster, services, database_url, cache_url, scratch)
    outcome = run(chaos.play(f"http://127.0.0.1:{arena_port}", token))
    show(outcome, services)
    slots, loose = Upload.objects.count(), LooseFile.objects.count()
    print(f"The arena's sweep, run a day early, is given {slots} unused slots and {loose} loose files.")
    sweeping.sweep(timezone.now() + sweeping.SPARED)
    stack.callback(connection.close)
    findings = audit(plan.matches) + [(LEFT_BEHIND, each) for each in outcome.leftovers]
    return findings, sum(service.exits for service in services.values())


def show(outcome: Outcome, services: dict[str, Service]) -> None:
    rate = outcome.results / outcome.seconds
    print(f"\n{outcome.results} results in {outcome.seconds:.0f} s: {rate:.1f} a second.")
    print(f"{'':14} {'ms of CPU a match':>18} {'killed':>7} {'ended by itself':>16}")
    for part, seconds in outcome.cpu_seconds.items():
        deaths = f"{services[part].kills:7} {services[part].exits:16}" if part in services else ""
        cost = f"{1000 * seconds / max(outcome.results, 1):.0f}" if seconds else "elsewhere"
        print(f"{part:14} {cost:>18} {deaths}")
    print(f"Pods that were deleted before they reported: {outcome.lost_pods}.")


def main() -> int:
    plan = read_plan()
    try:
        image()
    except MissingPeerError:
        sys.exit("There is no cluster. Run `make long-chaos`.")
    folder = Path(tempfile.mkdtemp(prefix="arena-long-chaos-"))
    print(f"{plan}. The logs are in {folder}, which stays if anything goes wrong.", flush=True)
    with ExitStack() as stack:
        findings, exits = play_and_audit(plan, folder, stack)
    for kind, what in findings[:FINDINGS_SHOWN]:
        print(f"{kind}: {what}")
    counts = Counter(kind for kind, _ in findings)
    print(", ".join(f"{counts[kind]} {kind}" for kind in KINDS))
    if not findings and not exits:
        shutil.rmtree(folder)
    return int(bool(findings))


if __name__ == "__main__":
    sys.exit(main())
