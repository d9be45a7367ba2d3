"""Turns the starter agent into a Bot Zip, and reads its recipe back from one."""

import json
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from arena_client.bot_zip import BadBotZipError
from arena_client.bot_zip.archive import open_members
from arena_client.bot_zip.folder import read_folder
from arena_client.bot_zip.pack import write_clean_zip
from arena_core.bots import BotType
from arena_games.agent.recipe import CHOICE_FILE, STRATEGY_FILE, Recipe, agent_files, has_agent
from arena_games.catalog import builtin_games
from arena_server.authors.games import open_games
from arena_server.files.storage import opened
from arena_server.models import Bot, StoredFile

_READ_BYTES = 2**20


def agent_games() -> list[str]:
    return list(filter(_has_agent, open_games()))


def may_be_agent(bot: Bot) -> bool:
    return bot.type == BotType.PYTHON and _has_agent(bot.game.name)


def note_if_agent(bot: Bot, zip: StoredFile) -> None:
    """Any other bot is known to use models only once it has called one."""
    if may_be_agent(bot) and recipe_in(zip):
        Bot.objects.filter(pk=bot.pk).update(uses_models=True)


@contextmanager
def agent_zip(game: str, recipe: Recipe) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        folder, archive = Path(scratch, "agent"), Path(scratch, "agent.zip")
        folder.mkdir()
        for name, content in agent_files(builtin_games()[game], recipe).items():
            (folder / name).write_bytes(content)
        write_clean_zip(read_folder(folder), archive)
        yield archive


def recipe_in(zip: StoredFile) -> Recipe | None:
    """None if it is not an agent's. An author may have written it, so it is only fit to fill in a form."""
    if zip.size_bytes > _READ_BYTES:
        return None
    with TemporaryDirectory() as scratch:
        archive = Path(scratch, "bot.zip")
        try:
            with closing(opened(zip)) as source, archive.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            with open_members(archive) as members:
                choice, strategy = (members[PurePosixPath(name)] for name in (CHOICE_FILE, STRATEGY_FILE))
                if choice.size_bytes + strategy.size_bytes > _READ_BYTES:
                    return None
                chosen, text = json.loads(choice.read()), strategy.read()
            return Recipe(chosen["provider"], str(chosen["model"]), text.decode(json.detect_encoding(text)))
        except (BadBotZipError, FileNotFoundError, KeyError, RecursionError, TypeError, ValueError):
            return None


def _has_agent(game: str) -> bool:
    return game in builtin_games() and has_agent(builtin_games()[game])
