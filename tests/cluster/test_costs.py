"""What a match costs the API server, and operators side by side. Each operator is a process here."""

import asyncio
import re
import subprocess
from collections import Counter
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import yaml

from benchmarks import servers
from benchmarks.made_up_nodes import PARKED, finish
from benchmarks.throughput import Bench

from tests.support.cluster import resource
from tests.support.command_line import ARENACTL, environment, free_port
from tests.support.outside import program
from tests.support.postgres import running_postgres
from tests.support.s3 import S3Server
from tests.support.waiting import eventually

pytestmark = pytest.mark.timeout(300)

# Of one claimed match. Times depend on the machine, and these do not.
WRITES = {
    "POST matches": 1,
    "PUT matches/status": 5,
    "POST secrets": 1,
    "POST jobs": 1,
    "DELETE secrets": 1,
    "DELETE jobs": 1,
    "POST events": 3,
}
FILL = """
import sys
from arena_server.startup import open_arena
open_arena(None)
from arena_server import manage
manage.add_examples()
manage.add_match("Greedy", "Random", count=int(sys.argv[1]))
for name in ("east", "west"):
    manage.add_user(name, client=True)
    print(manage.add_token(name))
"""


@contextmanager
def arena_with(matches, folder, **variables):
    """Gives its URL, and two clients' tokens."""
    port, variables = free_port(), {"ARENA_SERVER_DIR": folder / "arena", **variables}
    fill = [ARENACTL[0], "-c", FILL, str(matches)]
    tokens = subprocess.check_output(fill, env=environment(**variables), text=True).split()
    with servers.serving([*ARENACTL, "server", "--port", port], port, folder / "arena.log", **variables):
        yield f"http://127.0.0.1:{port}", tokens


async def serve(namespace, name, url, token, **spec):
    await namespace.cluster.create("secrets", {"metadata": {"name": "tokens"}, "stringData": {"a": token}})
    arena = resource("Arena", name, url=url, secretName="tokens", game="chess", **spec)
    await namespace.cluster.create("arenas", arena)


@contextmanager
def recorded_api(folder):
    """Gives a kubeconfig whose requests are all logged, and the log."""
    port, log, file = free_port(), folder / "requests.log", folder / "kubeconfig"
    file.write_text(
        yaml.safe_dump(
            {
                "clusters": [{"name": "it", "cluster": {"server": f"http://127.0.0.1:{port}"}}],
                "users": [{"name": "it", "user": {}}],
                "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
                "current-context": "it",
            }
        )
    )
    with servers.serving(["kubectl", "proxy", f"--port={port}", "--v=3"], port, log):
        yield file, log


def writes_in(log):
    requests = re.findall(r"accepting (POST|PUT|PATCH|DELETE) \S+/namespaces/[^/]+/(\w+)\S*?(/status)? ", log)
    return Counter(
        f"{verb} {kind}{part}" for verb, kind, part in requests if kind not in ("leases", "arenas")
    )


def test_a_match_keeps_to_its_budget_of_writes(tmp_path):
    async def play(number):
        name = f"{PARKED}-{number}"
        while (await cluster.get("matches", name) or {}).get("status", {}).get("phase") != "Playing":
            await asyncio.sleep(0.1)
        [pod] = await cluster.list("pods", {"batch.kubernetes.io/job-name": f"{name}-1"})
        await finish(cluster, pod)
        await namespace.matches.of(name)

    async def is_ready():
        while not (await cluster.get("games", "chess")).get("status"):
            await asyncio.sleep(0.1)
        await asyncio.sleep(1)  # For its Event.

    with Bench(tmp_path) as bench, arena_with(5, tmp_path) as (url, tokens), recorded_api(tmp_path) as api:
        namespace, (kubeconfig, log) = bench.namespace(), api
        cluster = namespace.cluster
        with bench.operator(namespace, KUBECONFIG=kubeconfig):
            bench.run(is_ready())
            start_up = writes_in(log.read_text())
            bench.run(serve(namespace, PARKED, url, tokens[0]))
            for number in range(1, 6):
                bench.run(play(number))
            bench.run(asyncio.sleep(1))
    writes = writes_in(log.read_text()) - start_up
    # The Arena has a few Events of its own, and the Game may be late with a status.
    assert {kind: count // 5 for kind, count in writes.items() if count >= 5} == WRITES


def test_two_operators_share_one_arena_on_postgresql_and_one_bucket(tmp_path):
    with ExitStack() as stack:
        (tmp_path / "s3").mkdir()
        s3 = stack.enter_context(S3Server(program("weed"), tmp_path / "s3"))
        hosted = s3.variables | {
            "ARENA_SERVER_DATABASE_URL": stack.enter_context(running_postgres()),
            "ARENA_SERVER_BUCKET": s3.bucket,
            "ARENA_SERVER_BUCKET_PREFIX": "arena",
            "ARENA_SERVER_BUCKET_URL": s3.variables["AWS_ENDPOINT_URL"],
        }
        url, tokens = stack.enter_context(arena_with(30, tmp_path, **hosted))
        bench = stack.enter_context(Bench(tmp_path))
        namespaces = {side: bench.namespace() for side in ("east", "west")}
        for side, namespace in namespaces.items():
            (tmp_path / side).mkdir()
            in_the_bucket = s3.variables | {
                "ARENA_CACHE_BUCKET": s3.bucket,
                "ARENA_CACHE_BUCKET_PREFIX": side,
            }
            cache_url = stack.enter_context(servers.cache(tmp_path / side, **in_the_bucket))
            stack.enter_context(bench.operator(namespace, ARENA_CACHE_URL=cache_url))
        for (side, namespace), token in zip(namespaces.items(), tokens, strict=True):
            bench.run(serve(namespace, side, url, token, slotsPerToken=2))

        def delivered():
            bench.run(asyncio.sleep(0.5))  # The made-up kubelets work only meanwhile.
            numbers = [
                [
                    match["spec"]["claim"]["number"]
                    for match in bench.run(namespace.cluster.list("matches", fields="status.phase=Finished"))
                    if match["status"]["delivery"]["state"] == "Delivered"
                ]
                for namespace in namespaces.values()
            ]
            return sum(map(len, numbers)) >= 30 and numbers

        east, west = eventually(delivered, seconds=150)
        assert (sorted(east + west), bool(east), bool(west)) == (list(range(1, 31)), True, True)
        listed = httpx.get(f"{url}/api/matches/", headers={"Authorization": f"Token {tokens[0]}"}).json()
        assert [match["result"]["type"] for match in listed["results"]] == ["Player1Win"] * 30
        assert all(s3.keys(f"{prefix}/") for prefix in ("arena", "east", "west"))
