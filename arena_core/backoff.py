"""How long to wait before trying again."""

import random


class Backoff:
    """Waits that double up to a bound, with jitter so that many callers drift apart."""

    def __init__(self, first_seconds: float, longest_seconds: float) -> None:
        self._first_seconds = first_seconds
        self._longest_seconds = longest_seconds
        self._ceiling_seconds = 0.0

    def next_seconds(self) -> float:
        self._ceiling_seconds = min(2 * self._ceiling_seconds or self._first_seconds, self._longest_seconds)
        return self._ceiling_seconds * random.uniform(0.5, 1)

    def reset(self) -> None:
        self._ceiling_seconds = 0
