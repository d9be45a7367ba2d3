"""What the real game and the stand-in have in common. arena_core.starcraft has the proxy's view of it."""

import asyncio
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

SEATS = (1, 2)
LOOPBACK = "127.0.0.1"
MAP_SUFFIX = ".SC2Map"


class RefusalError(Exception):
    """No game can be played until a person changes something. Its text is the cause and the next step."""


class SettingError(RefusalError):
    def __init__(self, key: str, value: str, advice: str) -> None:
        super().__init__(f"The starcraft setting {key} cannot be {value[:200]!r}. {advice}")


class EngineLostError(Exception):
    """A seat's engine has ended, or never began to listen."""


@dataclass(frozen=True)
class Map:
    file_name: str
    source: Path | None
    """The file to play on. Without one, the map must be installed."""


@dataclass(frozen=True)
class Start:
    seed: int
    settings: dict[str, str]
    map: Map | None

    @classmethod
    def parse(cls, line: bytes) -> Self:
        message = json.loads(line)
        if message["version"] != 1:
            raise RefusalError(
                f"This engine speaks version 1 of the protocol, not {message['version']}. "
                "Rebuild the game's image from the operator's release."
            )
        chosen = None
        if given := message.get("map"):
            source = Path(given["path"]) if given.get("path") else None
            chosen = Map(given["name"].removesuffix(MAP_SUFFIX) + MAP_SUFFIX, source)
        return cls(message["seed"], message["settings"], chosen)


@dataclass(frozen=True)
class Engines:
    """One for each seat, both listening."""

    ports: list[int]
    map_path: str
    is_stand_in: bool
    loss: asyncio.Future[str]
    """Says which of them ended first, and how."""
