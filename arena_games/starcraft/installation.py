"""Finds StarCraft II on this machine, and puts maps where it looks for them."""

import filecmp
import hashlib
import os
import pwd
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena_games.starcraft.hosting import MAP_SUFFIX, Map, RefusalError

LADDER_FOLDER = Path("/root/StarCraftII")


@dataclass(frozen=True)
class Installation:
    folder: Path
    program: Path

    @classmethod
    def find(cls) -> Self:
        folder = _folder()
        builds = {}
        with suppress(OSError):
            for program in folder.glob("Versions/Base*/SC2_x64"):
                if (build := program.parent.name.removeprefix("Base")).isdecimal():
                    builds[int(build)] = program
        if not builds:
            raise RefusalError(
                f"StarCraft II is not installed in {folder}: it has no readable Versions/Base*/SC2_x64. "
                "Set SC2PATH to the Linux game's folder, or play without it with --set engine=stand-in."
            )
        return cls(folder, builds[max(builds)])

    def provide(self, wanted: Map) -> str:
        """See that the game can load the map, and return the name that it has there."""
        if "/" in wanted.file_name or not wanted.file_name.isprintable():
            raise RefusalError(
                f"A map cannot be named {wanted.file_name[:100]!r}. Give it a name with no folder in it."
            )
        try:
            maps = self._maps_folder()
            if wanted.source:
                return _install(wanted.source, maps / wanted.file_name).name
            if (maps / wanted.file_name).is_file():
                return wanted.file_name
        except OSError as error:
            raise RefusalError(
                f"The map {wanted.file_name[:100]} cannot be put in {self.folder} ({error.strerror}). "
                "Check that its file can be read, and that the game's Maps folder can be written to."
            ) from error
        raise RefusalError(
            f"The map {wanted.file_name} is not in {maps}. Put it there, or give --map the path of its file."
        )

    def _maps_folder(self) -> Path:
        """The Linux game reads `maps`, though it comes with `Maps`. The ladder links one to the other."""
        read, shipped = self.folder / "maps", self.folder / "Maps"
        if shipped.is_dir() and not read.exists():
            try:
                read.symlink_to(shipped.name)
            except FileExistsError:
                pass  # Another match has just made it.
            except OSError:
                return shipped
        return read.resolve()


def _folder() -> Path:
    if given := os.environ.get("SC2PATH"):
        return Path(os.environ.get("ARENA_CALLER_DIR", ""), given).absolute()
    if not os.access(LADDER_FOLDER, os.R_OK | os.X_OK):
        # HOME is the match's own folder. In a pod, our user has no other.
        with suppress(KeyError):
            return Path(pwd.getpwuid(os.getuid()).pw_dir, LADDER_FOLDER.name)
    return LADDER_FOLDER


def _install(source: Path, target: Path) -> Path:
    """The folder may be a person's own, so a different map of the same name stays as it is."""
    if _add(source, target):
        return target
    with source.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    beside = target.with_name(f"{target.stem}-{digest[:12]}{MAP_SUFFIX}")
    if _add(source, beside):
        return beside
    raise RefusalError(f"{target} and {beside.name} both differ from this match's map. Move one away.")


def _add(source: Path, target: Path) -> bool:
    """Copy the file unless its name is taken. Return whether `target` now has its content."""
    if not target.exists():
        target.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as drafts:
            draft = shutil.copyfile(source, Path(drafts, "map"))
            # Unlike a rename, a link never replaces what another match has put there meanwhile.
            with suppress(FileExistsError):
                target.hardlink_to(draft)
    return filecmp.cmp(source, target, shallow=False)
