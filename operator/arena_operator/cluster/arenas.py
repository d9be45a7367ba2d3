"""Keeps one slot running for each token of each `Arena`, and reports on them."""

import asyncio
import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from arena_client.api.client import ArenaApi
from arena_client.api.shared_claims import SharedClaims
from arena_core.errors import InputError
from arena_core.resources.arena import Arena, ArenaStatus, AvoidedNode, SlotStatus
from arena_operator.cluster.api import Cluster
from arena_operator.cluster.arena_status import ALL_IS_WELL, status_of, status_of_unusable
from arena_operator.cluster.backlogs import Backlogs
from arena_operator.cluster.events import EventPoster
from arena_operator.cluster.indexed import Indexed
from arena_operator.cluster.objects import read_for_new_status, unusable
from arena_operator.cluster.stalling import isolated, write_status
from arena_operator.events import Event
from arena_operator.ports import ArenaClient, Json
from arena_operator.slot import Slot, slots_of

MAX_SLOTS = 5000


class Credentials(NamedTuple):
    url: str
    token: str
    slot: str


@dataclass
class _Served:
    credentials: Credentials
    client: ArenaApi
    slot: Slot
    task: asyncio.Task[None] | None = None
    is_retiring: bool = False


class ClusterArenas:
    def __init__(
        self, cluster: Cluster, arenas: Indexed, events: EventPoster, on_change: Callable[[], None]
    ) -> None:
        self._cluster = cluster
        self._arenas = arenas
        self._events = events
        self._backlogs = Backlogs(on_change)
        self.statuses: dict[str, ArenaStatus] = {}
        self._served: dict[tuple[str, str], _Served] = {}
        self._shared_claims = SharedClaims()
        self._users: dict[Credentials, tuple[str, str]] = {}

    def client(self, arena: str, slot: str | None) -> ArenaClient:
        for key, served in self._served.items():
            if key == (arena, slot or key[1]):
                return served.client
        token = f"the token {slot}" if slot else "a token"
        raise InputError("NoToken", f"No Arena {arena} has {token}. Put it back, or delete this Match.")

    async def aclose(self) -> None:
        self._backlogs.keep_only(())
        for key in list(self._served):
            await self._drop(key)

    async def sync(
        self, new_slot: Callable[[str, Arena, ArenaClient], Slot], avoided: list[AvoidedNode]
    ) -> None:
        """Make the slots agree with the Arenas and their Secrets, and write each Arena's status."""
        wanted: set[tuple[str, str]] = set()
        reports = []
        for body in await self._arenas.all():
            try:
                arena = read_for_new_status(Arena, body)
                slots = await self._keep_all(arena, new_slot)
                wanted |= {(arena.name, slot.name) for slot in slots}
                backlog = self._backlogs.of(arena, self._client_that_works(arena, slots))
                status = status_of(arena, slots).but(backlog=backlog)
            except InputError as error:
                status = status_of_unusable(body, error)
            reports.append((body, status.but(avoided_nodes=avoided)))
        for key, served in list(self._served.items()):
            if key not in wanted:
                served.is_retiring = True
                served.slot.retire()
                if served.task is None or served.task.done():
                    await self._drop(key)
        self.statuses = {body["metadata"]["name"]: status for body, status in reports}
        self._backlogs.keep_only(self.statuses)
        for body, status in reports:
            with isolated("Arena", body):
                await self._report(body, status)

    def start_claiming(self) -> None:
        """Apart from `sync`, so that at start-up the stored Matches can be taken up first."""
        for (arena, name), served in self._served.items():
            served.task = served.task or asyncio.create_task(served.slot.serve(), name=f"slot {arena}/{name}")

    async def _keep_all(
        self, arena: Arena, new_slot: Callable[[str, Arena, ArenaClient], Slot]
    ) -> list[SlotStatus]:
        tokens, url = await tokens_of(self._cluster, arena), arena.spec.url.rstrip("/")
        if len(tokens) * arena.spec.slots_per_token > MAX_SLOTS:
            raise unusable(Arena, arena.name, f"its tokens times slotsPerToken are over {MAX_SLOTS:,} slots")
        slots = [
            (name, Credentials(url, token.strip(), slot))
            for key_name, token in tokens.items()
            for name, slot in slots_of(key_name, arena.spec.slots_per_token).items()
        ]
        # Each token's first slot comes before any second, so that scaling down keeps every token at work.
        slots.sort(key=lambda each: int(each[1].slot or 1))
        active = len(slots[: arena.spec.active_slots])
        return [
            await self._keep(name, arena, credentials, new_slot, is_active=index < active)
            for index, (name, credentials) in enumerate(slots)
        ]

    def _client_that_works(self, arena: Arena, slots: list[SlotStatus]) -> ArenaApi | None:
        keys = ((arena.name, slot.name) for slot in slots if slot.reason not in ("BadToken", "NotAClient"))
        return next((self._served[key].client for key in keys if key in self._served), None)

    async def _keep(
        self,
        name: str,
        arena: Arena,
        credentials: Credentials,
        new_slot: Callable[[str, Arena, ArenaClient], Slot],
        *,
        is_active: bool,
    ) -> SlotStatus:
        key = (arena.name, name)
        served = self._served.get(key)
        if served and (served.credentials != credentials or served.is_retiring):
            await self._drop(key)  # Its match goes on, and the new slot finds it.
        if key not in self._served:
            try:
                self._refuse_a_second_use(credentials)
                client = ArenaApi(
                    credentials.url,
                    credentials.token,
                    slot=credentials.slot,
                    shared_claims=self._shared_claims,
                )
            except InputError as error:
                return SlotStatus(name=name, state="Blocked", reason=error.reason, message=str(error))
            self._users[credentials] = key
            self._served[key] = _Served(credentials, client, new_slot(name, arena, client))
        self._served[key].slot.update(arena, is_active=is_active)
        return self._served[key].slot.status

    def _refuse_a_second_use(self, credentials: Credentials) -> None:
        """Two slots on one token would play one match twice, or take a second that neither sees."""
        if credentials in self._users:
            arena, name = self._users[credentials]
            message = f"The slot {name} of {arena} has the same token. Give each slot its own."
            raise InputError("DuplicateToken", message)

    async def _drop(self, key: tuple[str, str]) -> None:
        served = self._served.pop(key)
        del self._users[served.credentials]
        if served.task:
            served.task.cancel()
            await asyncio.wait([served.task])
        await served.client.aclose()

    async def _report(self, body: Json, status: ArenaStatus) -> None:
        if not await write_status(self._cluster, "Arena", body, status.to_wire()):
            return
        old = body.get("status", {})
        known = {node["name"] for node in old.get("avoidedNodes", [])}
        flagged = [node for node in status.avoided_nodes if node.name not in known]
        events = [Event("NodeAvoided", node.message, is_warning=True) for node in flagged]
        was = next((each["reason"] for each in old.get("conditions", []) if each["type"] == "Ready"), None)
        if (now := status.ready) and was != now.reason:
            events.append(Event(now.reason, now.message, now.reason not in ALL_IS_WELL))
        self._events.post_about("Arena", body["metadata"], events)


async def tokens_of(cluster: Cluster, arena: Arena) -> dict[str, str]:
    name = arena.spec.secret_name
    secret = await cluster.get("secrets", name)
    if not secret or not secret.get("data"):
        raise InputError(
            "NoTokens",
            f"The Secret {name} is missing or empty. Create it, with one key for each client's token.",
        )
    return {
        key: base64.b64decode(value or "").decode(errors="replace") for key, value in secret["data"].items()
    }
