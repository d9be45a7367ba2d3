"""How soon this process gets a core when there is something for it to read."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def without_interrupting() -> Iterator[None]:
    """On waking, this thread and the programs that it starts wait for a free core. Their shares stay equal.

    Otherwise, with a game on every core, each line of a search stops that search so that it can be read.
    """
    if sys.platform != "linux" or os.sched_getscheduler(0) != os.SCHED_OTHER:
        yield
        return
    _set_policy(os.SCHED_BATCH)
    try:
        yield
    finally:
        _set_policy(os.SCHED_OTHER)


def _set_policy(policy: int) -> None:
    with suppress(OSError):  # A container may forbid it, which costs only speed.
        os.sched_setscheduler(0, policy, os.sched_param(0))
