"""What our arena is to a match with people, for `arenactl play me`: its channel, and a page for each seat."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from pathlib import Path

from aiohttp import WSMsgType, web

from arena_core.channel import FROM_PROXY, MAX_MESSAGE_BYTES, REFUSED, Address, Frames, Ready, ToProxy
from arena_core.errors import InputError
from arena_core.seat_socket import Over, Refusal, SeatSession, Welcome, read_join
from arena_core.seats import SeatNumber
from arena_core.verdict import Verdict
from arena_games.catalog import GameFolder
from arena_server.watching import sandbox
from caching_server.serving import serving

_LAST_LOOK_SECONDS = 3
_SITE = Path(str(files("arena_server")))
_FILES = {
    "site.css": _SITE / "website/static/website/site.css",
    "seat.css": _SITE / "live/static/live/seat.css",
    "seat.js": _SITE / "live/static/live/seat.js",
}
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Your seat</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><link rel="stylesheet" href="site.css"><link rel="stylesheet" href="seat.css">
<main class="wrap stack"><h1 class="eyebrow">Your seat</h1>
<div data-seat data-socket="socket" data-ticket="ticket" data-viewer="viewer" data-state="state">
{}</div></main>
<script type="module" src="seat.js"></script></html>"""


class OwnTable:
    """Each address has a secret in it, since anything on this machine can reach the port."""

    def __init__(self, game: GameFolder, names: Sequence[str], people: Sequence[SeatNumber]) -> None:
        self.url = ""
        self._game, self._names = game, list(names)
        self._secret = secrets.token_urlsafe()
        self._secrets = {seat: secrets.token_urlsafe() for seat in people}
        self._proxy: web.WebSocketResponse | None = None
        self._holders: dict[web.WebSocketResponse, tuple[SeatNumber, SeatSession]] = {}
        self._frames: list[str] = []
        self._replay = b""

    @property
    def channel(self) -> Address:
        return Address(url=f"{self.url}/{self._secret}", key="")

    def page_of(self, seat: SeatNumber) -> str:
        return f"{self.url}/{self._secrets[seat]}/"

    @asynccontextmanager
    async def served(self) -> AsyncIterator[None]:
        routes = [
            web.get(f"/{self._secret}", self._channel),
            web.get("/{secret}/socket", self._seat),
            web.route("*", "/{secret}/{name:[a-z.]*}", self._part),
        ]
        async with serving(routes, host="127.0.0.1", port=0) as self.url:
            yield

    async def announce(self, verdict: Verdict, replay: bytes) -> None:
        """A page fetches the replay, and then closes its socket."""
        self._replay = replay
        for socket, (seat, _) in list(self._holders.items()):
            rank = verdict.ranks[seat - 1] if verdict.ranks else None
            await _send(socket, Over(message=verdict.message, rank=rank).to_json())
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_LOOK_SECONDS):
                while self._holders:
                    await asyncio.sleep(0.05)

    def _seat_in(self, request: web.Request) -> SeatNumber:
        given = request.match_info["secret"].encode()
        for seat, secret in self._secrets.items():
            if secrets.compare_digest(given, secret.encode()):
                return seat
        raise web.HTTPNotFound

    async def _part(self, request: web.Request) -> web.StreamResponse:
        self._seat_in(request)
        match name := request.match_info["name"]:
            case "":
                parts = (_SITE / "live/templates/live/seat_parts.html").read_text("utf-8")
                return web.Response(text=_PAGE.format(parts), content_type="text/html")
            case "viewer":
                return web.FileResponse(self._game.viewer or sandbox.TEXT_VIEWER, headers=sandbox.HEADERS)
            case "ticket" | "state":
                return web.json_response(
                    {"ticket": "in its address", "replay": "replay" if self._replay else None}
                )
            case "replay":
                return web.Response(body=self._replay, content_type="text/plain", charset="utf-8")
        if name not in _FILES:
            raise web.HTTPNotFound
        return web.FileResponse(_FILES[name])

    async def _channel(self, request: web.Request) -> web.StreamResponse:
        self._proxy = proxy = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES)
        await proxy.prepare(request)
        await proxy.receive()
        await proxy.send_str(Ready(frames=len(self._frames)).to_json())
        for _, session in list(self._holders.values()):
            await self._to_proxy(*session.resumption())
        async for text in _texts(proxy):
            message = FROM_PROXY.validate_json(text)
            if isinstance(message, Frames):
                self._frames[message.first :] = message.frames
            for socket, (seat, session) in list(self._holders.items()):
                if isinstance(message, Frames):
                    await self._show(socket, message.first)
                elif message.seat == seat and (fresh := session.from_proxy(message)):
                    await _send(socket, fresh.to_json())
        return proxy

    async def _seat(self, request: web.Request) -> web.StreamResponse:
        seat, socket = self._seat_in(request), web.WebSocketResponse()
        await socket.prepare(request)
        try:
            texts = _texts(socket)
            session = SeatSession(seat, "player", read_join(await anext(texts, "")))
            await _send(
                socket, Welcome(game=self._game.name, seat=seat, role="player", names=self._names).to_json()
            )
            self._holders[socket] = seat, session
            await self._show(socket, 0)
            await self._to_proxy(*session.resumption())
            async for text in texts:
                await self._to_proxy(session.from_holder(text, time.monotonic()))
        except InputError as error:
            await _send(socket, Refusal(reason=error.reason, message=str(error)).to_json())
            await socket.close(code=REFUSED)
        finally:
            self._holders.pop(socket, None)
        return socket

    async def _show(self, socket: web.WebSocketResponse, first: int) -> None:
        await _send(
            socket,
            json.dumps({"type": "frames", "attempt": 1, "first": first, "frames": self._frames[first:]}),
        )

    async def _to_proxy(self, *messages: ToProxy) -> None:
        for message in messages:
            if self._proxy is not None:
                await _send(self._proxy, message.to_json())


async def _texts(socket: web.WebSocketResponse) -> AsyncIterator[str]:
    async for message in socket:
        if message.type is WSMsgType.TEXT:
            yield message.data


async def _send(socket: web.WebSocketResponse, text: str) -> None:
    with suppress(ConnectionError):
        await socket.send_str(text)
