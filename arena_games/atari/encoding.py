"""Atari in numbers, for training. A trained bot carries this file, so it imports nothing of ours."""

import zlib
from base64 import b64decode
from typing import Any

Json = dict[str, Any]

_DIAGONALS = ("upright", "upleft", "downright", "downleft")
_DIRECTIONS = ("up", "right", "left", "down", *_DIAGONALS)
ACTIONS = ("noop", "fire", *_DIRECTIONS, *(f"{direction}fire" for direction in _DIRECTIONS))


def observe(turn: Json) -> list[float]:
    """The memory, and then whether this is the second seat, since both see the same."""
    return [*(byte / 255 for byte in turn["memory"]), turn["seat"] - 1.0] if "memory" in turn else []


def picture(turn: Json) -> tuple[int, int, bytes] | None:
    """The height, the width, and a shade of grey for each pixel."""
    if "pixels" not in turn:
        return None
    return turn["height"], turn["width"], zlib.decompress(b64decode(turn["pixels"]))


def legal(turn: Json) -> list[bool]:
    return [True] * len(ACTIONS)


def move(turn: Json, action: int) -> Json:
    return {"action": action}


def label(turn: Json, played: Json, after: Json) -> int:
    return int(after["action"])


def score(frame: Json, seat: int) -> float:
    """The game's own points, less those of an opponent."""
    return float(2 * frame["scores"][seat - 1] - sum(frame["scores"]))
