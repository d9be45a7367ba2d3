"""Our arena's rooms, as one user's token sees them."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from functools import partial
from http import HTTPStatus
from typing import Any, Literal
from urllib.parse import quote

from arena_client.api.connection import Connection, Shape
from arena_client.seats.holder import PATIENCE_SECONDS, SeatHolder
from arena_core.errors import InputError, OutageError
from arena_core.model import Model
from arena_core.resources.game import SeatCounts
from arena_core.retries import retrying

ME = "@me"
POLL_SECONDS = 0.5


class OfferedGame(Model):
    name: str
    seats: SeatCounts
    settings: dict[str, list[str]]
    bots: list[str]


class Room(Model):
    code: str
    game: str
    status: Literal["waiting", "queued", "playing", "finished"]
    match: int | None
    lacks_a_client: bool
    seat: int | None = None
    """The one that has just been taken."""


class OwnSeat(Model):
    match: int
    seat: int
    bot: str


class _Answer(Model):
    games: list[OfferedGame] = []
    seats: list[OwnSeat] = []
    rules: str = ""
    ticket: str = ""
    detail: str = ""


class RoomsApi:
    def __init__(self, url: str, token: str) -> None:
        self._connection = Connection(url, token, None, token_advice="Set ARENA_TOKEN to your API token.")

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def games(self) -> list[OfferedGame]:
        return (await self._call("GET", "play/games/", _Answer)).games

    async def rules(self, game: str) -> str:
        return (await self._call("GET", f"play/games/{quote(game, safe='')}/rules/", _Answer)).rules

    async def add_remote_bot(self, game: str, name: str, competition: str | None) -> None:
        """Unless it is there already."""
        await self._call("POST", "play/remote-bots/", _Answer, game=game, name=name, competition=competition)

    async def open(self, game: str, players: Sequence[str | None], settings: Mapping[str, str]) -> Room:
        return await self._call("POST", "rooms/", Room, game=game, players=players, settings=settings)

    async def read(self, link: str) -> Room:
        return await self._call("GET", _path_of(link), Room)

    async def take_seat(self, link: str, player: str) -> Room:
        return await self._call("POST", f"{_path_of(link)}seats/", Room, player=player)

    async def leave(self, link: str) -> None:
        await self._call("POST", f"{_path_of(link)}leave/", _Answer)

    def link_to(self, room: Room) -> str:
        return str(self._connection.file_url(f"rooms/{room.code}/"))

    async def once_started(self, room: Room) -> int:
        """Its match's number. To ask keeps the seat."""
        while room.status in ("waiting", "queued"):
            await asyncio.sleep(POLL_SECONDS)
            room = await retrying(partial(self.read, room.code), _is_outage, PATIENCE_SECONDS)
        if room.status == "finished" or room.match is None:
            raise InputError(
                "RoomClosed", f"The room's match has ended without you. See {self.link_to(room)}"
            )
        return room.match

    async def seats_in_play(self) -> list[OwnSeat]:
        return (
            await retrying(partial(self._call, "GET", "seats/", _Answer), _is_outage, PATIENCE_SECONDS)
        ).seats

    async def hold(self, match: int, seat: int) -> SeatHolder:
        asking = partial(self._call, "POST", f"matches/{match}/seats/{seat}/ticket/", _Answer)
        ticket = (await retrying(asking, _is_outage, PATIENCE_SECONDS)).ticket
        return SeatHolder(str(self._connection.file_url("live/seat")), ticket)

    async def _call(self, method: str, path: str, shape: type[Shape], **body: Any) -> Shape:
        response = await self._connection.call(method, f"api/{path}", json=body if method == "POST" else None)
        if response.status_code == HTTPStatus.NOT_FOUND and "json" not in response.headers.get(
            "Content-Type", ""
        ):
            raise InputError(
                "NoRooms", "This arena has no rooms. They need a later release of our own arena."
            )
        answer = self._connection.json(response, HTTPStatus(response.status_code))
        if not response.is_success:
            raise InputError(
                "Refused", self._connection.quote(self._connection.parse(_Answer, answer).detail)
            )
        return self._connection.parse(shape, answer)


def _path_of(link: str) -> str:
    """Only the code is taken from a link, so the token goes to no other host."""
    if not (found := re.search(r"(?:^|/rooms/)([0-9a-f]{16})/?(?:[?#].*)?$", link.strip())):
        raise InputError("BadRoom", f"{link[:80]!r} is no room's link. Copy it from the room's page.")
    return f"rooms/{found[1]}/"


def _is_outage(error: Exception) -> bool:
    return isinstance(error, OutageError)
