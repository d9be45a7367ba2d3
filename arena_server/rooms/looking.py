"""A room as a page or a program sees it. To look also shows that one is still there."""

from django.shortcuts import get_object_or_404

from arena_server.api.rest.replies import Json
from arena_server.ladder.slots import has_a_client
from arena_server.live.tickets import role_at
from arena_server.models import User, Viewer
from arena_server.rooms import quick, seating
from arena_server.rooms.models import Room


def room_for(viewer: Viewer, code: str) -> Room:
    room = get_object_or_404(Room.objects.select_related("game", "match", "host"), code=code)
    if isinstance(viewer, User) and room.status in ("waiting", "queued"):
        seating.note_presence(viewer, room)
        if viewer == room.host:
            quick.fill_if_due(room)
    return room


def described(room: Room, viewer: Viewer) -> Json:
    match = room.match
    roles = {seat.seat: role_at(seat, viewer) for seat in match.seats} if match else {}
    seats = [
        {
            "number": seat.number,
            "player": seat.bot.name if seat.bot else None,
            "isYours": seat.bot is not None and seat.taken_by_id == viewer.pk,
            "role": roles.get(seat.number),
        }
        for seat in room.seats.select_related("bot")
    ]
    return {
        "code": room.code,
        "game": room.game.name,
        "settings": room.settings,
        "rated": room.is_rated,
        "advice": room.allows_advice,
        "status": room.status,
        "match": room.match_id,
        "lacksAClient": match is not None and room.status == "queued" and not has_a_client(match),
        "seats": seats,
    }
