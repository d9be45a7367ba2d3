"""Quick matches: rated rooms that the arena fills, with people near in rating and in the end with bots."""

import random
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from arena_core.bots import REMOTE_TYPES
from arena_server.authors import remote_bots
from arena_server.ladder.refusals import RefusedError
from arena_server.models import Bot, Game, User, exclusively
from arena_server.rooms import seating
from arena_server.rooms.models import Room
from arena_server.rooms.ratings import points_of

NEAR_POINTS, POINTS_A_SECOND = 100, 15
WAIT_FOR_PEOPLE = timedelta(seconds=20)
_PRESENT_FOR = timedelta(seconds=30)


def ask(user: User, game: Game) -> Room:
    """To ask again gives the room that is waiting."""
    player = remote_bots.person(user, game)
    with exclusively():
        waiting = Room.objects.filter(
            game=game, is_quick=True, match=None, seen__gte=timezone.now() - _PRESENT_FOR
        )
        if own := waiting.filter(seats__bot=player).first():
            return own
        if near := [room for room in waiting.order_by("pk") if _gap(room, player) <= _reach(room)]:
            room = min(near, key=lambda room: _gap(room, player))
            seating.take_seat(user, room, player)
            return room
        players: list[Bot | None] = [player, *[None] * (game.seats.usual - 1)]
        random.shuffle(players)
        return seating.open_room(user, game, players, is_quick=True, is_rated=len(players) > 1)


def fill_if_due(room: Room) -> None:
    """Its host's look at it calls this. They pay for the bots, so those that use models are left out."""
    if not (room.is_quick and room.match_id is None and timezone.now() > room.created + WAIT_FOR_PEOPLE):
        return
    people = [seat.bot for seat in room.seats.select_related("bot") if seat.bot]
    fit = Bot.objects.visible_to(AnonymousUser()).filter(game=room.game_id, uses_models=False)
    fit = (
        fit.exclude(ranked_version=None)
        .exclude(type__in=REMOTE_TYPES)
        .exclude(owner__in=[each.owner_id for each in people])
    )
    nearest = sorted(fit.select_related("room_rating").order_by("?"), key=lambda bot: _gap_to(people, bot))
    if len(nearest) >= (free := room.seats.filter(bot=None).count()):
        with suppress(RefusedError), exclusively():  # Somebody has come meanwhile.
            for bot in nearest[:free]:
                seating.take_seat(room.host, room, bot)
        room.refresh_from_db()


def _reach(room: Room) -> float:
    return NEAR_POINTS + POINTS_A_SECOND * (timezone.now() - room.created).total_seconds()


def _gap(room: Room, player: Bot) -> int:
    return _gap_to([seat.bot for seat in room.seats.select_related("bot__room_rating") if seat.bot], player)


def _gap_to(seated: list[Bot], player: Bot) -> int:
    return max((abs(points_of(each) - points_of(player)) for each in seated), default=0)
