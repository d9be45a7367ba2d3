"""Frees the seats of those who have gone, before a match is started for them."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from arena_core.bots import REMOTE_TYPES
from arena_server.models import Match, exclusively
from arena_server.rooms.models import Room, RoomSeat
from arena_server.rooms.seating import call_off

EVERY_SECONDS = 10
# A browser runs a hidden page's script only once a minute.
SEAT_KEPT_FOR = timedelta(minutes=2)
ROOM_KEPT_FOR = timedelta(minutes=30)


def clear_away() -> None:
    now = timezone.now()
    gone = RoomSeat.objects.filter(seen__lt=now - SEAT_KEPT_FOR, bot__type__in=REMOTE_TYPES)
    waiting, queued = (
        Room.objects.filter(match=None),
        Match.objects.filter(status=Match.Status.QUEUED, kind=Match.Kind.ROOM),
    )
    vacated = gone.filter(room__in=waiting)
    deserted = waiting.filter(
        Q(seen__lt=now - ROOM_KEPT_FOR) | Q(is_quick=True, seen__lt=now - SEAT_KEPT_FOR)
    )
    unwanted = queued.filter(pk__in=gone.filter(room__match__in=queued).values("room__match"))
    if vacated.exists() or deserted.exists() or unwanted.exists():
        with exclusively():
            vacated.update(bot=None, taken_by=None)
            deserted.delete()
            for match in unwanted:
                call_off(match)
