"""A screen as bots and the viewer get it."""

import zlib
from base64 import b64encode
from collections.abc import Mapping

_BRIGHTNESS = 0x0F
"""The bits of a colour number. The rest are its hue."""


def without_flicker(earlier: bytes, later: bytes) -> bytes:
    """The brighter of each pixel, since many games draw a thing only in every other frame."""
    import numpy as np  # It comes with the emulator, which may be missing.

    one, other = np.frombuffer(earlier, np.uint8), np.frombuffer(later, np.uint8)
    return np.where(one & _BRIGHTNESS > other & _BRIGHTNESS, one, other).tobytes()


def grey(screen: bytes, colours: Mapping[int, bytes]) -> bytes:
    shades = bytearray(256)
    for number, (red, green, blue) in colours.items():
        shades[number] = (299 * red + 587 * green + 114 * blue) // 1000
    return screen.translate(shades)


def changes(before: bytes, after: bytes) -> bytes:
    import numpy as np

    return (np.frombuffer(before, np.uint8) ^ np.frombuffer(after, np.uint8)).tobytes()


def packed(screen: bytes) -> str:
    return b64encode(zlib.compress(screen, 4)).decode()
