"""The WebSocket that one bot connects to.

It never pings, compresses or fragments, and takes unmasked frames: C++ bots depend on all four.
"""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import WSCloseCode, WSMsgType, web
from google.protobuf.message import DecodeError
from s2clientprotocol import sc2api_pb2 as sc2

from arena_client.proxy.offences import Offence
from arena_client.proxy.starcraft import rules
from arena_core.units import readable_size
from arena_core.verdict import Reason

HOST = "127.0.0.1"
# Far above any real request, and far below what would let a bot exhaust the proxy's memory.
MAX_REQUEST_BYTES = 2 * 2**20
DISCONNECTED = Offence(Reason.CRASH, "disconnected")
_SILENT = logging.Logger("bot socket", logging.CRITICAL)


class OffenceError(Exception):
    def __init__(self, offence: Offence) -> None:
        super().__init__(offence.deed)
        self.offence = offence


class BotSocket:
    def __init__(self, port: int) -> None:
        self.port = port
        self._socket: web.WebSocketResponse | None = None
        self._connected = asyncio.Event()
        self._hung_up = asyncio.Event()

    async def receive(self) -> sc2.Request:
        await self._connected.wait()
        assert self._socket is not None
        message = await self._socket.receive()
        if (
            message.type is WSMsgType.ERROR
            and getattr(message.data, "code", 0) == WSCloseCode.MESSAGE_TOO_BIG
        ):
            raise OffenceError(
                Offence(Reason.OUTPUT_FLOOD, f"sent over {readable_size(MAX_REQUEST_BYTES)} at once")
            )
        if message.type not in (WSMsgType.BINARY, WSMsgType.TEXT):
            raise OffenceError(DISCONNECTED)
        if message.type is WSMsgType.BINARY:
            with suppress(DecodeError):
                return rules.parse_request(message.data)
        raise OffenceError(Offence(Reason.ILLEGAL_MOVE, "sent something that is not a request"))

    async def send(self, response: bytes) -> None:
        assert self._socket is not None
        try:
            await self._socket.send_bytes(response)
        except ConnectionError:
            raise OffenceError(DISCONNECTED) from None

    def hang_up(self) -> None:
        self._hung_up.set()

    async def serve(self, request: web.BaseRequest) -> web.StreamResponse:
        offer = web.WebSocketResponse(compress=False, max_msg_size=MAX_REQUEST_BYTES, timeout=0.2)
        if self._socket is not None or not offer.can_prepare(request):
            return web.Response(status=409, text="This seat takes one WebSocket.")
        self._socket = offer
        try:
            await offer.prepare(request)
        finally:
            self._connected.set()
        await self._hung_up.wait()
        await offer.close(drain=False)
        return offer


@asynccontextmanager
async def listening(preferred_port: int) -> AsyncIterator[BotSocket]:
    try:
        listener = socket.create_server((HOST, preferred_port))
    except OSError:  # Another match on this machine has it.
        listener = socket.create_server((HOST, 0))
    bot = BotSocket(listener.getsockname()[1])
    # What a bot sends to a broken port is its own output, and stays out of our logs.
    runner = web.ServerRunner(web.Server(bot.serve, access_log=None, logger=_SILENT), shutdown_timeout=0.5)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield bot
    finally:
        bot.hang_up()
        await runner.cleanup()
