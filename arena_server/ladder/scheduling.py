"""Makes more matches for a competition that has none for a slot.

That is done no sooner, so that a round has the latest ratings and entries. A serving arena does it in threads
of its own, with only that competition's lock, and claims go on meanwhile.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial

from django.db import connection

from arena_server.ladder import brackets, calendar, rounds
from arena_server.ladder.queue import locked_bots, without
from arena_server.models import Competition, Lock, Match, lock, side_by_side

THREADS = 4

Status = Competition.Status
HasMatch = Callable[[Competition], object]

_threads: list[ThreadPoolExecutor] = []
_under_way: dict[int, Future[bool]] = {}
_under_way_lock = threading.Lock()


@contextmanager
def in_threads() -> Iterator[None]:
    with ThreadPoolExecutor(THREADS, "scheduling") as threads:
        _threads.append(threads)
        try:
            yield
        finally:
            _threads.remove(threads)


def ask_for_matches(competition: Competition, has_match: HasMatch) -> Future[bool]:
    """Call it with no transaction open. The outcome is what `has_match` says at the end."""
    work = partial(side_by_side, partial(_supply, competition.pk, has_match))
    if not _threads:
        done = Future[bool]()
        done.set_result(work())
        return done
    with _under_way_lock:
        if not (job := _under_way.get(competition.pk)) or job.done():
            job = _under_way[competition.pk] = _threads[-1].submit(_with_a_connection, work)
    return job


def _with_a_connection(work: Callable[[], bool]) -> bool:
    with closing(connection):
        return work()


def _supply(pk: int, has_match: HasMatch) -> bool:
    lock(Lock.COMPETITION, pk)
    competition = Competition.objects.filter(pk=pk, ended=None).defer("rules").first()
    if not competition or competition.status == Status.FROZEN:
        return False
    if has_match(competition):  # Another has asked just before.
        return True
    _queue_more(competition)
    calendar.close_if_over(competition)
    return bool(has_match(competition))


def _queue_more(competition: Competition) -> None:
    unfinished = competition.rounds.filter(finished=None).defer("roster").order_by("number")
    if competition.has_series:
        if may_begin(competition):
            if not competition.is_drawn:
                brackets.draw(competition)
            for each in unfinished:
                brackets.start_ready_series(each)
    elif round := unfinished.filter(unqueued__gt=0).first():
        # A client that may play only some bots must not draw all of a long round into the queue.
        if not without(round.matches.filter(status=Match.Status.QUEUED), locked_bots()).exists():
            rounds.queue_next_part(round)
    elif may_begin(competition):
        rounds.open_round(competition, locked_bots())


def may_begin(competition: Competition) -> bool:
    """A bracket or a final that is due is played out, even by a competition that is closing."""
    if competition.status != Status.CLOSING:
        return competition.status == Status.OPEN
    if competition.is_bracket:
        return competition.is_drawn or competition.frozen is not None
    return competition.is_in_final
