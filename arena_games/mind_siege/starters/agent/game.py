"""Mind Siege for the agent. The model sees a whole chain at once."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

TURNS_A_PLAN: int | None = None
SCANS: dict[str, Callable[[Json], object]] = {}
MOVE: Json = {
    "type": "object",
    "required": ["answers"],
    "properties": {
        "answers": {
            "type": "array",
            "description": "One for each puzzle, in order.",
            "maxItems": 16,
            "items": {"type": "integer", "minimum": 1, "maximum": 6},
        }
    },
}


def briefing(turn: Json) -> Json:
    return turn


def legal(move: Json, turn: Json) -> Json:
    if len(move["answers"]) != len(turn["puzzles"]):
        raise ValueError(f"give {len(turn['puzzles'])} answers, one for each puzzle")
    return move


def fallback(turn: Json) -> Json:
    return {"answers": [1] * len(turn["puzzles"])}
