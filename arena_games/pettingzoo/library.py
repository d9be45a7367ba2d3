"""What PettingZoo does not say of its games. It is an extra, so nothing imports it before it is needed.

A setting only chooses an entry here. It never names a module, a file or an argument.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from arena_core.seats import MAX_SEATS
from arena_games.pettingzoo import pictures

ADVICE = "Choose another from docs/reference/pettingzoo-games.md"


@dataclass(frozen=True)
class Entry:
    picture: Callable[[Any], str] | None = None
    """Of the unwrapped game, with all of its secrets."""
    hides_nothing: bool = False
    seat_counts: Sequence[int] = (2,)
    arguments: Callable[[int], dict[str, int]] = lambda seat_count: {}
    is_cooperative: bool = False
    idle_action: int | None = None
    """What is played for a seat that is out, if it is legal."""
    pass_action: int | None = None
    """In a game that is scored only once all have passed."""
    seed_bits: int = 64


_ANY, _TWO_OR_MORE = range(1, MAX_SEATS + 1), range(2, MAX_SEATS + 1)
GAMES = {
    "chess_v6": Entry(pictures.chess, hides_nothing=True),
    "connect_four_v3": Entry(pictures.discs, hides_nothing=True),
    "go_v6": Entry(pictures.go, hides_nothing=True, pass_action=19 * 19),
    "tictactoe_v3": Entry(pictures.discs, hides_nothing=True),
    "rps_v2": Entry(),
    "leduc_holdem_v4": Entry(pictures.cards),
    "texas_holdem_v4": Entry(
        pictures.cards,
        seat_counts=_TWO_OR_MORE,
        arguments=lambda count: {"num_players": count},
        idle_action=2,
    ),
    "texas_holdem_no_limit_v6": Entry(
        pictures.cards,
        seat_counts=_TWO_OR_MORE,
        arguments=lambda count: {"num_players": count},
        idle_action=0,
    ),
    "hanabi_v5": Entry(
        pictures.hanabi,
        seat_counts=range(2, 6),
        arguments=lambda count: {"players": count},
        is_cooperative=True,
        seed_bits=31,
    ),
    "knights_archers_zombies_v11": Entry(
        seat_counts=_ANY,
        arguments=lambda count: {"num_archers": count - count // 2, "num_knights": count // 2},
        idle_action=5,
    ),
    "pursuit_v6": Entry(
        pictures.pursuit,
        seat_counts=_ANY,
        arguments=lambda count: {"n_pursuers": count},
        is_cooperative=True,
        idle_action=4,
    ),
}
_PICTURES = "that game's observations are pictures, which are too large to send as JSON"
_OBSTACLES = {
    "cooperative_pong_v6": _PICTURES,
    "pistonball_v6": _PICTURES,
    "multiwalker_v10": "that game needs Box2D, which our extra leaves out",
}


def registered() -> dict[str, str]:
    """The package's ids, by names such as `go_v6`. Raises `ValueError`."""
    # The extra `train` brings PettingZoo without what its games need.
    if not all(map(find_spec, ("pettingzoo", "pygame", "rlcard", "shimmy"))):
        raise ValueError("PettingZoo's games are not installed. Install arena-operator's extra `pettingzoo`")
    import pettingzoo  # type: ignore[import-untyped]

    return {f"{spec.name}_v{spec.version}": spec.id for spec in pettingzoo.aec_registry.values()}


def check(name: str) -> None:
    """Raises `ValueError`, with the next step, unless the game can be played."""
    if name not in (ids := registered()):
        raise ValueError("PettingZoo has no such game. Name one such as connect_four_v3 or texas_holdem_v4")
    if ids[name].startswith("atari/"):
        raise ValueError(f"that game needs an Atari ROM, and is one for the game `atari`. {ADVICE}")
    if name not in GAMES:
        raise ValueError(f"{_OBSTACLES.get(name, 'that game is newer than this adapter')}. {ADVICE}")
