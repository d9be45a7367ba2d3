"""What a made-up game leaves behind. Each file says which attempt at which match it is from."""

import json
import zlib
from dataclasses import asdict, dataclass
from typing import Self

from arena_core.verdict import Reason, Verdict


@dataclass(frozen=True)
class Game:
    number: int
    """The match's, at the arena."""
    attempt: str
    bots: list[str]
    zips: list[str]
    """The digests of what the pod was given to play."""

    @classmethod
    def from_replay(cls, replay: bytes) -> Self | None:
        try:
            return cls(**json.loads(replay))
        except (ValueError, TypeError):
            return None

    @property
    def replay(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @property
    def winner(self) -> int:
        return 1 + zlib.crc32(self.replay) % 2

    @property
    def verdict(self) -> Verdict:
        return Verdict.played(self.winner, Reason.RULES, f"{self.attempt} is over.")

    def log_of(self, seat: int) -> bytes | None:
        """Only the winner has one, which halves the uploads and still shows seats that are swapped."""
        return f"Seat {seat} of {self.attempt}".encode() if seat == self.winner else None

    def remembered_in(self, data: bytes) -> bytes:
        """Bot Data lists the bot's matches, so one that is lost or counted twice shows there."""
        return b"%s %d" % (data, self.number)
