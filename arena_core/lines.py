"""The `lines` protocol between a game's engine and the proxy. docs/reference/games.md is its manual."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, TypeAdapter, ValidationInfo, model_validator

from arena_core.model import Model
from arena_core.ranks import order_by_score
from arena_core.seats import MAX_SEATS, SeatNumber, seat_numbers
from arena_core.verdict import Score

VERSION = 1
MAX_FRAME_CHARACTERS = 32_768
MAX_PROMPT_CHARACTERS = 100_000


# From the proxy


class Occupant(Model):
    name: str
    options: dict[str, str] | None = None
    kept: bool | None = None
    """True if the bot still runs from an earlier game, which had these options and settings."""
    person: bool | None = None
    """True for somebody who types or clicks. They need no greeting, and deserve another try."""


class MapFile(Model):
    name: str
    path: str | None = None


class Start(Model):
    type: Literal["start"] = "start"
    version: int = VERSION
    seed: int
    settings: dict[str, str]
    seats: list[Occupant]
    map: MapFile | None = None
    keep_alive: bool | None = None
    """True if the engine may answer with `End.keep`."""


class Reply(Model):
    seat: SeatNumber
    status: Literal["ok", "timeout", "gone"]
    """`gone` is final: the bot has exited, or was stopped at a limit."""
    lines: list[str] = []
    """With `ok`, what the bot wrote since its last reply. The last line is the one that ended this reply."""
    seconds: float
    thinking_seconds: float | None = None
    """The most that the seat may take over its next question, whatever time the engine gives it."""
    advised: bool | None = None
    """True if its author has advised the bot since its last reply."""


class Replies(Model):
    type: Literal["replies"] = "replies"
    replies: list[Reply]


# From the engine. These are read with the match's number of seats as their context.


def _seat_count(info: ValidationInfo) -> int | None:
    return info.context if isinstance(info.context, int) else None


def _in_the_match(seat: SeatNumber, info: ValidationInfo) -> SeatNumber:
    if not 1 <= seat <= (last := _seat_count(info) or MAX_SEATS):
        raise ValueError(f"give a seat from 1 to {last}")
    return seat


KnownSeat = Annotated[SeatNumber, Field(strict=True), AfterValidator(_in_the_match)]
Prompt = Annotated[str, Field(max_length=MAX_PROMPT_CHARACTERS)]
FaultWord = Literal["Crash", "Timeout", "IllegalMove"]


class Question(Model):
    seat: KnownSeat
    send: list[str] = []
    until: str = ""
    """The reply ends with the first line that is not blank and starts with this."""
    timeout_seconds: Annotated[float, Field(ge=0)]
    prompt: Prompt | None = None
    """What a person reads, in place of `send`."""
    recap: list[str] | None = None
    """What a bot that has been restarted gets, in place of all that it was sent since its last reply."""


class Ask(Model):
    type: Literal["ask"]
    questions: Annotated[list[Question], Field(min_length=1, max_length=MAX_SEATS)]
    step: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """The step being played, from 1. Step 0 is set-up: its time is not counted, and no bot can lose in it."""
    frame: Annotated[str, Field(max_length=MAX_FRAME_CHARACTERS)] | None = None
    """What anybody may see of the game now, for its viewer."""

    @model_validator(mode="after")
    def _one_question_a_seat(self) -> Self:
        if len({question.seat for question in self.questions}) < len(self.questions):
            raise ValueError("an ask has at most one question for each seat")
        return self


class Tell(Model):
    type: Literal["tell"]
    seat: KnownSeat
    send: list[str]
    prompt: Prompt | None = None


class End(Model):
    type: Literal["end"]
    winner: KnownSeat | None = None
    ranks: list[Annotated[int, Field(strict=True)]] | None = None
    """In place of `winner`. 1 is best, and equal ranks tie."""
    scores: list[Annotated[Score, Field(strict=True)]] | None = None
    """With neither `ranks` nor `winner`, the higher score ranks better, or the higher total of a team."""
    teams: list[Annotated[int, Field(strict=True, ge=0, le=MAX_SEATS)]] | None = None
    faults: list[FaultWord | None] | None = None
    reason: Literal["Rules", "StepLimit", "Surrender", FaultWord]
    """Where no seat is known to be at fault, the last three blame those that rank last."""
    message: Annotated[str, Field(max_length=500)]
    steps: Annotated[int, Field(ge=0, lt=2**31)]
    replay: str = ""
    keep: Annotated[list[KnownSeat], Field(max_length=MAX_SEATS)] | None = None
    """The seats whose bots are ready for another game. With a list, the engine waits for a `start` too."""

    @model_validator(mode="after")
    def _fits_the_seats(self, info: ValidationInfo) -> Self:
        if (count := _seat_count(info)) is None:
            return self
        for field in ("ranks", "scores", "teams", "faults"):
            if (values := getattr(self, field)) is not None and len(values) != count:
                raise ValueError(f"give {count} {field}, one for each seat, and not {len(values)}")
        if self.ranks and self.winner:
            raise ValueError("give ranks or a winner, and not both")
        if not all(1 <= rank <= count for rank in self.ranks or ()):
            raise ValueError(f"give ranks from 1 to {count}")
        if self.teams and len(set(zip(self.teams, self.order(count), strict=True))) > len(set(self.teams)):
            raise ValueError("give the seats of a team the same rank")
        return self

    def order(self, seat_count: int) -> Sequence[float]:
        """A number for each seat, of which a lower one is better."""
        if self.ranks:
            return self.ranks
        teams = self.teams or seat_numbers(seat_count)
        if self.winner:
            return [team != teams[self.winner - 1] for team in teams]
        return order_by_score(self.scores or [0] * seat_count, teams)


class Refuse(Model):
    """The engine cannot play with these settings, or with this version of the protocol."""

    type: Literal["refuse"]
    message: Annotated[str, Field(max_length=500)]


EngineMessage = Ask | Tell | End | Refuse
ENGINE_MESSAGES: TypeAdapter[EngineMessage] = TypeAdapter(
    Annotated[EngineMessage, Field(discriminator="type")]
)
