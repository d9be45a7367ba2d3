"""Hands matches to slots. Claims run side by side, and no two get the same match or the same Bot Data."""

from collections.abc import Container, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing
from functools import partial

import structlog
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from arena_core.abilities import Ability
from arena_server.ladder import calendar, leases, scheduling, slots
from arena_server.ladder.choosing import Choice
from arena_server.ladder.queue import locked_bots, seats_to_change
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.results import end_for_the_disqualified
from arena_server.ladder.signals import match_started
from arena_server.ladder.slots import Slot
from arena_server.ladder.wakeups import turns_to_look
from arena_server.models import (
    Competition,
    Lock,
    Match,
    Participation,
    Switches,
    Token,
    exclusively,
    lock,
    side_by_side,
)
from arena_server.models.prepared import Prepared, update

MAX_WAIT_SECONDS = 25
# For the round of the competition whose turn it is. After that, another's match will do.
ROUND_PATIENCE_SECONDS = 1

log = structlog.get_logger()


class LadderOffError(RefusedError):
    pass


class SlotInUseError(RefusedError):
    pass


class _OvertakenError(Exception):
    """Since the match was chosen, another has started that locks one of its bots."""


def claim(slot: Slot, wait_seconds: float = 0) -> Match | None:
    """A slot gets the match that it holds until that has a result. While it waits, it holds nothing."""
    for _ in _turns(slot, wait_seconds):
        if match := _claim_now(slot):
            return match
    return None


def claim_for_each(asking: Sequence[Slot], wait_seconds: float = 0) -> dict[str, Match | RefusedError]:
    """By the names of slots that differ in nothing else. It waits only while none of them has an answer."""
    for _ in _turns(asking[0], wait_seconds):
        if answers := dict(_answers(asking)):
            return answers
    return {}


def _answers(asking: Sequence[Slot]) -> Iterator[tuple[str, Match | RefusedError]]:
    """Once one has found no match, only those are tried that hold one, or held one that was freed."""
    with_a_match = None
    for slot in asking:
        if with_a_match is not None and slot.name not in with_a_match:
            continue
        try:
            if match := _claim_now(slot):
                yield slot.name, match
            elif with_a_match is None:
                with_a_match = set(_slots_with_a_match(client=slot.token.user_id))
        except RefusedError as refusal:
            yield slot.name, refusal


@Prepared
def _slots_with_a_match(*, client: int) -> QuerySet[Match, str]:
    started = Match.objects.filter(status=Match.Status.STARTED, assigned_to=client)
    return started.values_list("slot", flat=True)


def _turns(slot: Slot, wait_seconds: float) -> Iterator[None]:
    """One at once, and then one whenever there may be something new."""
    yield
    if not wait_seconds:
        return
    still_valid = Token.objects.filter(pk=slot.token.pk, user__is_active=True)
    wanted = slot.token.user.is_trusted, slot.holder, tuple(map(Ability.to_json, slot.abilities))
    with closing(turns_to_look(wanted, min(wait_seconds, MAX_WAIT_SECONDS), slot.hung_up)) as turns:
        for _ in turns:
            if not still_valid.exists():
                return
            yield


def _claim_now(slot: Slot) -> Match | None:
    if (match := _find(slot)) or slot.token.user.is_trusted:
        return match
    # Only a client that renews is known to show a refusal.
    if slot.holder and slots.lacks_a_trusted_client():
        raise RefusedError(
            f"{slot.token.user} is not trusted, and all that waits here needs a client that is. "
            "Staff can tick “Is trusted” in the admin, or use `arenactl server set-user --trusted`."
        )
    return None


def _find(slot: Slot) -> Match | None:
    calendar.catch_up()  # Apart, so that a refusal does not undo it.
    jobs: dict[int, Future[bool]] = {}
    while True:
        under_way = [job for job in jobs.values() if not job.done()]
        # One that has made matches is asked again, should other claims have taken them all.
        passed_over = {pk for pk, job in jobs.items() if job in under_way or not job.result()}
        try:
            found = side_by_side(partial(_look, slot, passed_over))
        except _OvertakenError:
            continue
        if isinstance(found, Competition):
            jobs[found.pk] = scheduling.ask_for_matches(found, lambda one: Choice(slot).next_of(one))
            _wait_for([jobs[found.pk]], ROUND_PATIENCE_SECONDS)
        elif not found and under_way:
            _wait_for(under_way, None)
        else:
            return found


def _wait_for(jobs: Sequence[Future[bool]], seconds: float | None) -> None:
    if not all(job.done() for job in jobs):
        connection.close()  # Back to the pool, where the jobs need one.
        wait(jobs, seconds)


def _look(slot: Slot, passed_over: Container[int]) -> Match | Competition | None:
    """Gives the competition whose turn it is, if that has no match for the slot."""
    lock(Lock.SLOT, f"{slot.token.pk} {slot.name}")
    if not (switches := Switches.current()).ladder:
        raise LadderOffError("The ladder is currently disabled.")
    slots.note(slot)
    if held := _held(slot, switches):
        return held
    while isinstance(found := _choose(Choice(slot), passed_over), Match):
        seats = seats_to_change(found)
        if end_for_the_disqualified(found, seats):
            continue
        return None if slot.hung_up.is_set() else _hand_over(found, seats, slot)
    return found


def _held(slot: Slot, switches: Switches) -> Match | None:
    if not (match := _held_by.first(token=slot.token.pk, slot=slot.name)):
        return None
    if not switches.reissue:
        match.held_by = None
        update(match, "held_by")
        return None
    if match.claim_id and match.lease.holder != slot.holder:
        raise SlotInUseError(
            f"Another client is playing match {match.pk} with this token. "
            "Stop it and wait a few minutes, or give each client a token of its own."
        )
    if slot.holder and not match.claim_id:
        leases.grant(match, slot)
    return match


@Prepared
def _held_by(*, token: int, slot: str) -> QuerySet[Match]:
    return Match.objects.filter(held_by=token, slot=slot).select_related("lease")


def _choose(choice: Choice, passed_over: Container[int]) -> Match | Competition | None:
    if freed := choice.freed():
        with exclusively():  # Its last client may be delivering it at this moment.
            return freed
    if match := choice.outside_rounds():
        return match
    for competition in choice.competitions():
        if match := choice.next_of(competition):
            return match
        if competition.pk not in passed_over:
            return competition
    return None


def _hand_over(match: Match, seats: Sequence[Participation], slot: Slot) -> Match:
    """A freed match has its versions, its locks and its held credits already."""
    is_first_start = match.status == Match.Status.QUEUED
    if is_first_start and match.data_users and not locked_bots().isdisjoint(seat.bot_id for seat in seats):
        raise _OvertakenError
    match.status, match.started, match.freed = Match.Status.STARTED, timezone.now(), None
    match.assigned_to, match.held_by, match.slot = slot.token.user, slot.token, slot.name
    update(match, "status", "started", "freed", "assigned_to", "held_by", "slot")
    if slot.holder or not is_first_start:
        leases.grant(match, slot, is_first=is_first_start)
    if is_first_start:
        _start(match, seats)
    client = slot.token.user.username
    transaction.on_commit(partial(log.info, "match started", match=match.pk, client=client))
    return match


def _start(match: Match, seats: Sequence[Participation]) -> None:
    for seat in seats:
        if not seat.version_id:
            seat.version_id = seat.bot.ranked_version_id if match.round_id else seat.bot.latest_version.pk
            update(seat, "version")
        if match.round_id:
            seat.bot.last_started = match.started
            update(seat.bot, "last_started")
    match_started.send(Match, match=match, seats=seats)
