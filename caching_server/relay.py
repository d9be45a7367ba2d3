"""Carries a match's live channel from its pod out to its arena. It reads nothing, and keeps nothing.

So the cluster needs no ingress, and a pod reaches only this service. Any replica will do, since the signed
ticket says where to dial. Whenever either side breaks off, the proxy dials again.
"""

import asyncio
from contextlib import suppress

import structlog
from aiohttp import WSCloseCode, WSMsgType, web
from websockets.asyncio.client import ClientConnection

from arena_core import sockets
from arena_core.channel import MAX_MESSAGE_BYTES, REFUSED, Address
from caching_server.serving import STOPPING

_HEARTBEAT_SECONDS = 20


async def relay_channel(request: web.Request, address: Address) -> web.StreamResponse:
    try:
        arena = await sockets.dial(address.url, address.key)
    except sockets.FAILURES as error:
        structlog.get_logger().warning("cannot dial a live channel", url=address.url, cause=str(error))
        raise web.HTTPBadGateway from None
    proxy = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES, heartbeat=_HEARTBEAT_SECONDS, timeout=1)
    async with arena:
        await proxy.prepare(request)
        work = (_outward(proxy, arena), _inward(arena, proxy), request.app[STOPPING].wait())
        tasks = [asyncio.ensure_future(each) for each in work]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            code = REFUSED if arena.close_code == REFUSED else WSCloseCode.SERVICE_RESTART
            await proxy.close(code=code, message=(arena.close_reason or "").encode())
        finally:
            for task in tasks:
                task.cancel()
    return proxy


async def _outward(proxy: web.WebSocketResponse, arena: ClientConnection) -> None:
    with suppress(*sockets.FAILURES):
        async for message in proxy:
            if message.type is WSMsgType.TEXT:
                await arena.send(message.data)


async def _inward(arena: ClientConnection, proxy: web.WebSocketResponse) -> None:
    with suppress(*sockets.FAILURES):
        async for text in arena:
            await proxy.send_str(str(text))
