"""Rewards to choose from. Each gets the game's own reward, the turns before and after, and `info`."""

from typing import Any

Json = dict[str, Any]


def lead(gain: float, before: Json, after: Json, info: Json) -> float:
    """The game's own: the change in the seat's lead."""
    return gain


def win(gain: float, before: Json, after: Json, info: Json) -> float:
    """Only the result. It is what counts, and the slowest to learn from."""
    winner = info.get("winner")
    return 0.0 if not winner else 1.0 if winner == info["seat"] else -1.0


def shaped(gain: float, before: Json, after: Json, info: Json) -> float:
    """The lead shows the way, and the result is the goal."""
    return gain + win(gain, before, after, info)
