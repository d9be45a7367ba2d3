"""Work that a serving arena does by itself."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext

import structlog
from django.conf import settings
from django.db import connection

log = structlog.get_logger()


@contextmanager
def repeating(name: str, every_seconds: float, work: Callable[[threading.Event], None]) -> Iterator[None]:
    """In a thread, until the block ends. The work is given the event that says so."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(every_seconds):
            try:
                with closing(connection):
                    work(stop)
            except Exception:  # The database may be away for a while.
                log.exception("background work failed", work=name)

    thread = threading.Thread(target=repeat, name=name)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextmanager
def in_the_background() -> Iterator[None]:
    from arena_server.accounts import outbox  # They need an open arena.
    from arena_server.files import sweeping
    from arena_server.ladder import leases, scheduling, upkeep
    from arena_server.live import bus
    from arena_server.payments import providers
    from arena_server.rooms import abandoned
    from arena_server.watching import webhooks

    mail = repeating("mail", outbox.POLL_SECONDS, outbox.send_what_is_due)
    payments = repeating("payments", providers.SWEEP_SECONDS, lambda _: providers.sweep_all())
    with (
        scheduling.in_threads(),
        bus.between_replicas(),
        repeating("rooms", abandoned.EVERY_SECONDS, lambda _: abandoned.clear_away()),
        mail if settings.OPTIONS.sends_mail else nullcontext(),
        payments if providers.names() else nullcontext(),
        repeating("webhooks", webhooks.POLL_SECONDS, webhooks.send_what_is_due),
        repeating("upkeep", leases.tick_seconds(), lambda _: upkeep.keep_up()),
        repeating("sweep", sweeping.EVERY_SECONDS, lambda _: sweeping.sweep()),
    ):
        yield
