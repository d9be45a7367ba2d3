"""Serves the open arena over HTTP."""

import socket
from contextlib import closing
from typing import cast

import structlog
import uvicorn
from asgiref.typing import ASGI3Application
from django.conf import settings
from django.db import connection
from django.urls import get_resolver

from arena_core.channel import MAX_MESSAGE_BYTES
from arena_server.api.upload_limit import limiting_uploads
from arena_server.background import in_the_background
from arena_server.hosting import database, short_calls, transfers
from caching_server.listening import url_of

log = structlog.get_logger()


def http_server(stop_seconds: int = 5) -> uvicorn.Server:
    from arena_server.live.routes import with_sockets  # It needs an open arena.

    # Import the views and build the schema now, not during the first claim.
    get_resolver().check()
    config = uvicorn.Config(
        with_sockets(limiting_uploads(cast(ASGI3Application, short_calls.Handler(transfers.Handler())))),
        lifespan="off",
        ws="websockets-sansio",
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # It would compress a frame once for each viewer.
        log_config=None,
        log_level="warning",
        # An access log would hold signatures.
        access_log=False,
        # Longer than clients keep an idle connection, so that we never close one as they reuse it.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=stop_seconds,
        forwarded_allow_ips=settings.OPTIONS.proxies,
    )
    return uvicorn.Server(config)


def serve(server: uvicorn.Server, listeners: list[socket.socket]) -> None:
    """Run until SIGINT, SIGTERM or `server.should_exit`."""
    # A socket that we close would wait for its peer to read the rest.
    for listener in listeners if hasattr(socket, "TCP_USER_TIMEOUT") else ():
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 2 * transfers.SILENCE_SECONDS * 1000)
    database.use(database.pooled(settings.DATABASES["default"]))
    # SQLite folds in and deletes its write-ahead log when the last connection closes.
    # One that stays open spares every request that work.
    with closing(connection), in_the_background():
        connection.introspection.table_names()
        log.info("arena listening", url=url_of(listeners))
        server.run(listeners)
