"""Everything that a launcher's child has started: how much it uses, and how to end it.

It is found through /proc. Where there is none, nothing is measured and only the process group is ended.
"""

from __future__ import annotations

import errno
import os
import signal
import stat
import sys
from contextlib import suppress
from pathlib import Path

_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


def descendants() -> list[int]:
    found = [os.getpid()]
    for pid in found:  # grows as it goes
        with suppress(OSError):
            for thread in Path(f"/proc/{pid}/task").iterdir():
                found.extend(_children(thread))
    return found[1:]


def _children(thread: Path) -> list[int]:
    try:
        return [int(child) for child in (thread / "children").read_text().split()]
    except OSError:
        return []


def memory_bytes(pids: list[int], limit_bytes: int | None) -> int:
    resident_bytes = sum(map(_resident_bytes, pids))
    if limit_bytes is None or resident_bytes <= limit_bytes or len(pids) == 1:
        return resident_bytes
    # Forked processes share pages. Counting those once stalls them, so it is done only when it matters.
    return sum(map(_proportional_bytes, pids))


def _resident_bytes(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * _PAGE_BYTES
    except OSError:
        return 0


def _proportional_bytes(pid: int) -> int:
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
            if line.startswith("Pss:"):
                return int(line.split()[1]) * 1024
    return _resident_bytes(pid)


def disk_bytes(folders: list[str]) -> int:
    total = 0
    pending = list(folders)
    while pending:
        with suppress(OSError), os.scandir(_made_readable(pending.pop())) as entries:
            for entry in entries:
                try:
                    # Even an empty file takes an inode.
                    total += max(entry.stat(follow_symlinks=False).st_blocks, 1) * 512
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                except OSError as error:
                    if error.errno == errno.ENAMETOOLONG:
                        return sys.maxsize  # Anything could be hidden down there.
    return total


def _made_readable(folder: str) -> str:
    if not os.access(folder, os.R_OK | os.X_OK):
        Path(folder).chmod(stat.S_IRWXU)
    return folder


def deleted_bytes(pids: list[int]) -> int:
    """Of files that have no name, and take up room for as long as they are open."""
    sizes = {}
    for pid in pids:
        with suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(OSError):
                    status = descriptor.stat()
                    if status.st_nlink == 0:
                        sizes[status.st_dev, status.st_ino] = status.st_blocks * 512
    return sum(sizes.values())


def kill(group: int) -> None:
    pids = descendants()
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    for pid in pids:
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)
