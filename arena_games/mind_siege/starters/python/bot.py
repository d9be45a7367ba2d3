from typing import Any


def choose(turn: dict[str, Any]) -> dict[str, Any]:
    return {"answers": [solve(text) for text in turn["puzzles"]]}


def solve(text: str) -> int:
    """A guess. Each puzzle but the first also needs the answer to the one before."""
    return len(text) % 6 + 1
