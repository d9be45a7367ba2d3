"""Guesses. The puzzles seed the choice, so a game can be played again."""

import json
import random
import sys
from typing import Any


def choose(turn: dict[str, Any]) -> dict[str, Any]:
    return {"answers": [random.Random(text).randint(1, 6) for text in turn["puzzles"]]}


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] != "end":
            print(json.dumps(choose(message) if message["type"] == "turn" else {}), flush=True)
