"""Who wins a stand-in's game, and when. Both seats share one clock, which waits for the slower."""

from dataclasses import dataclass, field

from s2clientprotocol.sc2api_pb2 import Defeat, Result, Tie, Victory

from arena_games.starcraft.hosting import SEATS

ATTACK_LOOPS = 448
# The general Attack, and the abilities that the game's data remaps to it.
ATTACK_ABILITIES = frozenset({3674, 19, 23, 1682, 2048, 3771})


def other(seat: int) -> int:
    return 3 - seat


@dataclass
class Contest:
    limit_loops: int
    loop: int = 0
    results: dict[int, Result.ValueType] = field(default_factory=dict)
    """By seat, once the game is over."""
    _stepped_to: dict[int, int] = field(default_factory=lambda: dict.fromkeys(SEATS, 0))
    _first_attackers: set[int] = field(default_factory=set)
    _attack_lands_at: int | None = None

    def attack(self, seat: int) -> None:
        if self._attack_lands_at in (None, self.loop + ATTACK_LOOPS):
            self._attack_lands_at = self.loop + ATTACK_LOOPS
            self._first_attackers.add(seat)

    def step(self, seat: int, loops: int) -> None:
        if self.results:
            return
        self._stepped_to[seat] = self.loop + loops
        self.loop = min(
            *self._stepped_to.values(), self._attack_lands_at or self.limit_loops, self.limit_loops
        )
        if self.loop == self._attack_lands_at:
            self._end(self._first_attackers)
        elif self.loop == self.limit_loops:
            self._end(set())

    def has_finished_step(self, seat: int) -> bool:
        return bool(self.results) or self.loop >= self._stepped_to[seat]

    def leave(self, seat: int) -> None:
        if not self.results:
            self._end({other(seat)})

    def _end(self, winners: set[int]) -> None:
        for seat in SEATS:
            self.results[seat] = Tie if len(winners) != 1 else Victory if seat in winners else Defeat
