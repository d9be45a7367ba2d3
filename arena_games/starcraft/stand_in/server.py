"""Serves each seat's engine on a WebSocket of its own."""

import asyncio
import os
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from aiohttp import WSMsgType, web
from google.protobuf.message import DecodeError
from s2clientprotocol import sc2api_pb2 as api

from arena_games.starcraft.hosting import LOOPBACK, MAP_SUFFIX, SEATS, Engines, SettingError, Start
from arena_games.starcraft.stand_in.rules import Contest
from arena_games.starcraft.stand_in.scenery import Recordings, Scenery
from arena_games.starcraft.stand_in.seat_engine import Game, SeatEngine
from arena_games.starcraft.stand_in.small_map import SmallMap

DEFAULT_LOOPS = 2240
MESSAGE_BYTES = 128 * 2**20


@asynccontextmanager
async def stand_in_engines(start: Start) -> AsyncIterator[Engines]:
    game = Game(start.seed, _scenery(start), Contest(_limit_loops(start)))
    loss: asyncio.Future[str] = asyncio.Future()
    async with AsyncExitStack() as stack:
        ports = []
        for seat in SEATS:
            app = web.Application()
            app.router.add_get("/sc2api", partial(_converse, SeatEngine(seat, game), loss))
            # A step that waits for the other seat must not delay our exit. To aiohttp, 0 means for ever.
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            await web.TCPSite(runner, LOOPBACK, 0).start()
            ports.append(runner.addresses[0][1])
        map_path = start.map.file_name if start.map else f"StandIn{MAP_SUFFIX}"
        yield Engines(ports, map_path, is_stand_in=True, loss=loss)


def _scenery(start: Start) -> Scenery:
    if folder := start.settings.get("standInRecordings"):
        return Recordings(Path(os.environ.get("ARENA_CALLER_DIR", ""), folder))
    return SmallMap()


def _limit_loops(start: Start) -> int:
    value = start.settings.get("standInLoops", str(DEFAULT_LOOPS))
    if not re.fullmatch(r"[0-9]{1,9}", value) or not int(value):
        raise SettingError("standInLoops", value, "Give a whole number from 1 to 999999999.")
    return int(value)


async def _converse(
    engine: SeatEngine, loss: asyncio.Future[str], upgrade: web.Request
) -> web.StreamResponse:
    socket = web.WebSocketResponse(compress=False, max_msg_size=MESSAGE_BYTES)
    await socket.prepare(upgrade)
    async for message in socket:
        if message.type is not WSMsgType.BINARY:
            break
        try:
            request = api.Request.FromString(message.data)
        except DecodeError:
            request = api.Request()
        response = await engine.answer(request)
        with suppress(ConnectionError):
            await socket.send_bytes(response.SerializeToString())
        if engine.status == api.quit and not loss.done():
            # The real process exits at this point, and so ends the game for both seats.
            loss.set_result(f"Seat {engine.seat}'s engine was told to quit.")
    return socket
