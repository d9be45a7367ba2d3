"""Zips an author's folder. The same files always give the same bytes, and so the same digest."""

import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from arena_client.bot_zip.errors import BadBotZipError, shown
from arena_client.bot_zip.tree import VENV_MARKER

_LEFT_OUT = {".git", "__pycache__", ".DS_Store"}


def pack_folder(folder: Path, archive: Path) -> None:
    """A link to something outside the folder is replaced by a copy, so never pack a stranger's folder."""
    root, archive = folder.resolve(), archive.resolve()
    partial = archive.with_name(f".{archive.name}.{os.getpid()}.partial")
    try:
        paths = [path for path in _walk(root, root, above=()) if path != archive]
        archive.parent.mkdir(parents=True, exist_ok=True)
        try:
            with ZipFile(partial, "w") as zip_file:
                for path in paths:
                    _add(zip_file, path, root)
            partial.replace(archive)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        name = Path(error.filename or archive).name
        raise BadBotZipError(
            f"The folder cannot be zipped: {shown(name)}: {error.strerror}. Correct that, and try again."
        ) from error
    except UnicodeEncodeError as error:
        raise BadBotZipError(f"The name {shown(error.object)} is not UTF-8. Rename the file.") from error


def _walk(folder: Path, root: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    real = folder.resolve()
    if any(outer.is_relative_to(real) for outer in above):
        raise BadBotZipError(f"The link {shown(folder.name)} leads to a folder that holds it. Remove it.")
    for path in sorted(folder.iterdir()):
        if path.name in _LEFT_OUT or (path / VENV_MARKER).exists():
            continue
        yield path
        if path.is_dir() and not _inner_target(path, root):
            yield from _walk(path, root, (*above, real))


def _inner_target(path: Path, root: Path) -> str | None:
    if not path.is_symlink():
        return None
    target = Path(os.path.realpath(path))
    return os.path.relpath(target, path.parent) if target.is_relative_to(root) else None


def _add(zip_file: ZipFile, path: Path, root: Path) -> None:
    name = path.relative_to(root).as_posix()
    if target := _inner_target(path, root):
        zip_file.writestr(_entry(name, stat.S_IFLNK | 0o777), target)
        return
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        zip_file.writestr(_entry(f"{name}/", stat.S_IFDIR | 0o755), b"")
    elif stat.S_ISREG(status.st_mode):
        entry = _entry(name, stat.S_IFREG | (0o755 if status.st_mode & stat.S_IXUSR else 0o644))
        entry.compress_type, entry.file_size = ZIP_DEFLATED, status.st_size
        with path.open("rb") as source, zip_file.open(entry, "w") as member:
            shutil.copyfileobj(source, member)


def _entry(name: str, mode: int) -> ZipInfo:
    entry = ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
    entry.external_attr = mode << 16
    return entry
