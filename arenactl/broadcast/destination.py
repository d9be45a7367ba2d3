"""An RTMP address, and the stream key that must show nowhere."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from arena_core.errors import InputError

KEY_VARIABLE = "ARENA_STREAM_KEY"


@dataclass(frozen=True)
class Destination:
    address: str
    application: str
    key: str = field(repr=False)

    @classmethod
    def of(cls, address: str) -> Self:
        """It takes the key out of the environment, so that no child has it."""
        application = _application_of(address)
        key = os.environ.pop(KEY_VARIABLE, "").strip()
        if not (key and key.isascii() and key.isprintable() and len(key) <= 500):
            raise InputError("NoStreamKey", f"There is no usable stream key. Put it in {KEY_VARIABLE}.")
        return cls(address.rstrip("/"), application, key)

    @property
    def preset(self) -> str:
        """For ffmpeg, which reads it from a file. A command line is for everybody on the machine to see."""
        return f"rtmp_app={self.application}\nrtmp_playpath={self.key}\n"

    def without_key(self, text: str) -> str:
        """A server may quote it with no query."""
        return text.replace(self.key, "[key]").replace(self.key.partition("?")[0] or self.key, "[key]")


def _application_of(address: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(address)
        name, is_plain = parts.path.strip("/"), not (parts.query or parts.fragment or parts.username)
        is_rtmp = parts.scheme in ("rtmp", "rtmps") and parts.hostname and parts.port != 0
        if is_rtmp and is_plain and re.fullmatch(r"[\w-]+", name):
            return name
    # It is not quoted, since it may end in the key.
    raise InputError("BadAddress", f"Write --to like rtmp://HOST/APP, and put the key in {KEY_VARIABLE}.")
