"""Finds games. A game is a folder with a `game.yaml`, and with example bots in `bots/`."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml
from pydantic import ValidationError

from arena_core.errors import InputError
from arena_core.model import first_mistake
from arena_core.resources.game import Game, GameSpec

GAME_FILE = "game.yaml"


@dataclass(frozen=True)
class GameFolder:
    name: str
    path: Path
    spec: GameSpec

    @property
    def example_bots(self) -> dict[str, Path]:
        return {bot.name: bot for bot in sorted(self.path.glob("bots/[!_.]*")) if bot.is_dir()}


@cache
def builtin_games() -> dict[str, GameFolder]:
    games = (_read(file) for file in sorted(Path(__file__).parent.glob(f"*/{GAME_FILE}")))
    return {game.name: game for game in games}


def find_game(name_or_folder: str) -> GameFolder:
    if builtin := builtin_games().get(name_or_folder):
        return builtin
    file = Path(name_or_folder, GAME_FILE)
    if not file.is_file():
        raise InputError(
            "UnknownGame",
            f"There is no game {name_or_folder!r}. "
            f"Name a built-in one ({', '.join(builtin_games())}), or a folder that has a {GAME_FILE}.",
        )
    return _read(file)


def _read(file: Path) -> GameFolder:
    try:
        game = Game.model_validate(yaml.safe_load(file.read_bytes()), extra="forbid")
    except yaml.YAMLError as error:
        raise _bad_file(file, " ".join(str(error).split())) from error
    except ValidationError as error:
        raise _bad_file(file, first_mistake(error)) from error
    if not game.spec.engine.command:
        raise _bad_file(file, "spec.engine.command is missing")
    return GameFolder(game.name, file.parent.resolve(), game.spec)


def _bad_file(file: Path, mistake: str) -> InputError:
    return InputError(
        "BadGame", f"{file} is not a valid Game ({mistake}). Correct it; see docs/resources.md."
    )
