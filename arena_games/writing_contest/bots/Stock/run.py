"""Puts the brief's subject into the same few lines, whatever else it asks for."""

import json
import sys
from typing import Any

LINES = "Nobody had asked for {0}.\nStill it came, as such things do.\nNow we could not do without {0}."


def choose(turn: dict[str, Any]) -> dict[str, Any]:
    subject = turn["brief"].partition(" about ")[2].partition(".")[0] or "it"
    return {"entry": LINES.format(subject)[: turn["maxCharacters"]]}


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] != "end":
            print(json.dumps(choose(message) if message["type"] == "turn" else {}), flush=True)
