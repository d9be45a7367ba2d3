"""Any game of TextArena that plays without a network. Seat 1 is its player 0."""

import traceback
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Annotated

from pydantic import Field, field_validator

from arena_core.model import Model
from arena_core.seats import MAX_SEATS, seat_numbers
from arena_games.dialogue import Message
from arena_games.json_games.rules import Ending, Rules, SeatCountError, Settings, compact
from arena_games.json_games.standings import ending_by_score
from arena_games.textarena import library
from arena_games.textarena.environment import Environment, Note, PlayerCountError
from arena_games.textarena.speech import on_one_line

MAX_MOVE_BYTES = 1000
MAX_MOVES_IN_A_ROW = 100
# As JSON. They keep a frame within `lines`' limit, and the replay within the engine's memory.
MAX_FRAME_CHARACTERS = 30_000
MAX_REPLAY_CHARACTERS = 8_000_000
GAME_FAILED = "the game failed on this move"
UNFINISHED_SCORE = -1  # TextArena's worst, so that a lone bot gains nothing by stalling.


class ArenaSettings(Settings):
    env: str
    max_steps: Annotated[int, Field(ge=1, le=2000)]

    @field_validator("env")
    @classmethod
    def _plays(cls, name: str) -> str:
        library.check(name)
        return name


class Move(Model):
    action: str

    @field_validator("action")
    @classmethod
    def _is_a_short_line(cls, text: str) -> str:
        if len(text.encode()) > MAX_MOVE_BYTES:
            raise ValueError(f"give at most {MAX_MOVE_BYTES} bytes of UTF-8")
        return on_one_line(text)


class TextArena(Rules[ArenaSettings, Move]):
    name = "textarena"
    how_to_move = ""
    settings_model = ArenaSettings
    move_model = Move

    def __init__(self, seed: int, settings: ArenaSettings, seat_count: int = 2) -> None:
        super().__init__(seed, settings, seat_count)
        try:
            self._game = Environment(settings.env, seed, seat_count)
        except PlayerCountError:
            raise SeatCountError.of(settings.env, seat_counts(settings.env), seat_count) from None
        self.step = 0
        self._prompts = dict.fromkeys(self.seats, "")
        self._unread: dict[int, list[Note]] = {seat: [] for seat in self.seats}
        self._mistakes: dict[int, str] = {}
        self._is_stopped = False
        self._last_mover, self._moves_in_a_row = 0, 0
        self._replay_room = MAX_REPLAY_CHARACTERS
        self._hear()

    @property
    def movers(self) -> tuple[int, ...]:
        if self._is_stopped or self._game.player is None or self.step >= self.settings.max_steps:
            return ()
        return (self._game.player + 1,)

    def view(self, seat: int) -> Message:
        return {
            "env": self.settings.env,
            "player": seat - 1,
            "step": self.step,
            "prompt": self._prompts[seat],
            "messages": [_written(note) for note in self._unread[seat]],
        }

    def prompt(self, seat: int) -> str:
        news = [note["text"] for note in map(_written, self._unread[seat])]
        return "\n\n".join([self._prompts[seat], *news])

    def typed(self, text: str) -> Message:
        return {"action": text}

    def play(self, moves: Mapping[int, Move]) -> None:
        [(seat, move)] = moves.items()
        self._unread[seat] = []
        try:
            # A move that is turned down is no step, or a bot could hurry a lost game to the limit.
            self.step += self._game.step(move.action)
            self._hear()
        except Exception:  # Any text reaches the game's parser, and a crash would void a loss.
            traceback.print_exc()
            self._stop(seat, GAME_FAILED)
            return
        for player in self._game.expelled:
            self._mistakes.setdefault(player + 1, "too many invalid moves in a row")
        self._moves_in_a_row = self._moves_in_a_row + 1 if seat == self._last_mover else 1
        self._last_mover = seat
        if len(self.seats) > 1 and self._moves_in_a_row >= MAX_MOVES_IN_A_ROW and self.movers == (seat,):
            self._stop(seat, f"you kept the turn for {MAX_MOVES_IN_A_ROW} moves")

    def mistakes(self) -> Mapping[int, str]:
        return self._mistakes

    def frame(self) -> Message:
        return self._frame([_written(note) for note in self._news.public], MAX_FRAME_CHARACTERS)

    def full_frame(self) -> Message:
        return self._full_frame

    def scores(self) -> dict[int, float]:
        rewards = self._game.rewards
        unfinished = UNFINISHED_SCORE if len(self.seats) == 1 else 0
        return {seat: rewards.get(seat - 1, unfinished) for seat in self.seats}

    def default_move(self, seat: int) -> Move:
        return Move(action=library.idle_move(self.settings.env))

    def ending(self, names: Sequence[str]) -> Ending:
        """The game's own reason is left out, since it can quote a bot."""
        if self._is_stopped:
            return Ending(None, "IllegalMove", f"{self.settings.env} could not go on.")
        limit = None if self._game.player is None else self.step
        return ending_by_score(self.settings.env, self.scores(), names, limit)

    def _hear(self) -> None:
        self._news = news = self._game.take_news()
        for seat, notes in zip(self.seats, news.heard, strict=True):
            for note in notes:
                if note.kind == "prompt" and not self._prompts[seat]:
                    self._prompts[seat] = note.text
                else:
                    self._unread[seat].append(note)
        said = [
            _written(note) | {"to": [player for player, notes in enumerate(news.heard) if note in notes]}
            for note in news.said
        ]
        self._full_frame = self._frame(said, self._replay_room)
        self._replay_room -= len(compact(self._full_frame))

    def _stop(self, seat: int, mistake: str) -> None:
        self._is_stopped = True
        self._mistakes.setdefault(seat, mistake)
        self._full_frame = self._frame([], 0)

    def _frame(self, messages: list[Message], room: int) -> Message:
        while messages and len(compact({"messages": messages})) > room:
            messages = messages[1:]
        return {"env": self.settings.env, "messages": messages}


def _written(note: Note) -> Message:
    return {"from": note.sender, "kind": note.kind, "text": note.text}


@cache
def seat_counts(name: str) -> list[int]:
    """TextArena does not list them."""
    counts = []
    for count in seat_numbers(MAX_SEATS):
        with suppress(PlayerCountError):
            if Environment(name, 0, count).is_for_one:
                return [1]  # Some make a whole puzzle before they look at the number.
            counts.append(count)
    return counts
