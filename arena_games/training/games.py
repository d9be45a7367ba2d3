"""Finds a game's rules and encoding, and makes numbers of a game in progress."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Space
from numpy.typing import NDArray
from pydantic import ValidationError

from arena_core.errors import InputError
from arena_core.model import first_mistake
from arena_games.catalog import builtin_games
from arena_games.dialogue import Message
from arena_games.json_games.referee import read_move
from arena_games.json_games.rules import Rules, SeatCountError, UnplayableError, compact

Observation = Any
"""An array of numbers or of pixels, or both by name."""
Mask = NDArray[np.int8]
Changes = Mapping[str, int | float | str]
SEEDS = 2**53


class Encoding(Protocol):
    """A game's `encoding.py`. It imports only the standard library, so that a trained bot can carry it."""

    ACTIONS: Sequence[str]

    def observe(self, turn: Message) -> list[float]:
        """Numbers from -1 to 1, always as many. A game with a screen has `picture(turn)` too."""

    def legal(self, turn: Message) -> list[bool]:
        """For each action, whether it does what its name says. One at least does."""

    def move(self, turn: Message, action: int) -> Message:
        """A move that the rules accept, even for an action that is not legal."""

    def label(self, turn: Message, played: Message, after: Message) -> int:
        """The legal action nearest to a move that was played, given the seat's view before and after."""

    def score(self, frame: Message, seat: int) -> float:
        """The seat's lead in a replay's frame. A reward is a change in it."""


def encoding_file(game: str) -> Path:
    """The module that makes numbers of a turn and a move of an action, for a trained bot to carry."""
    places = {name: folder.path / "encoding.py" for name, folder in builtin_games().items()}
    files = {name: file for name, file in places.items() if file.is_file()}
    if game not in files:
        raise InputError("UnknownGame", f"{game!r} has no environment. Use one of: {', '.join(files)}.")
    return files[game]


class Trainable:
    def __init__(self, name: str, changes: Changes | None = None, seat_count: int = 2) -> None:
        package = f"arena_games.{encoding_file(name).parent.name}"
        self.folder = builtin_games()[name]
        self.encoding = cast(Encoding, import_module(f"{package}.encoding"))
        self.rules: type[Rules[Any, Any]] = next(
            found
            for found in vars(import_module(f"{package}.rules")).values()
            if Rules in getattr(found, "__mro__", ()) and getattr(found, "name", None) == name
        )
        given = self.folder.spec.settings_with({key: str(value) for key, value in (changes or {}).items()})
        try:
            self.settings = self.rules.settings_model.model_validate(given)
        except ValidationError as error:
            mistake = f"{name} cannot be played with these settings ({first_mistake(error)})."
            raise InputError("BadSettings", f"{mistake} Its rules.md lists them.") from error
        self.folder.spec.seats.check(seat_count)
        self.seats = range(1, seat_count + 1)
        sample = self.start(0)
        self.is_simultaneous = sample.game.movers == sample.game.seats
        self.shapes = {name: array.shape for name, array in sample.arrays(1).items()}

    def observation_space(self) -> Space[Observation]:
        spaces: dict[str, Space[Any]] = {
            name: Box(0, 255, shape, np.uint8) if name == "pixels" else Box(-1, 1, shape, np.float32)
            for name, shape in self.shapes.items()
        }
        return Dict(spaces) if len(spaces) > 1 else spaces.popitem()[1]

    def action_space(self) -> "Discrete[np.int64]":
        return Discrete(len(self.encoding.ACTIONS))

    def start(self, seed: int) -> "Episode":
        try:
            return Episode(self.rules(seed, self.settings, len(self.seats)), self.encoding)
        except (SeatCountError, UnplayableError) as error:
            raise InputError("BadSettings", f"{str(error).removesuffix('.')}.") from error


class Episode:
    def __init__(self, game: Rules[Any, Any], encoding: Encoding) -> None:
        self.game, self.encoding = game, encoding
        self._turns: dict[int, Message] = {}
        self._paid = dict.fromkeys(game.seats, 0.0)

    def turn(self, seat: int) -> Message:
        if seat not in self._turns:
            self._turns[seat] = self.game.view(seat)
        return self._turns[seat]

    def arrays(self, seat: int) -> dict[str, NDArray[Any]]:
        turn, arrays = self.turn(seat), dict[str, NDArray[Any]]()
        if numbers := self.encoding.observe(turn):
            arrays["numbers"] = np.array(numbers, np.float32)
        if hasattr(self.encoding, "picture") and (picture := self.encoding.picture(turn)):
            height, width, shades = picture
            arrays["pixels"] = np.frombuffer(shades, np.uint8).reshape(height, width, 1).copy()
        return arrays

    def observation(self, seat: int) -> Observation:
        arrays = self.arrays(seat)
        return arrays if len(arrays) > 1 else arrays.popitem()[1]

    def mask(self, seat: int) -> Mask:
        return np.array(self.encoding.legal(self.turn(seat)), np.int8)

    def info(self, seat: int) -> Message:
        outcome = {} if self.game.movers else {"winner": winner_of(self.game) or 0}
        return {"action_mask": self.mask(seat), "seat": seat, **outcome}

    def move(self, seat: int, action: int | np.integer[Any]) -> Any:
        if not 0 <= action < (count := len(self.encoding.ACTIONS)):
            raise ValueError(f"There is no action {action}. Give one from 0 to {count - 1}.")
        return read_move(self.game, seat, compact(self.encoding.move(self.turn(seat), int(action))))

    def play(self, moves: Mapping[int, Any]) -> None:
        self.game.play(moves)
        self._turns = {}

    def collect_reward(self, seat: int) -> float:
        """What the seat has gained since it last collected."""
        before, self._paid[seat] = self._paid[seat], self.encoding.score(self.game.full_frame(), seat)
        return self._paid[seat] - before


def winner_of(game: Rules[Any, Any]) -> int | None:
    return game.ending([""] * len(game.seats)).winner if len(game.seats) > 1 else None


def running(episode: Episode | None) -> Episode:
    if not episode or not episode.game.movers:
        raise RuntimeError("No game is in progress. Call reset() first.")
    return episode
