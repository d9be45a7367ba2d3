"""Nodes that exist only in the API server. This is their kubelet, and the proxy of each match on them."""

import asyncio
import base64
import json
import secrets
from asyncio.subprocess import PIPE
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import urlencode

import aiohttp

from arena_core.attempt import Report
from arena_core.resources.meta import API_VERSION
from arena_core.verdict import Reason, Verdict
from arena_operator.cluster.api import Cluster
from arena_operator.cluster.labels import MATCH_LABEL
from arena_operator.ports import Json
from arena_operator.reconciler import utc_now

NODES = 10
PARKED = "parked"
"""A pod whose name starts so runs for ever."""
HELD = "held"
"""Such a pod finishes once it is let go. Any other finishes at once."""
_GROUPS = {"pods": "api/v1", "jobs": "apis/batch/v1", "matches": f"apis/{API_VERSION}"}
_ROOM = {"cpu": "10000", "memory": "10000Gi", "pods": "1000"}
_REPORT = Report(verdict=Verdict.played(1, Reason.RULES, "Mate.")).to_wire()


@asynccontextmanager
async def made_up_nodes(cluster: Cluster) -> AsyncIterator[Json]:
    """Gives what a pod's spec needs to be placed on them."""
    label = f"bench-{secrets.token_hex(3)}"
    names = [f"{label}-{number}" for number in range(NODES)]
    for name in names:
        node = {
            "metadata": {"name": name, "labels": {"made-up": label}},
            "spec": {"taints": [{"key": "made-up", "effect": "NoSchedule"}]},
            "status": {"capacity": _ROOM, "allocatable": _ROOM},
        }
        await cluster.within("").create("nodes", node)
    try:
        yield {"nodeSelector": {"made-up": label}, "tolerations": [{"operator": "Exists"}]}
    finally:
        for name in names:
            await cluster.within("").delete("nodes", name)


async def changes(cluster: Cluster, kind: str, **selectors: str) -> AsyncIterator[Json]:
    """Each object as it changes, until the caller is cancelled. Any may come again."""
    # Without a version the server waits for its cache to catch up, which for a quiet kind can time out.
    version = "0"
    while True:  # The server ends a watch that falls behind.
        query = urlencode({"watch": 1, "resourceVersion": version, "timeoutSeconds": 3600, **selectors})
        path = f"--raw=/{_GROUPS[kind]}/namespaces/{cluster.namespace}/{kind}?{query}"
        kubectl = await asyncio.create_subprocess_exec("kubectl", "get", path, stdout=PIPE, limit=2**24)
        assert kubectl.stdout
        try:
            async for line in kubectl.stdout:
                match json.loads(line):
                    case {"type": "ERROR", "object": status}:
                        assert status["code"] == HTTPStatus.GONE, status
                        version = "0"
                    case {"object": body}:
                        version = body["metadata"]["resourceVersion"]
                        yield body
        finally:
            with suppress(ProcessLookupError):
                kubectl.kill()
            await kubectl.wait()
        print(f"  The harness's watch of {kind} was dropped, and goes on from version {version}.")


class Endings:
    """Lets a caller wait for the object of a name to have ended."""

    def __init__(self, has_ended: Callable[[Json], object]) -> None:
        self._has_ended = has_ended
        self._events: dict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def follow(self, cluster: Cluster, kind: str, labels: str = "") -> None:
        async for body in changes(cluster, kind, labelSelector=labels):
            if self._has_ended(body):
                self._events[body["metadata"]["name"]].set()

    def of(self, name: str) -> Awaitable[object]:
        return asyncio.wait_for(self._events[name].wait(), 300)


@dataclass
class HeldPod:
    has_a_node: asyncio.Event = field(default_factory=asyncio.Event)
    is_let_go: asyncio.Event = field(default_factory=asyncio.Event)


async def finish(cluster: Cluster, pod: Json) -> None:
    if MATCH_LABEL in pod["metadata"]["labels"]:
        assignment = await assignment_of(cluster, pod)
        assert assignment
        url = f"{assignment['cacheUrl']}/v1/owners/{assignment['owner']}/reports/{assignment['attempt']}"
        ticket = {"Authorization": f"Bearer {assignment['ticket']}"}
        async with aiohttp.request("PUT", url, json=_REPORT, headers=ticket) as response:
            response.raise_for_status()
    await show_success(cluster, pod)


async def be_the_kubelet(
    cluster: Cluster,
    held: Mapping[str, HeldPod] = {},
    finish: Callable[[Cluster, Json], Awaitable[None]] = finish,
) -> None:
    """`held` is by the match's name."""

    async def run(pod: Json) -> None:
        if pod["metadata"]["name"].startswith(PARKED):
            await _show(cluster, pod, "Running", {"running": {}})
            return
        if pod["metadata"]["name"].startswith(HELD):
            own = held[pod["metadata"]["labels"][MATCH_LABEL]]
            own.has_a_node.set()
            await own.is_let_go.wait()
        await finish(cluster, pod)

    started, removed = set(), set()
    async with asyncio.TaskGroup() as tasks:
        async for pod in changes(cluster, "pods", fieldSelector="spec.nodeName!="):
            metadata = pod["metadata"]
            if metadata["uid"] not in started:
                started.add(metadata["uid"])
                tasks.create_task(run(pod))
            elif metadata.get("deletionGracePeriodSeconds") and metadata["uid"] not in removed:
                removed.add(metadata["uid"])
                tasks.create_task(cluster.delete("pods", metadata["name"], grace_seconds=0))


async def assignment_of(cluster: Cluster, pod: Json) -> Json | None:
    secret = await cluster.get("secrets", pod["metadata"]["labels"]["batch.kubernetes.io/job-name"])
    return secret and json.loads(base64.b64decode(secret["data"]["assignment.json"]))


async def show_success(cluster: Cluster, pod: Json) -> None:
    ending = {"exitCode": 0, "reason": "Completed", "finishedAt": utc_now().isoformat()}
    await _show(cluster, pod, "Succeeded", {"terminated": ending})


async def _show(cluster: Cluster, pod: Json, phase: str, state: Json) -> None:
    common = {"image": "x", "imageID": "x", "ready": phase == "Running", "restartCount": 0, "state": state}
    containers = [{"name": container["name"], **common} for container in pod["spec"]["containers"]]
    status = {"phase": phase, "containerStatuses": containers}
    await cluster.patch("pods", f"{pod['metadata']['name']}/status", {"status": status})
