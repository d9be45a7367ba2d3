"""Which nodes fail for every bot, as a pure function of recent attempts."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from arena_core.resources.arena import AvoidedNode
from arena_core.resources.match import DOCTOR_LABEL, Match
from arena_core.verdict import Reason
from arena_operator.history import blamed_bots

FAILURES_IN_A_ROW = 3
# Then it gets another match. One more failure, and it is avoided again.
AVOIDED_FOR = timedelta(minutes=30)
# These say nothing of how the node plays.
_NOT_THE_NODES = (Reason.POD_LOST, Reason.MODEL_OUTAGE, Reason.MODEL_KEY_REFUSED, Reason.CHANNEL_LOST)


class _Run(NamedTuple):
    ended_at: datetime
    suspects: set[str]
    """Who else could be the cause: the bots that were blamed, or the match. Empty if it went well."""


def avoided_nodes(matches: Iterable[Match], now: datetime) -> list[AvoidedNode]:
    runs = _latest_runs(matches)
    avoided = []
    for node, latest in sorted(runs.items()):
        streak = list(itertools.takewhile(lambda run: run.suspects, latest))
        suspects = {suspect for run in streak for suspect in run.suspects}
        if min(len(streak), len(suspects)) < FAILURES_IN_A_ROW or now > streak[0].ended_at + AVOIDED_FOR:
            continue
        # With no node doing better, the cause lies elsewhere, and there would be nowhere left to play.
        if any(not other[0].suspects and other[0].ended_at >= streak[-1].ended_at for other in runs.values()):
            message = (
                f"{len(streak)} attempts in a row have failed on {node}, while other nodes play well. "
                f"List them with: kubectl get matches --field-selector status.node={node}"
            )
            avoided.append(AvoidedNode(name=node, until=streak[0].ended_at + AVOIDED_FOR, message=message))
    return avoided


def _latest_runs(matches: Iterable[Match]) -> dict[str, list[_Run]]:
    runs: dict[str, list[_Run]] = defaultdict(list)
    for match in matches:
        if DOCTOR_LABEL in (match.metadata.labels or {}):  # Its engine may be a stand-in.
            continue
        for attempt in match.status.attempts:
            if attempt.node and attempt.ended_at and attempt.fault and attempt.reason not in _NOT_THE_NODES:
                # A bot's fault earns no other attempt, so the match's verdict is that attempt's.
                suspects = {match.name} if attempt.fault.is_ours else blamed_bots(match)
                runs[attempt.node].append(_Run(attempt.ended_at, suspects))
    return {node: sorted(found, key=lambda run: run.ended_at)[::-1] for node, found in runs.items()}
