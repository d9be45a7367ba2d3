"""Rooms for programs. docs/reference/seats.md describes each route."""

from typing import Annotated

from django.shortcuts import get_object_or_404
from pydantic import Field

from arena_core.model import Model
from arena_core.seats import MAX_SEATS
from arena_server.api.callers import Caller
from arena_server.api.refusing import authors_endpoint
from arena_server.api.rest.replies import Json
from arena_server.authors import materials, playing, remote_bots
from arena_server.models import Competition
from arena_server.rooms import quick, seating
from arena_server.rooms.looking import described, room_for

EXAMPLES_LISTED = 20
Name = Annotated[str, Field(max_length=253, pattern=r"^[^\x00]*$")]


class OfGame(Model):
    game: Name


class NewRoom(OfGame):
    players: Annotated[list[Name | None], Field(max_length=MAX_SEATS)]
    settings: dict[str, str] = {}
    rated: bool = False
    advice: bool = False


class Seating(Model):
    player: Name = seating.ME
    seat: int | None = None


class RemoteBot(OfGame):
    name: Name
    competition: Name | None = None


@authors_endpoint("GET")
def games(caller: Caller) -> Json:
    return {
        "games": [
            {
                "name": game.name,
                "seats": game.seats.to_wire(),
                "settings": game.room_choices,
                "bots": seating.suggested_bots(caller.user, game, EXAMPLES_LISTED),
            }
            for game in seating.games_with_rooms()
        ]
    }


@authors_endpoint("GET")
def rules(caller: Caller, name: str) -> Json:
    return {
        "rules": (materials.read(seating.game_named(name).name, materials.RULES) or b"").decode(
            errors="replace"
        )
    }


@authors_endpoint("POST")
def open_room(caller: Caller) -> Json:
    given, user = NewRoom.model_validate_json(caller.request.body), caller.user
    game = seating.game_named(given.game)
    players = [seating.player_named(name, user, game) if name else None for name in given.players]
    room = seating.open_room(
        user, game, players, given.settings, is_rated=given.rated, allows_advice=given.advice
    )
    return described(room, user)


@authors_endpoint("POST")
def quick_match(caller: Caller) -> Json:
    game = seating.game_named(OfGame.model_validate_json(caller.request.body).game)
    return described(quick.ask(caller.user, game), caller.user)


@authors_endpoint("GET")
def room(caller: Caller, code: str) -> Json:
    return described(room_for(caller.user, code), caller.user)


@authors_endpoint("POST")
def take_seat(caller: Caller, code: str) -> Json:
    given, user, room = (
        Seating.model_validate_json(caller.request.body),
        caller.user,
        room_for(caller.user, code),
    )
    seat = seating.take_seat(user, room, seating.player_named(given.player, user, room.game), given.seat)
    return described(room, user) | {"seat": seat.number}


@authors_endpoint("POST")
def leave(caller: Caller, code: str) -> Json:
    seating.leave(caller.user, room_for(caller.user, code))
    return {}


@authors_endpoint("POST")
def remote_bot(caller: Caller) -> Json:
    given = RemoteBot.model_validate_json(caller.request.body)
    competitions = Competition.objects.visible_to(caller.user)
    competition = get_object_or_404(competitions, name=given.competition) if given.competition else None
    bot = remote_bots.remote_bot(caller.user, seating.game_named(given.game), given.name)
    if competition:
        playing.enter(caller.user, bot, competition)
    return {"id": bot.pk, "name": bot.name}
