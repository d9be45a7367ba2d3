"""Finds games. A game is a folder with a `game.yaml`, and with example bots in `bots/`."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import ValidationError

from arena_core.bots import BotType
from arena_core.errors import InputError
from arena_core.model import Model, first_mistake
from arena_core.resources.game import Game, GameSpec
from arena_games.kit import Kit

GAME_FILE = "game.yaml"
KIT_FILE = "authors.yaml"
PACKAGES_FILE = "packages.lock"

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class GameFolder:
    name: str
    path: Path
    spec: GameSpec
    kit: Kit = field(default_factory=Kit)

    @property
    def viewer(self) -> Path | None:
        return file if (file := self.path / "viewer.html").is_file() else None

    @property
    def rules(self) -> Path | None:
        return file if (file := self.path / "rules.md").is_file() else None

    @property
    def packages(self) -> Path | None:
        """The pins of the Python environment that it plays in, if that is not ours."""
        return file if (file := self.path / PACKAGES_FILE).is_file() else None

    @property
    def reference(self) -> str:
        """What `--game` takes for it."""
        return self.name if self.path.parent == Path(__file__).resolve().parent else str(self.path)

    @property
    def starters(self) -> dict[BotType, Path]:
        return {kind: folder for kind in BotType if (folder := self.path / "starters" / kind).is_dir()}

    @property
    def example_bots(self) -> dict[str, Path]:
        return {bot.name: bot for bot in sorted(self.path.glob("bots/[!_.]*")) if bot.is_dir()}


def builtin_games() -> dict[str, GameFolder]:
    return {name: _builtin(name) for name in _builtin_files()}


def find_game(name_or_folder: str) -> GameFolder:
    if name_or_folder in _builtin_files():
        return _builtin(name_or_folder)
    file = Path(name_or_folder, GAME_FILE)
    if not file.is_file():
        raise InputError(
            "UnknownGame",
            f"There is no game {name_or_folder!r}. "
            f"Name a built-in one ({', '.join(_builtin_files())}), or a folder that has a {GAME_FILE}.",
        )
    return _read(file)


def read_game(file: Path) -> Game:
    """As it stands, so it may have only the fields that change a built-in game."""
    return _parse(file, Game)


def files_of(template: Path) -> dict[Path, bytes]:
    """By their paths inside it, without what an installer has compiled."""
    paths = (file.relative_to(template) for file in sorted(template.rglob("*")) if file.is_file())
    return {path: (template / path).read_bytes() for path in paths if "__pycache__" not in path.parts}


@cache
def _builtin_files() -> dict[str, Path]:
    """A built-in game's folder is named after it, so that one can be found without reading all."""
    files = sorted(Path(__file__).parent.glob(f"*/{GAME_FILE}"))
    return {file.parent.name.replace("_", "-"): file for file in files}


@cache
def _builtin(name: str) -> GameFolder:
    return _read(_builtin_files()[name])


def _read(file: Path) -> GameFolder:
    game = read_game(file)
    if not game.spec.engine.command:
        raise _bad_file(file, Game, "spec.engine.command is missing")
    kit_file = file.with_name(KIT_FILE)
    kit = _parse(kit_file, Kit) if kit_file.is_file() else Kit()
    return GameFolder(game.name, file.parent.resolve(), game.spec, kit)


def _parse(file: Path, model: type[M]) -> M:
    try:
        return model.model_validate(yaml.safe_load(file.read_bytes()) or {}, extra="forbid")
    except OSError as error:
        raise InputError("BadGame", f"Cannot read {file} ({error.strerror}). Check its path.") from error
    except yaml.YAMLError as error:
        raise _bad_file(file, model, " ".join(str(error).split())) from error
    except ValidationError as error:
        raise _bad_file(file, model, first_mistake(error)) from error


def _bad_file(file: Path, model: type[Model], mistake: str) -> InputError:
    page = "docs/reference/resources.md" if model is Game else "docs/reference/games.md"
    return InputError(
        "BadGame", f"{file} is not a valid {model.__name__} ({mistake}). Correct it; see {page}."
    )
