"""The writing contest for the agent."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

TURNS_A_PLAN: int | None = None
SCANS: dict[str, Callable[[Json], object]] = {}
MOVE: Json = {
    "type": "object",
    "required": ["entry"],
    "properties": {"entry": {"type": "string", "description": "Your whole text, and nothing else."}},
}


def briefing(turn: Json) -> Json:
    return turn


def legal(move: Json, turn: Json) -> Json:
    entry = move["entry"].encode(errors="replace").decode().strip()
    if not 0 < len(entry) <= turn["maxCharacters"]:
        raise ValueError(f"`entry` has {len(entry)} characters, and may have 1 to {turn['maxCharacters']}")
    return {"entry": entry}


def fallback(turn: Json) -> Json:
    return {"entry": "-"}
