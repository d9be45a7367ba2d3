"""Bounded waits for something that another task or process does."""

import asyncio
import time


def eventually(look, seconds=60, pause=0.1):
    """The first truthy value that `look` gives."""
    deadline = time.monotonic() + seconds
    while not (value := look()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(pause)
    return value


async def soon(look, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := look()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        await asyncio.sleep(0.01)
    return value
