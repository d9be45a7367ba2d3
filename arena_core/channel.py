"""What is said on a match's live channel, between its proxy and its arena.

The proxy dials, and is the only one to remember anything. All that it sends is numbered, so after any break
the other side says how much it has, and gets the rest. The messages of one seat are also those of that seat's
own socket, which docs/reference/seats.md describes.
"""

import hashlib
import hmac
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from arena_core.lines import MAX_FRAME_CHARACTERS
from arena_core.model import Model
from arena_core.seats import SeatNumber

MAX_MESSAGE_BYTES = 4 * 2**20
MAX_FRAMES = 200_000
MAX_ATTEMPTS_A_CLAIM = 100
MAX_NOTE_CHARACTERS = 500
MAX_NOTES = 2000
NOTE, FALLBACK = "@note ", "@fallback"
NOTES_FILE = "notes.jsonl"
REFUSED = 4000
"""A socket that is closed with this code would be refused again."""

Count = Annotated[int, Field(ge=0, lt=2**53)]
Line = Annotated[str, Field(pattern=r"^[^\r\n]*$")]


class Address(Model):
    url: str
    key: str = Field(repr=False)


def is_aside(line: str) -> bool:
    """Whether a bot's line is for us, and so not for the engine."""
    return line == FALLBACK or f"{line} ".startswith(NOTE)


def key_for(token_digest: str, claim_id: str) -> str:
    """A client works it out by itself. It opens one claim's channel, so a match's pod may hold it."""
    return hmac.new(token_digest.encode(), f"channel {claim_id}".encode(), hashlib.sha256).hexdigest()


# From the proxy


class Open(Model):
    attempt: Annotated[int, Field(ge=1, le=MAX_ATTEMPTS_A_CLAIM)]
    run: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    """Drawn by the proxy. Attempts count from 1 again if an operator loses its records."""


class Frames(Model):
    type: Literal["frames"] = "frames"
    first: Annotated[int, Field(ge=0, le=MAX_FRAMES)]
    frames: Annotated[
        list[Annotated[str, Field(max_length=MAX_FRAME_CHARACTERS)]], Field(max_length=MAX_FRAMES)
    ]


class Asked(Model):
    number: Count
    """Which of the seat's moves is wanted, from 1."""
    until: str
    seconds: float


class Lines(Model):
    type: Literal["lines"] = "lines"
    seat: SeatNumber
    first: Count
    lines: list[str]
    is_oldest: bool | None = None
    """True if the lines before these are no longer kept."""
    prompt: str | None = None
    question: Asked | None = None


class Note(Model):
    step: Count
    text: Annotated[str, Field(max_length=MAX_NOTE_CHARACTERS)]
    is_advice: bool | None = None


class Notes(Model):
    type: Literal["notes"] = "notes"
    seat: SeatNumber
    first: Count
    notes: list[Note]


FromProxy = Frames | Lines | Notes
FROM_PROXY: TypeAdapter[FromProxy] = TypeAdapter(Annotated[FromProxy, Field(discriminator="type")])


# To the proxy


class Ready(Model):
    frames: Count
    """How many of this attempt's the arena has."""


class Resume(Model):
    """Somebody is at the seat, and has so much."""

    type: Literal["resume"] = "resume"
    seat: SeatNumber
    lines: Count
    notes: Count


class Move(Model):
    type: Literal["move"] = "move"
    seat: SeatNumber = 0
    question: Count
    lines: Annotated[list[Line], Field(min_length=1, max_length=256)]


class Advice(Model):
    type: Literal["advice"] = "advice"
    seat: SeatNumber = 0
    text: Annotated[str, Field(min_length=1, max_length=MAX_NOTE_CHARACTERS)]


class Resign(Model):
    type: Literal["resign"] = "resign"
    seat: SeatNumber = 0


ToProxy = Resume | Move | Advice | Resign
TO_PROXY: TypeAdapter[ToProxy] = TypeAdapter(Annotated[ToProxy, Field(discriminator="type")])
