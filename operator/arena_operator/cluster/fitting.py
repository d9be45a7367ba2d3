"""Fits a game to what its namespace asks of every pod, as a pure function.

A quota refuses a container that states no memory. A LimitRange or GKE Autopilot gives it a number of its
own, at which a bot would be killed, or the pod evicted with no seat named. So we choose what the Game has
left open, and the launchers enforce that. What the Game states stays, and a refusal of it is quoted. The
exception is disk, of which Autopilot has less than any game asks for by default.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from kubernetes.utils import parse_quantity

from arena_client.proxy.pod_layout import GAME, PROXY, bot_container
from arena_core.resources.game import Allowance, GameSpec
from arena_core.seats import MAX_SEATS, seat_numbers
from arena_core.units import byte_count, readable_size
from arena_operator.cluster.job import HEADROOM_BYTES, VOLUME_PER_DISK
from arena_operator.cluster.merge import merged
from arena_operator.ports import Json

_MIB, _GIB = 2**20, 2**30
_DISK = "ephemeral-storage"
AUTOPILOT_DISK_BYTES = 10 * _GIB
# In place of `unlimited`. More would use up a quota that other matches could play in.
MOST_MEMORY_BYTES = 8 * _GIB
_LEAST_BYTES = 512 * _MIB
# Beside the launchers' volumes: the proxy's files and the containers' logs.
_OTHER_DISK_BYTES = 512 * _MIB
# Where a request must be stated. Nothing was reserved before, and a small node is to take as many pods.
_TOKEN_REQUEST_BYTES = {"memory": 256 * _MIB, _DISK: 64 * _MIB}
# Our services and the other matches have to fit in a quota too.
_SHARE_OF_A_QUOTA = 0.5
_ROLES = {PROXY: None, GAME: "engine", **dict.fromkeys(map(bot_container, seat_numbers(MAX_SEATS)), "bot")}


@dataclass(frozen=True)
class NamespaceRules:
    quotas: Sequence[Json] = ()
    limit_ranges: Sequence[Json] = ()
    is_autopilot: bool = False

    def hard(self, *names: str) -> list[float]:
        """A match's pod has a deadline and requests, so two scopes never cover it."""
        specs = (quota.get("spec", {}) for quota in self.quotas)
        covering = [
            spec for spec in specs if not {"BestEffort", "NotTerminating"} & {*spec.get("scopes", [])}
        ]
        return [
            _amount(spec["hard"][name]) for spec in covering for name in names if name in spec.get("hard", {})
        ]

    def bounds(self, kind: str, bound: str, resource: str) -> list[float]:
        items = (item for body in self.limit_ranges for item in body["spec"].get("limits") or [])
        found = (item.get(bound, {}).get(resource) for item in items if item["type"] == kind)
        return [_amount(amount) for amount in found if amount is not None]

    def demands_a_limit(self, resource: str) -> bool:
        """The API server makes a container's `max` its default too."""
        bounds = (("Container", "default"), ("Pod", "max"), ("Container", "maxLimitRequestRatio"))
        return any(self.bounds(*bound, resource) for bound in bounds)

    def room(self, resource: str, containers: int) -> float:
        """For the limits of so many containers together."""
        maxima = [
            *(amount * containers for amount in self.bounds("Container", "max", resource)),
            *self.bounds("Pod", "max", resource),
            *(amount * _SHARE_OF_A_QUOTA for amount in self.hard(f"limits.{resource}")),
        ]
        return min(maxima, default=math.inf)


class Fitted(NamedTuple):
    game: GameSpec
    notes: list[str]
    """What bots and engines will notice."""


def fitted(game: GameSpec, pod: Json, rules: NamespaceRules) -> Fitted:
    """`pod` is the game's own, as the API server has accepted it."""
    stated = {
        each["name"]: {side: (each.get("resources") or {}).get(side) or {} for side in ("requests", "limits")}
        for each in pod["containers"]
        if each["name"] in _ROLES
    }
    added: dict[str, Json] = {name: {"requests": {}, "limits": {}} for name in stated}
    allowances = {"engine": game.limits.engine, "bot": game.limits.bot}
    notes = [*_fit_memory(rules, stated, added, allowances), *_fit_disk(rules, stated, added, allowances)]
    for name in stated:
        _raise_requests(rules, stated[name], added[name])
    patches = [
        {"name": name, "resources": {side: amounts for side, amounts in sides.items() if amounts}}
        for name, sides in added.items()
        if any(sides.values())
    ]
    if not patches:
        return Fitted(game, [])
    template = merged(game.pod_template, {"spec": {"containers": patches}})
    return Fitted(game.but(limits=game.limits.but(**allowances), pod_template=template), notes)


