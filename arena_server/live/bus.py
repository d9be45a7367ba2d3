"""Passes texts between sockets, on whichever replica each is. Some may be lost, so all else asks again.

Replicas reach each other through PostgreSQL's NOTIFY. An arena on SQLite is one process.
"""

import asyncio
import json
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, Full, Queue
from typing import Any

import structlog
from django.db import connection

_BACKLOG = 1000
_PIECE_CHARACTERS = 7900  # A notification has less than 8,000 bytes.
_PAUSE_SECONDS = 0.5

_inboxes: dict[str, dict[asyncio.Queue[str], asyncio.AbstractEventLoop]] = {}
_outbox: Queue[tuple[str, str]] | None = None

log = structlog.get_logger()


@contextmanager
def listening(topic: str) -> Iterator[asyncio.Queue[str]]:
    inbox = asyncio.Queue[str](_BACKLOG)
    _inboxes.setdefault(topic, {})[inbox] = asyncio.get_running_loop()
    try:
        yield inbox
    finally:
        del _inboxes[topic][inbox]
        if not _inboxes[topic]:
            del _inboxes[topic]


def send(topic: str, text: str) -> None:
    """To a topic that has one listener. If that is here, no other replica hears. Only for the event loop."""
    for inbox in _inboxes.get(topic, ()):
        _put(inbox, text)
    if topic not in _inboxes:
        _tell_other_replicas(topic, text)


def announce(topic: str, text: str = "") -> None:
    """To every listener, from any thread."""
    _deliver(topic, text)
    _tell_other_replicas(topic, text)


@contextmanager
def between_replicas() -> Iterator[None]:
    global _outbox
    if connection.vendor != "postgresql":
        yield
        return
    link = _Link(connection.get_connection_params())
    threads = [
        threading.Thread(target=link.keep_up, args=[work], name="bus") for work in (link.speak, link.hear)
    ]
    _outbox = link.outbox
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        _outbox = None
        link.stop.set()
        for thread in threads:
            thread.join()


class _Link:
    """Its two connections are outside the pool, since they are never given back."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.outbox = Queue[tuple[str, str]](10 * _BACKLOG)
        self.stop = threading.Event()
        # It only ever listens on one of them, and would not otherwise notice a server that has vanished.
        self._parameters: dict[str, Any] = {"keepalives_idle": 10, "keepalives_interval": 5, **parameters}
        self._name = secrets.token_hex(4)

    def keep_up(self, work: Callable[[Any], None]) -> None:
        import psycopg

        while not self.stop.is_set():
            try:
                with psycopg.connect(**self._parameters, autocommit=True) as database:
                    work(database)
            except psycopg.Error as error:
                log.warning("replicas cannot reach each other", cause=str(error).partition("\n")[0])
                self.stop.wait(2 * _PAUSE_SECONDS)

    def speak(self, database: Any) -> None:
        while not self.stop.is_set():
            with suppress(Empty):
                batch = [self.outbox.get(timeout=_PAUSE_SECONDS)]
                batch += [self.outbox.get_nowait() for _ in range(self.outbox.qsize())]
                whole = json.dumps(batch)
                starts = range(0, len(whole), _PIECE_CHARACTERS)
                # Those of one transaction arrive together and in order, but equal ones only once.
                pieces = [
                    f"{self._name} {at} {len(whole)} {whole[at : at + _PIECE_CHARACTERS]}" for at in starts
                ]
                database.execute("SELECT pg_notify('live', piece) FROM unnest(%s::text[]) piece", [pieces])

    def hear(self, database: Any) -> None:
        database.execute("LISTEN live")
        whole = ""
        while not self.stop.is_set():
            for notification in database.notifies(timeout=_PAUSE_SECONDS):
                sender, at, size, piece = notification.payload.split(" ", 3)
                whole = whole[: int(at)] + piece
                if sender != self._name and len(whole) == int(size):
                    for topic, text in json.loads(whole):
                        _deliver(topic, text)


def _tell_other_replicas(topic: str, text: str) -> None:
    if outbox := _outbox:
        with suppress(Full):
            outbox.put_nowait((topic, text))


def _deliver(topic: str, text: str) -> None:
    for inbox, loop in list(_inboxes.get(topic, {}).items()):
        with suppress(RuntimeError):  # The server has stopped.
            loop.call_soon_threadsafe(_put, inbox, text)


def _put(inbox: asyncio.Queue[str], text: str) -> None:
    with suppress(asyncio.QueueFull):
        inbox.put_nowait(text)
