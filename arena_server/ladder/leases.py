"""A claim lasts while its client renews it. One that falls silent is freed, for any client to claim.

Silence is counted in ticks of a running arena, not read off the clock, so a time in which the arena or its
database was down does not count.
"""

from datetime import timedelta
from functools import partial

import structlog
from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from arena_core.resources.game import Limits
from arena_core.units import seconds
from arena_games.catalog import builtin_games
from arena_server.ladder import results, slots
from arena_server.ladder.slots import Slot
from arena_server.ladder.wakeups import announce_work
from arena_server.models import Lease, Lock, Match, Token, exclusively, lock, side_by_side
from arena_server.models.clients import new_claim_id
from arena_server.models.prepared import Prepared, insert, update

TICKS = 18
TICKS_A_RENEWAL = 2
MAX_RENEWAL_SECONDS = 20  # So that a cancelled match stops within a minute.
# A match that has cost this many clients their claims may be what brings them down.
MAX_CLAIMS = 3
LONGEST = timedelta(days=7)

log = structlog.get_logger()


def tick_seconds() -> float:
    return seconds(settings.OPTIONS.lease) / TICKS


def renewal_seconds() -> float:
    return min(TICKS_A_RENEWAL * tick_seconds(), MAX_RENEWAL_SECONDS)


def grant(match: Match, slot: Slot, *, is_first: bool = False) -> None:
    """Any earlier claim to the match ends here. Call it with the slot's lock."""
    earlier = None if is_first else Lease.objects.filter(match=match).first()
    if slot.holder or earlier:
        match.lease = Lease(
            pk=earlier.pk if earlier else None,
            match=match,
            claim_id=new_claim_id() if slot.holder else "",
            holder=slot.holder,
            number=earlier.number + 1 if earlier else 1,
        )
        (update if earlier else insert)(match.lease)


def renew(token: Token, number: int, claim_id: str) -> bool:
    """Whether the match is still wanted. A freed one is taken back, unless it has been claimed again."""
    match = _claimed.first(number=number, claim_id=claim_id) if claim_id else None
    if not match or match.assigned_to_id != token.user_id:
        return False
    if match.lease.silent_ticks:
        match.lease.silent_ticks = 0
        update(match.lease, "silent_ticks")
    slots.note_again(token, match.slot)
    return not match.freed or _take_back(token, match)


@Prepared
def _claimed(*, number: int, claim_id: str) -> QuerySet[Match]:
    started = Match.objects.filter(pk=number, status=Match.Status.STARTED)
    return started.filter(lease__claim_id=claim_id).select_related("lease")


@exclusively()
def _take_back(token: Token, freed: Match) -> bool:
    if not (match := _claimed.first(number=freed.pk, claim_id=freed.claim_id)):
        return False
    is_slot_taken = Match.objects.filter(held_by=token, slot=match.slot).exclude(pk=match.pk).exists()
    match.freed, match.held_by = None, None if is_slot_taken else token
    update(match, "freed", "held_by")
    return True


def tick() -> None:
    """Any number of replicas may call it, each every `tick_seconds`."""
    if _running().exists():
        side_by_side(_tick)


def _tick() -> None:
    lock(Lock.LEASES, "all")
    now = timezone.now()
    due = _running().filter(ticked__lte=now - timedelta(seconds=0.9 * tick_seconds()))
    due.update(silent_ticks=F("silent_ticks") + 1, ticked=now)
    for lease in _running().filter(silent_ticks__gte=TICKS).select_related("match"):
        _free(lease)


def time_allowed(game: str, *, is_trusted: bool) -> timedelta:
    """For a game, beyond the arena's own timeout. A trusted client keeps to the limits of its own Game."""
    if is_trusted:
        return LONGEST
    limits = builtin.spec.limits if (builtin := builtin_games().get(game)) else Limits()
    return timedelta(seconds=seconds(limits.match_timeout))


def _running() -> QuerySet[Lease]:
    held = Match.objects.filter(status=Match.Status.STARTED, freed=None)
    return Lease.objects.filter(match__in=held.values("pk")).exclude(claim_id="")


@exclusively()
def _free(lease: Lease) -> None:
    if lease.number >= MAX_CLAIMS:
        results.cancel(lease.match)
        return
    if any(seat.is_seen_live for seat in lease.match.seats):
        results.time_out(lease.match)
        return
    Match.objects.filter(pk=lease.match_id).update(freed=timezone.now(), held_by=None)
    announce_work()
    transaction.on_commit(partial(log.warning, "match freed", match=lease.match_id))
