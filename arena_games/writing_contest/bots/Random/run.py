"""Shuffles the words of the brief."""

import json
import random
import sys
from typing import Any


def choose(turn: dict[str, Any]) -> dict[str, Any]:
    words = turn["brief"].split()
    random.Random(turn["brief"]).shuffle(words)
    return {"entry": " ".join(words)[: turn["maxCharacters"]]}


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] != "end":
            print(json.dumps(choose(message) if message["type"] == "turn" else {}), flush=True)
