"""A bot as a match sees it: without enclosing folders, and with a file to start."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Self

from arena_client.bot_zip.archive import open_members
from arena_client.bot_zip.entry_point import find_entry_point
from arena_client.bot_zip.errors import BadBotZipError, shown
from arena_client.bot_zip.folder import read_folder
from arena_client.bot_zip.manifest import Manifest
from arena_client.bot_zip.members import Members
from arena_client.bot_zip.problems import Code
from arena_client.bot_zip.programs import check_startable
from arena_client.bot_zip.tree import Tree, without_litter
from arena_core.bots import LADDER_TYPES, MANIFEST_FILE, BotType

DEFAULT_MAX_BYTES = 2 * 2**30
_RESERVED_FOLDERS = (PurePosixPath("data"), PurePosixPath("logs"))


@dataclass(frozen=True)
class BotFiles:
    name: str
    type: BotType
    tree: Tree
    entry_point: PurePosixPath
    """As its author spelled it."""
    manifest: Manifest = field(default_factory=Manifest)
    """Of a type that goes by it."""

    @classmethod
    def of(cls, members: Members, name: str, bot_type: BotType | None, max_bytes: int) -> Self:
        if bot_type and bot_type.is_remote:
            raise BadBotZipError(
                f"A seat of the type {bot_type} is played from elsewhere, and has no zip.",
                "Give another type, or see `arenactl connect`.",
                Code.WRONG_LAYOUT,
            )
        bot_type, entry_point = find_entry_point(members, name, bot_type)
        root = entry_point.parent.parts
        inside = {
            PurePosixPath(*path.parts[len(root) :]): member
            for path, member in members.items()
            if path.parts[:-1][: len(root)] == root
        }
        bot = cls(name, bot_type, Tree.of(inside, max_bytes), PurePosixPath(entry_point.name))
        bot._check()
        return bot if bot_type in LADDER_TYPES else replace(bot, manifest=bot._read_manifest())

    @property
    def expected_entry_point(self) -> PurePosixPath:
        return PurePosixPath(self.type.entry_point(self.name))

    def plain_members(self) -> Members:
        """With no links and no litter, and the entry point under its proper name."""
        members = without_litter(self.tree.without_links())
        members[self.expected_entry_point] = members.pop(self.entry_point)
        return members

    def _check(self) -> None:
        tree = self.tree
        for path in _RESERVED_FOLDERS:
            if path in tree.files or path in tree.links or path == self.expected_entry_point:
                raise BadBotZipError(
                    f"The zip has a file or link where every bot has its folder {shown(path)}.",
                    "Rename it.",
                    Code.WRONG_LAYOUT,
                )
        program = tree.resolve(self.entry_point)
        if program not in tree.files or self.expected_entry_point in tree.folders:
            raise BadBotZipError(
                f"The zip's {shown(self.expected_entry_point)} is a folder, or a link that leads to no file.",
                "Put the real file in its place.",
                Code.WRONG_LAYOUT,
            )
        check_startable(self.entry_point.name, tree.files[program].head(), self.type)

    def _read_manifest(self) -> Manifest:
        tree = self.tree
        manifest = Manifest.of(tree.files[tree.resolve(self.entry_point)])
        if (manifest.type or (BotType.COMMAND if manifest.build else None)) is not self.type:
            raise BadBotZipError(
                f"The bot's type is {self.type}, and its {MANIFEST_FILE} has no {self.type}.",
                "Add one, or give the bot another type.",
                Code.BAD_MANIFEST,
            )
        if manifest.command and manifest.command[0].startswith("./"):
            program = tree.resolve(PurePosixPath(manifest.command[0]))
            if program in tree.files:
                check_startable(program.name, tree.files[program].head(), BotType.CPPLINUX)
            elif not manifest.build:
                raise BadBotZipError(
                    f"The bot lacks the program that its {MANIFEST_FILE} starts.",
                    "Add it, or say under `build` how it is made.",
                    Code.BAD_MANIFEST,
                )
        return manifest


@contextmanager
def open_source(source: Path, without: Path | None = None) -> Iterator[Members]:
    """The members of a zip, or of the zip that a folder would become."""
    if source.is_dir():
        yield read_folder(source, without)
    else:
        with open_members(source) as members:
            yield members
