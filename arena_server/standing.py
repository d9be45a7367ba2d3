"""One row of a competition's standings. It needs no Django, so that commands can print it."""

from arena_core.model import Model


class Standing(Model):
    name: str
    matches: int
    """Wins, ties and losses. A match that failed or was cancelled is none of them."""
    wins: int
    ties: int
    losses: int
    points: float
