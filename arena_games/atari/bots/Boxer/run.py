"""For Boxing, by its memory: keeps at arm's length, level with the opponent's head, and punches."""

import json
import sys
from typing import Any

XS, YS = 32, 34  # Each address is the first seat's, and the next one the second's.
REACH, SHOULDER = 26, 12
# By the step across and the step down.
MOVES = {
    (0, 0): 0,
    (0, -1): 2,
    (1, 0): 3,
    (-1, 0): 4,
    (0, 1): 5,
    (1, -1): 6,
    (-1, -1): 7,
    (1, 1): 8,
    (-1, 1): 9,
}


def towards(offset: int, wanted: int) -> int:
    """The step that brings the distance to the opponent nearer to the one that is wanted."""
    miss = abs(offset) - wanted
    return 0 if abs(miss) <= 2 else 1 if (miss > 0) == (offset > 0) else -1


def choose(turn: dict[str, Any]) -> dict[str, Any]:
    if "memory" not in turn:
        return {"action": turn["step"] % 2}
    memory, own = turn["memory"], turn["seat"] - 1
    across, down = (memory[address + 1 - own] - memory[address + own] for address in (XS, YS))
    action = MOVES[towards(across, REACH), towards(down, SHOULDER)]
    if abs(across) <= REACH + 6 and turn["step"] % 4 < 2:
        action = action + 8 if action else 1
    return {"action": action}


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] != "end":
            print(json.dumps(choose(message) if message["type"] == "turn" else {}), flush=True)
