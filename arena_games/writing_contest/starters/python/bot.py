from typing import Any


def choose(turn: dict[str, Any]) -> dict[str, Any]:
    entry = f"They told me: {turn['brief']} So here I sit, and the page is still white."
    return {"entry": entry[: turn["maxCharacters"]]}
