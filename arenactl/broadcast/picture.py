"""The size and rate of a video."""

import re
from dataclasses import dataclass
from typing import Self

from arena_core.errors import InputError

_SIDES = range(180, 2161 * 2, 2)


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    rate: int
    """Frames a second."""

    @classmethod
    def parse(cls, size: str, rate: int) -> Self:
        found = re.fullmatch("([0-9]{3,4})x([0-9]{3,4})", size)
        if not found or not all(int(side) in _SIDES for side in found.groups()):
            raise InputError("BadSize", "Write --size like 1280x720, with even numbers from 180 to 4320.")
        return cls(int(found[1]), int(found[2]), rate)
