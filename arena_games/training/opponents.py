"""Who the learner plays. An opponent hears the lines of a real match, and is held to the same rules."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from arena_core.errors import InputError
from arena_games.catalog import GameFolder
from arena_games.dialogue import Message
from arena_games.json_games.referee import hello, read_move, turn
from arena_games.json_games.rules import IllegalMoveError, Rules, compact
from arena_games.training.games import winner_of
from arena_games.training.programs import Program

Choice = str | os.PathLike[str] | Callable[[Message], Message]


class Opponent:
    """A function from a turn to a move, or a program. Only a program hears `hello` and `end`."""

    def __init__(self, choice: Choice, game: GameFolder) -> None:
        self._player = choice if callable(choice) else Program(_source(choice, game))

    def greet(self, game: Rules[Any, Any], seat: int) -> None:
        if isinstance(self._player, Program):
            self._player.restart()
            self._player.ask(hello(game, seat), game.settings.start_seconds)

    def move(self, game: Rules[Any, Any], seat: int) -> Any:
        if isinstance(self._player, Program):
            # Training has no real time, so this limit is only for a bot that hangs.
            seconds = max(game.settings.move_seconds, game.settings.start_seconds)
            answer = self._player.ask(turn(game, seat), seconds)
        else:
            answer = compact(self._player(json.loads(turn(game, seat))))
        try:
            return read_move(game, seat, answer)
        except IllegalMoveError as error:
            # Counted as a win, a broken opponent would quietly spoil the training.
            mistake = f"The opponent made an illegal move ({error})."
            raise InputError(
                "IllegalMove", f"{mistake} The game's rules.md says what it may send."
            ) from error

    def part(self, game: Rules[Any, Any], seat: int) -> None:
        if isinstance(self._player, Program):
            self._player.tell(compact({"type": "end", "winner": winner_of(game), **game.view(seat)}))

    def close(self) -> None:
        if isinstance(self._player, Program):
            self._player.close()


def _source(choice: str | os.PathLike[str], game: GameFolder) -> Path:
    source = game.example_bots.get(choice, Path(choice)) if isinstance(choice, str) else Path(choice)
    if not source.exists():
        advice = f"Name an example bot ({', '.join(game.example_bots)}), or a bot's folder or zip."
        raise InputError("UnknownBot", f"There is no bot {str(choice)!r}. {advice}")
    return source
