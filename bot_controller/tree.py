"""Everything that a launcher's child has started: how much it uses, and how to end it.

It is found through /proc. Where there is none, nothing is measured and only the process group is ended.
"""

from __future__ import annotations

import os
import signal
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
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                with suppress(OSError):
                    total += entry.stat(follow_symlinks=False).st_blocks * 512
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
    return total


def kill(group: int) -> None:
    pids = descendants()
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    for pid in pids:
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)
