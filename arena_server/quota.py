from dataclasses import astuple, dataclass
from typing import Self

MAX_FILE_BYTES = 5 * 2**30
"""Of a result's files, and of staff's maps. It is what the cache takes, and what S3 copies at once."""


@dataclass(frozen=True)
class Quota:
    """What one author may have. The defaults are those of aiarena.net's free tier."""

    file_bytes: int = 50 * 2**20
    """Of a Bot Zip, and of Bot Data that the author sends."""
    bots: int = 20
    entries: int = 4
    requests: int = 30
    """In any 30 days."""
    rooms: int = 50
    """In which to have a seat, in any 24 hours."""

    def raised_to(self, tier: str) -> Self:
        """This is the free tier's, and a supporter never gets less."""
        return type(self)(*map(max, astuple(self), astuple(_SUPPORTERS.get(tier, self))))


_SUPPORTERS = {
    tier: Quota(file_bytes=mebibytes * 2**20, bots=0, entries=entries, requests=requests, rooms=0)
    for tier, mebibytes, entries, requests in [
        ("bronze", 100, 4, 80),
        ("silver", 200, 8, 200),
        ("gold", 300, 16, 600),
        ("platinum", 400, 32, 2000),
        ("diamond", 500, 9999, 8000),
    ]
}