def _fit_memory(
    rules: NamespaceRules, stated: dict[str, Json], added: dict[str, Json], allowances: dict[str, Allowance]
) -> Iterator[str]:
    unlimited = [name for name in stated if _ROLES[name] and stated[name]["limits"].get("memory") is None]
    needs_a_limit = rules.hard("limits.memory") or rules.demands_a_limit("memory")
    if not unlimited or not (needs_a_limit or rules.hard("memory", "requests.memory")):
        return
    taken_bytes = sum(_amount(sides["limits"].get("memory") or 0) for sides in stated.values())
    share_bytes = (rules.room("memory", len(stated)) - taken_bytes) / len(unlimited)
    limit_bytes = _whole_mib(
        min(
            max(share_bytes, _LEAST_BYTES),
            MOST_MEMORY_BYTES + HEADROOM_BYTES,
            *rules.bounds("Container", "max", "memory"),
        )
    )
    for name in unlimited:
        request = stated[name]["requests"].get("memory")
        added[name]["requests"]["memory"] = request or str(min(_TOKEN_REQUEST_BYTES["memory"], limit_bytes))
    if not needs_a_limit:
        return
    memory_bytes = _whole_mib(limit_bytes - HEADROOM_BYTES)
    for name in unlimited:
        added[name]["limits"]["memory"] = str(memory_bytes + HEADROOM_BYTES)
    for role in sorted({str(_ROLES[name]) for name in unlimited}):
        allowances[role] = allowances[role].but(memory=f"{memory_bytes // _MIB}Mi")
        yield f"{role}.memory is {readable_size(memory_bytes)}"


def _fit_disk(
    rules: NamespaceRules, stated: dict[str, Json], added: dict[str, Json], allowances: dict[str, Allowance]
) -> Iterator[str]:
    """The kubelet holds the whole pod to the sum of its containers' limits.

    That sum must cover every volume, so that the volume of whoever takes too much overflows first.
    """
    if not (rules.is_autopilot or rules.demands_a_limit(_DISK)):
        return
    if any(_DISK in amounts for sides in stated.values() for amounts in sides.values()):
        return  # The Game has chosen.
    volume_bytes = VOLUME_PER_DISK * sum(
        byte_count(allowances[role].disk) for name in stated if (role := _ROLES[name])
    )
    room_bytes = min(rules.room(_DISK, len(stated)), AUTOPILOT_DISK_BYTES if rules.is_autopilot else math.inf)
    limit_bytes = min(volume_bytes + _OTHER_DISK_BYTES, max(room_bytes, _OTHER_DISK_BYTES + _LEAST_BYTES))
    if (share := (limit_bytes - _OTHER_DISK_BYTES) / volume_bytes) < 1:
        for role, allowance in sorted(allowances.items()):
            disk_bytes = _whole_mib(byte_count(allowance.disk) * share)
            allowances[role] = allowance.but(disk=f"{disk_bytes // _MIB}Mi")
            yield f"{role}.disk is {readable_size(disk_bytes)}"
    each_bytes = math.ceil(limit_bytes / len(stated))
    for sides in added.values():
        sides["limits"][_DISK] = str(each_bytes)
        # Autopilot would lower the limit to the request.
        sides["requests"][_DISK] = str(each_bytes if rules.is_autopilot else _TOKEN_REQUEST_BYTES[_DISK])


def _raise_requests(rules: NamespaceRules, stated: Json, added: Json) -> None:
    """To a LimitRange's minimum and ratio. That only reserves more, and changes no game."""
    requests, limits = (stated[side] | added[side] for side in ("requests", "limits"))
    for resource in ("cpu", "memory", _DISK):
        if requests.get(resource) is None:
            continue
        limit = _amount(limits.get(resource) or 0)
        ratios = rules.bounds("Container", "maxLimitRequestRatio", resource)
        ratios += rules.bounds("Pod", "maxLimitRequestRatio", resource)
        least = max([0, *rules.bounds("Container", "min", resource), *(limit / ratio for ratio in ratios)])
        if _amount(requests[resource]) < least:
            added["requests"][resource] = (
                f"{math.ceil(round(least * 1000, 6))}m" if resource == "cpu" else str(math.ceil(least))
            )


def _amount(quantity: Any) -> float:
    return float(parse_quantity(quantity))  # type: ignore[no-untyped-call]


def _whole_mib(size_bytes: float) -> int:
    return max(1, int(size_bytes // _MIB)) * _MIB
