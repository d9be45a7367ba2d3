"""Tells from a file's first bytes what can run it, and mends scripts saved on Windows."""

import os
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

from arena_client.bot_zip.archive import LFS_POINTER
from arena_client.bot_zip.errors import BadBotZipError, shown
from arena_core.bots import BotType

_ELF = b"\x7fELF"
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_SCRIPT = (b"#!", BOM_UTF8 + b"#!")
_WINDOWS_SHEBANG = re.compile(rb"\xef\xbb\xbf#!|#![^\n]*\r\n")
_ARCHITECTURES = {3: "i386", 40: "arm", 62: "x86_64", 183: "aarch64", 243: "riscv64"}


def is_program(head: bytes) -> bool:
    return head.startswith((_ELF, *_MACH_O, *_SCRIPT))


def check_startable(file_name: str, head: bytes, bot_type: BotType) -> None:
    if head.startswith(LFS_POINTER):
        raise BadBotZipError(
            f"The zip's {shown(file_name)} is only a Git LFS pointer. Run `git lfs pull`, and zip it again."
        )
    if bot_type is BotType.CPPLINUX and (kind := _foreign_kind(head)):
        raise BadBotZipError(f"The zip's {shown(file_name)} is {kind}. Build it for Linux on x86-64.")


def _foreign_kind(head: bytes) -> str | None:
    """What is neither for AI Arena's machines nor for this one."""
    if head.startswith(_ELF):
        architecture = _ARCHITECTURES.get(int.from_bytes(head[18:20], "little"), "unknown")
        runs = architecture in ("x86_64", "i386", os.uname().machine.replace("arm64", "aarch64"))
        return None if runs else f"a program for another architecture ({architecture})"
    if head.startswith(_MACH_O):
        return None if sys.platform == "darwin" else "a macOS program"
    if head.startswith(b"MZ"):
        return "a Windows program"
    return None if head.startswith(_SCRIPT) else "neither a program nor a script that starts with #!"


def is_windows_script(head: bytes) -> bool:
    """A script with a binary payload is not one: mending would break it."""
    return bool(_WINDOWS_SHEBANG.match(head)) and b"\0" not in head


def as_unix_script(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The kernel chokes on a byte order mark, and shells on carriage returns."""
    held = b""
    for index, chunk in enumerate(chunks):
        text = held + (chunk if index else chunk.removeprefix(BOM_UTF8))
        held = b"\r" if text.endswith(b"\r") else b""
        yield text.removesuffix(held).replace(b"\r\n", b"\n")
    yield held
