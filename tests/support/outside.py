"""What some tests need from outside the repository."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
SHARED = REPOSITORY.parent / "shared"


def shared(path):
    """A file or folder of recordings. The project does not need them, so their absence always skips."""
    if not (SHARED / path).exists():
        pytest.skip(f"../shared/{path} is not here")
    return SHARED / path


def program(name):
    """The path of an installed program. Its absence skips the test, except in CI."""
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/games"]))
    if found:
        return Path(found)
    if os.environ.get("CI") == "true":
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed")


def stockfish_zip(folder):
    """The system's Stockfish, zipped as an author would for a `cpplinux` bot."""
    with zipfile.ZipFile(folder / "Stockfish.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(program("stockfish"), "Stockfish")
    return folder / "Stockfish.zip"
