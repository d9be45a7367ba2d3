from typing import Any

UP_FIRE, RIGHT_FIRE, LEFT_FIRE, DOWN_FIRE = 10, 11, 12, 13


def choose(turn: dict[str, Any]) -> dict[str, Any]:
    """Go round in a square, and let go of the button now and then."""
    action = (RIGHT_FIRE, DOWN_FIRE, LEFT_FIRE, UP_FIRE)[turn["step"] // 15 % 4]
    return {"action": action if turn["step"] % 3 else 0}
