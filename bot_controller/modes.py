"""Changes a file's mode in a bot's stead, if the file is its own.

Landlock does not cover `chmod`, with which a bot outside a container could lock its opponent's folder.
"""

from __future__ import annotations

import errno
import os
from pathlib import Path

from bot_controller.calls import Call, Handlers

_MAX_PATH_BYTES = 4096


def handlers(own_folders: list[str]) -> Handlers:
    folders = [Path(folder).resolve() for folder in own_folders]

    def change(call: Call, path: Path, mode: int) -> None:
        descriptor = os.open(path, os.O_PATH)  # From here on, no link can be swapped under us.
        try:
            file = Path(f"/proc/self/fd/{descriptor}")
            if not any(map(file.readlink().is_relative_to, folders)):
                raise OSError(errno.EPERM, "Not its own")
            file.chmod(mode & 0o777)
        finally:
            os.close(descriptor)
        call.answer()

    return {
        "chmod": lambda call: change(call, call.file(None) / _path(call, 0), call.integer(1)),
        "fchmod": lambda call: change(call, call.file(0), call.integer(1)),
        "fchmodat": lambda call: change(call, call.file(0) / _path(call, 1), call.integer(2)),
    }


def _path(call: Call, argument: int) -> str:
    path = os.fsdecode(call.memory(argument, _MAX_PATH_BYTES).partition(b"\0")[0])
    return path.replace("/proc/self/", f"/proc/{call.pid}/", 1)
