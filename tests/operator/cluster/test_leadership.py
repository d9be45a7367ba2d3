"""The Lease and liveness. tests/cluster has two real replicas."""

import asyncio
import re

import httpx
import pytest

from arena_core.errors import OutageError
from arena_operator.cluster.health import STALLED_SECONDS, Health
from arena_operator.cluster.lease import Lease
from arena_operator.ports import ConflictError

from tests.support.simulation import VirtualLoop


class OneLease:
    """One replica's view of an API server that holds the Lease in `stored`."""

    def __init__(self, stored):
        self.stored, self.is_cut_off = stored, False

    async def get(self, kind, name):
        if self.is_cut_off:
            await asyncio.Event().wait()
        return dict(self.stored) or None

    async def create(self, kind, body):
        return None if self.stored else await self.replace(kind, body)

    async def replace(self, kind, body):
        if body.get("version") != self.stored.get("version"):
            raise ConflictError
        self.stored.update(body, version=self.stored.get("version", 0) + 1)
        return self.stored


class Replicas:
    def __init__(self):
        self.loop, self.stored = VirtualLoop(), {}
        self.views = {name: OneLease(self.stored) for name in "ab"}
        self.leases = {name: Lease(view, name, lambda: None) for name, view in self.views.items()}
        self.leading = set()
        self.tasks = {name: self.loop.create_task(self._lead(name)) for name in "ab"}

    async def _lead(self, name):
        await self.leases[name].acquire()
        self.leading.add(name)
        try:
            await self.leases[name].keep()
        finally:
            self.leading.remove(name)

    def story(self, seconds):
        """Who led in each second."""
        story = ""
        for _ in range(seconds):
            self.loop.settle()
            story += "".join(self.leading) or "-"
            self.loop.now_seconds += 1
        return story


@pytest.fixture
def replicas():
    replicas = Replicas()
    assert replicas.story(60) == "a" * 60
    yield replicas
    for task in replicas.tasks.values():
        task.cancel()
    replicas.loop.settle()
    replicas.loop.close()


def test_a_leader_that_is_cut_off_stops_before_the_other_starts(replicas):
    replicas.views["a"].is_cut_off = True
    assert re.fullmatch("a{7,10}-{4,}b+", replicas.story(20))
    assert isinstance(replicas.tasks["a"].exception(), OutageError)


def test_a_leader_that_is_stopped_hands_over_at_once(replicas):
    replicas.tasks["a"].cancel()
    replicas.loop.run_until_complete(replicas.leases["a"].release())
    assert replicas.story(3).endswith("bb")


def test_a_leader_steps_down_when_it_sees_another(replicas):
    replicas.stored["spec"] = {"holderIdentity": "c"}
    assert replicas.story(5).endswith("-")
    assert isinstance(replicas.tasks["a"].exception(), OutageError)


async def test_liveness_fails_when_any_loop_stalls():
    now = [0]
    health = Health(lambda: now[0])
    async with health.served("127.0.0.1", 0) as port, httpx.AsyncClient(trust_env=False) as http:
        health.note_pass("resync")
        assert (await http.get(f"http://127.0.0.1:{port}/healthz")).is_success
        now[0] = STALLED_SECONDS + 1
        health.note_pass("lease")
        response = await http.get(f"http://127.0.0.1:{port}/healthz")
    assert (response.status_code, response.text) == (503, "stalled: resync")
