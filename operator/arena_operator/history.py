"""The matches that finished last. What is learnt from them is worked out afresh, so it survives a restart."""

from collections.abc import Iterable, Iterator

from arena_core.resources.match import Match
from arena_core.verdict import Fault

KEPT = 500


class History:
    def __init__(self) -> None:
        self._matches: dict[str, Match] = {}

    def note(self, matches: Iterable[Match]) -> None:
        known = self._matches | {match.metadata.uid: match for match in matches if match.is_done}
        in_order = sorted(known.values(), key=lambda match: str(match.status.finished_at))
        self._matches = {match.metadata.uid: match for match in in_order[-KEPT:]}

    def __iter__(self) -> Iterator[Match]:
        """Oldest first."""
        return iter(self._matches.values())


def blamed_bots(match: Match, fault: Fault) -> set[str]:
    first, second = (seat.name for seat in match.spec.seats)
    return {Fault.SEAT1: {first}, Fault.SEAT2: {second}, Fault.BOTH: {first, second}}.get(fault, set())
