"""One game in progress, without I/O. The engine, the training environments and replays all drive this."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import Field

from arena_core.model import Model
from arena_core.seats import TWO_SEATS
from arena_games.dialogue import Advice, Message
from arena_games.game_tables import spans

REPLAY_VERSION = 1
_LINE_CHARACTERS = 80

Seconds = Annotated[float, Field(gt=0, le=86_400)]


class Settings(Model):
    """Defaults are in each game's game.yaml. Bots are told all of these."""

    start_seconds: Seconds
    move_seconds: Seconds


class SeatCountError(ValueError):
    """The settings do not suit this number of seats. Its text says what to change."""

    @classmethod
    def of(cls, game: str, counts: Sequence[int], seat_count: int) -> Self:
        bots = f"{spans(counts)} bot{'s' * (list(counts) != [1])}"
        return cls(f"{game} needs {bots}, not {seat_count}. Change the bots or the game")


class UnplayableError(Exception):
    """The game lacks something that it needs. Its text is public, and says what to do."""


class IllegalMoveError(Exception):
    """Its text goes to the bot alone."""


@dataclass(frozen=True)
class Ending:
    winner: int | None
    reason: Literal["Rules", "StepLimit", "Surrender", "Crash", "Timeout", "IllegalMove"]
    message: str
    """Public, so it never quotes a bot."""
    standings: Message = field(default_factory=dict)
    """`ranks`, `scores`, `faults` and any `teams`, which the referee adds unless there are two seats."""


S = TypeVar("S", bound=Settings)
M = TypeVar("M", bound=Model)


class Rules(ABC, Generic[S, M]):
    name: ClassVar[str]
    is_real_time: ClassVar[bool] = False
    """Then a late bot does not lose: it is left out of `play` until it answers."""
    has_frames_in_replay: ClassVar[bool] = True
    """If not, the referee keeps none, and `Record.frames` is empty."""
    has_moves_in_replay: ClassVar[bool] = True
    """Likewise for `Record.moves`, in a game that writes its replay from its own notes."""
    how_to_move: ClassVar[str] = "Answer with a move in JSON, as the rules say."
    """Ends a person's prompt."""
    settings_model: type[S]
    move_model: type[M]

    def __init__(self, seed: int, settings: S, seat_count: int = 2) -> None:
        """May raise `SeatCountError`, and like `play` `UnplayableError`."""
        self.seed, self.settings = seed, settings
        self.seats = tuple(range(1, seat_count + 1))

    @property
    def has_two_seats(self) -> bool:
        """Then bots and replays get no field that was added for other counts."""
        return self.seats == TWO_SEATS

    @property
    @abstractmethod
    def movers(self) -> tuple[int, ...]:
        """The seats that are to move now. None are once the game is over."""

    @abstractmethod
    def view(self, seat: int) -> Message:
        """All that this seat may know now. It is also asked of a seat that is not to move, and at the end."""

    def prompt(self, seat: int) -> str:
        """The view, for a person to read."""
        return "\n".join(f"{name}: {_readable(value)}" for name, value in self.view(seat).items())

    def typed(self, text: str) -> Message:
        """The move that a person means by words that are not JSON. Raises `ValueError`."""
        [field] = self.move_model.model_fields
        return {field: json.loads(text)}

    def check(self, seat: int, move: M) -> None:
        """Raise `IllegalMoveError`, or return. Neither changes the game."""

    @abstractmethod
    def play(self, moves: Mapping[int, M]) -> None:
        """Take one step with moves that have passed `check`."""

    def mistakes(self) -> Mapping[int, str]:
        """The seats whose moves turned out illegal only in `play`, each with words for its bot alone."""
        return {}

    @abstractmethod
    def frame(self) -> Message:
        """What anybody may see now."""

    @abstractmethod
    def ending(self, names: Sequence[str]) -> Ending:
        """How the game ended, once there are no movers. Unless it has two seats, the referee says who won."""

    def scores(self) -> Mapping[int, float]:
        """Each seat's, at any step. Higher is better. A game of exactly two seats needs none."""
        raise NotImplementedError

    def teams(self) -> list[int] | None:
        """In a game of partners, a number for each seat that its partners share. It is asked at the end."""
        return None

    def default_move(self, seat: int) -> M:
        """What is played for a seat that is out. A game of exactly two seats needs none."""
        raise NotImplementedError

    def drop(self, seat: int) -> None:
        """The seat is out, and two or more play on. This leaves `movers` as it is."""

    def full_frame(self) -> Message:
        """A frame for the replay, where nothing is secret any more."""
        return self.frame()

    def replay(self, record: "Record[M]") -> str:
        document = {
            "version": REPLAY_VERSION,
            "game": self.name,
            "names": record.names,
            "seed": self.seed,
            "settings": self.settings.to_wire(),
            "winner": record.ending.winner,
            **record.ending.standings,
            "message": record.ending.message,
            "moves": [{seat: move.to_wire() for seat, move in moves.items()} for moves in record.moves],
            "frames": record.frames,
            **({"advice": [each._asdict() for each in record.advice]} if record.advice else {}),
        }
        return compact(document)

    @classmethod
    def recorded(cls, replay: str) -> tuple[Self, list[dict[int, M]]]:
        """A replay's game at its start, and the moves of each step. Raises `ValueError` for other text."""
        document = json.loads(replay)
        kind = (document.get("game"), document.get("version")) if isinstance(document, dict) else None
        if kind != (cls.name, REPLAY_VERSION):
            raise ValueError(f"it is not a version {REPLAY_VERSION} replay of {cls.name}")
        settings = cls.settings_model.model_validate(document["settings"])
        game = cls(document["seed"], settings, len(document["names"]))
        return game, [
            {int(seat): game.move_model.model_validate(move) for seat, move in moves.items()}
            for moves in document["moves"]
        ]


@dataclass(frozen=True)
class Record(Generic[M]):
    names: Sequence[str]
    moves: Sequence[Mapping[int, M]]
    frames: Sequence[Message]
    """The start, and then one after each step."""
    ending: Ending
    advice: Sequence[Advice] = ()


def _readable(value: object) -> str:
    if isinstance(value, str):
        return f"\n{value}" if "\n" in value else value
    if isinstance(value, list) and len(json.dumps(value)) > _LINE_CHARACTERS:
        return "".join(f"\n  {_readable(each)}" for each in value)
    return json.dumps(value)


def compact(message: Message) -> str:
    return json.dumps(message, separators=(",", ":"))
