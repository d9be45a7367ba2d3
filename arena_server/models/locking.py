"""Who waits for whom, on any number of replicas.

Claims, results and new rounds run side by side, and lock only what they change. All else is rare, and runs
alone. On SQLite every transaction runs alone anyway, since it takes the write lock as it begins.

Work that runs side by side takes its locks in this order, so that none waits in a circle:

1. upload slots
2. a `Lock` other than `FUNDS`
3. a queued match, which is skipped if another has it
4. bots, by id
5. files that are released
6. `Lock.FUNDS`
"""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum, auto
from typing import TypeVar

from django.db import connection, transaction

from arena_server.models.statements import run

Outcome = TypeVar("Outcome")

_ARENA = int.from_bytes(b"ladder")
_is_alone: ContextVar[bool | None] = ContextVar("is_alone", default=None)


class Lock(IntEnum):
    SLOT = auto()
    COMPETITION = auto()
    """Its rounds, entries and started matches."""
    MATCH = auto()
    """A started one that is of no competition."""
    LEASES = auto()
    FUNDS = auto()
    """Of a user."""


class _NotAloneError(Exception):
    pass


@contextmanager
def exclusively() -> Iterator[None]:
    """A transaction that runs alone. It nests, and also serves as a decorator.

    Rows that were read before it began may be stale. Enter it before writing any, or two may deadlock.
    """
    if _is_alone.get() is False:
        raise _NotAloneError
    with _holding("pg_advisory_xact_lock", is_alone=True):
        yield


def side_by_side(work: Callable[[], Outcome]) -> Outcome:
    """Do the work in a transaction that waits only for those that run alone, and for its own locks.

    If it comes to something that must be done `exclusively`, it is undone and done again alone. So it
    must change nothing outside the database before it commits.
    """
    if _is_alone.get() is not None:
        return work()
    try:
        with _holding("pg_advisory_xact_lock_shared", is_alone=False):
            return work()
    except _NotAloneError:
        with exclusively():
            return work()


def lock(kind: Lock, *names: int | str) -> None:
    """Until the transaction ends. Read what it guards afterwards."""
    if connection.vendor == "postgresql" and not _is_alone.get():
        for key in sorted({zlib.crc32(str(name).encode()) >> 1 for name in names}):
            run("SELECT pg_advisory_xact_lock(%s, %s)", [kind.value, key])


@contextmanager
def _holding(function: str, *, is_alone: bool) -> Iterator[None]:
    with transaction.atomic():
        if connection.vendor == "postgresql" and _is_alone.get() is None:
            run(f"SELECT {function}(%s)", [_ARENA])
        before = _is_alone.set(is_alone)
        try:
            yield
        finally:
            _is_alone.reset(before)
