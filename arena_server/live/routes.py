"""Sends each WebSocket to its handler."""

import re
from typing import Any

import structlog
from asgiref.typing import ASGI3Application
from django.db import DatabaseError, InterfaceError

from arena_core.channel import REFUSED
from arena_server.hosting import transfers
from arena_server.live import proxies, seats, viewers
from arena_server.live.sockets import TRY_AGAIN, ClosedError, Socket

SOCKETS_AN_ADDRESS = 4096
"""A cluster's channels all come from one, and so do a whole school's viewers."""
_OF_A_MATCH = re.compile("/live/matches/([0-9]{1,18})(/channel)?")


def with_sockets(http: ASGI3Application) -> ASGI3Application:
    turns = transfers.Turns()

    async def application(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "websocket":
            return await http(scope, receive, send)
        socket, code = Socket(scope, receive, send), 1000
        try:
            await socket.accept()
            with turns.taking(socket.address, SOCKETS_AN_ADDRESS):
                await _serve(socket, scope["path"])
        except ClosedError:
            pass
        except (transfers.TooManyError, DatabaseError, InterfaceError) as error:
            structlog.get_logger().warning("hanging up on a socket", cause=type(error).__name__)
            code = TRY_AGAIN
        return await socket.close(code)

    return application


async def _serve(socket: Socket, path: str) -> None:
    if path == "/live/seat":
        await seats.serve(socket)
    elif found := _OF_A_MATCH.fullmatch(path):
        await (proxies.serve if found[2] else viewers.serve)(socket, int(found[1]))
    else:
        await socket.close(REFUSED, "There is no such socket.")
