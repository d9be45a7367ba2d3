"""Moves the joystick at random, four times a second. Its seat and the step seed the choice."""

import json
import random
import sys
from typing import Any


def choose(turn: dict[str, Any]) -> dict[str, Any]:
    return {"action": random.Random(f"{turn['seat']}/{turn['step'] // 4}").randrange(18)}


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] != "end":
            print(json.dumps(choose(message) if message["type"] == "turn" else {}), flush=True)
