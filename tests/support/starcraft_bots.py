"""StarCraft II bots that know nothing of us. Each function writes and returns the folder `parent/name`."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.outside import program

SOURCES = Path(__file__).with_suffix("")


def burny_bot(parent, name, behaviour, race="Terran"):
    """A burnysc2 bot. `behaviour` names a method of `Behaviours` in its source."""
    folder = _folder(parent, name)
    shutil.copy(SOURCES / "burny.py", folder / "run.py")
    (folder / "config.json").write_text(json.dumps({"behaviour": behaviour, "race": race}))
    return folder


def node_bot(parent, name):
    program("node")
    folder = _folder(parent, name)
    shutil.copy(SOURCES / "bot.js", folder / f"{name}.js")
    return folder


def java_bot(parent, name):
    folder = _folder(parent, name)
    with tempfile.TemporaryDirectory() as classes:
        _build("javac", "-d", classes, SOURCES / "Bot.java")
        _build("jar", "--create", "--file", folder / f"{name}.jar", "--main-class", "Bot", "-C", classes, ".")
    return folder


def native_bot(parent, name):
    folder = _folder(parent, name)
    _build("cc", "-Wall", "-o", folder / name, SOURCES / "bot.c")
    return folder


def _folder(parent, name):
    folder = Path(parent, name)
    folder.mkdir(parents=True)
    return folder


def _build(tool, *arguments):
    subprocess.run([program(tool), *arguments], check=True)
