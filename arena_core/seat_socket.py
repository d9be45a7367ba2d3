"""A seat's own socket, without I/O. Our arena and `arenactl play me` both serve it through this."""

from collections import deque
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from arena_core.channel import Advice, Count, Lines, Move, Notes, Resign, Resume, ToProxy
from arena_core.errors import InputError
from arena_core.model import Model, first_mistake
from arena_core.seats import SeatNumber

MAX_BYTES = 2**16
# Of those that answer no open question. The game itself bounds the others.
MAX_UNASKED, UNASKED_SECONDS = 20, 10

Role = Literal["player", "advisor", "author"]
"""An author reads their bot's notes. An advisor also sees its lines, and may advise it."""


class Join(Model):
    type: Literal["join"] = "join"
    ticket: Annotated[str, Field(max_length=100, repr=False)]
    holder: Annotated[str, Field(pattern=r"^[\w-]{8,64}$")]
    """Drawn by the client, and the same when it joins again."""
    lines: Count = 0
    notes: Count = 0
    frames: bool = False


class Welcome(Model):
    type: Literal["welcome"] = "welcome"
    game: str
    seat: SeatNumber
    role: Role
    names: list[str]


class Over(Model):
    type: Literal["end"] = "end"
    message: str
    rank: int | None = None
    """None if the match counts for nobody."""
    at_fault: bool | None = None


class Refusal(Model):
    type: Literal["refusal"] = "refusal"
    reason: str
    message: str


_FROM_HOLDER: TypeAdapter[Move | Advice | Resign] = TypeAdapter(
    Annotated[Move | Advice | Resign, Field(discriminator="type")]
)
_ALLOWED: dict[Role, tuple[type, ...]] = {"player": (Move, Resign), "advisor": (Advice,), "author": ()}


def read_join(text: str) -> Join:
    try:
        return Join.model_validate_json(_bounded(text))
    except ValidationError as error:
        raise _bad_message(error) from None


class SeatSession:
    """Passes each line on once and in order, and nothing that the role may not see or say."""

    def __init__(self, seat: SeatNumber, role: Role, join: Join) -> None:
        self._seat, self._role = seat, role
        self._lines, self._notes = join.lines, join.notes
        self._question: int | None = None
        self._unconfirmed: Move | Resign | None = None
        self._unasked_at: deque[float] = deque(maxlen=MAX_UNASKED)

    def resumption(self) -> list[ToProxy]:
        """It mends whatever was lost either way, and is safe to send at any time."""
        resume = Resume(seat=self._seat, lines=self._lines, notes=self._notes)
        return [self._unconfirmed, resume] if self._unconfirmed else [resume]

    def from_holder(self, text: str, now: float) -> ToProxy:
        """Raises InputError, which ends the connection."""
        try:
            message = _FROM_HOLDER.validate_json(_bounded(text)).but(seat=self._seat)
        except ValidationError as error:
            raise _bad_message(error) from None
        if not isinstance(message, _ALLOWED[self._role]):
            raise InputError("NotAllowed", f"The {self._role}'s ticket allows no {message.type}.")
        if isinstance(message, Move) and message.question == self._question:
            self._question, self._unconfirmed = None, message
            return message
        # On a new connection, a move may come ahead of its question.
        if isinstance(message, Resign) or (isinstance(message, Move) and self._unconfirmed is None):
            self._unconfirmed = message
        if len(self._unasked_at) == MAX_UNASKED and now - self._unasked_at[0] < UNASKED_SECONDS:
            limit = f"{MAX_UNASKED} messages in {UNASKED_SECONDS} s"
            raise InputError(
                "TooFast", f"You may send {limit} that answer no question. Wait, and join again."
            )
        self._unasked_at.append(now)
        return message

    def from_proxy(self, message: Lines | Notes) -> Lines | Notes | None:
        """None where the holder is to hear nothing. After a gap, the next resumption brings it all again."""
        if isinstance(message, Notes):
            if not message.first <= self._notes < message.first + len(message.notes):
                return None
            fresh = message.but(first=self._notes, notes=message.notes[self._notes - message.first :])
            self._notes += len(fresh.notes)
            return fresh
        first = max(message.first, self._lines)
        is_outdated = message.first + len(message.lines) < self._lines
        if self._role == "author" or is_outdated or (first > self._lines and not message.is_oldest):
            return None
        lines = message.lines[first - message.first :]
        self._lines, question = first + len(lines), message.question
        if question and isinstance(self._unconfirmed, Move) and question.number == self._unconfirmed.question:
            question = None  # Its answer is on the way.
        self._question = question.number if question else None
        return message.but(first=first, lines=lines, question=question)


def _bounded(text: str) -> str:
    if len(text) > MAX_BYTES or len(text.encode(errors="replace")) > MAX_BYTES:
        raise InputError("TooLarge", f"A message has at most {MAX_BYTES} bytes. Send less.")
    return text


def _bad_message(error: ValidationError) -> InputError:
    return InputError("BadMessage", f"{first_mistake(error)[:200]}. See docs/reference/seats.md.")
