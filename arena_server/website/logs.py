"""The readable part of a bot's zipped logs. A bot wrote them, so every size has a bound."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar

from arena_client.bot_zip import BadBotZipError
from arena_client.bot_zip.archive import open_members
from arena_server.files.storage import opened
from arena_server.models import StoredFile

T = TypeVar("T")

MAX_FILES = 8
SHOWN_BYTES = 32 * 2**10
READ_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Excerpt:
    name: str
    size_bytes: int
    text: str | None
    """Its end, where a crash is. None if it is too large to read that far."""

    @property
    def is_cut(self) -> bool:
        return self.size_bytes > SHOWN_BYTES


def excerpts(log: StoredFile) -> list[Excerpt]:
    """Empty if it is too large or not a sound zip."""
    return _with_a_copy(log, _read) or []


def one_file(log: StoredFile, name: str) -> bytes:
    """Likewise."""

    def read(archive: Path) -> bytes:
        with open_members(archive) as members:
            member = members.get(PurePosixPath(name))
            return member.read() if member and member.size_bytes <= READ_BYTES else b""

    return _with_a_copy(log, read) or b""


def _with_a_copy(log: StoredFile, read: Callable[[Path], T]) -> T | None:
    if log.size_bytes > READ_BYTES:
        return None
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "logs.zip")
        try:
            with closing(opened(log)) as source, archive.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            return read(archive)
        except (BadBotZipError, FileNotFoundError):
            return None


def _read(archive: Path) -> list[Excerpt]:
    found, bytes_left = [], READ_BYTES
    with open_members(archive) as members:
        files = (member for member in members.values() if not member.is_folder)
        for member in sorted(files, key=lambda file: (file.name != "stderr.log", file.name))[:MAX_FILES]:
            text = None
            if member.size_bytes <= bytes_left:
                bytes_left -= member.size_bytes
                text = member.read()[-SHOWN_BYTES:].decode(errors="replace")
            found.append(Excerpt(member.name[:200], member.size_bytes, text))
    return found
