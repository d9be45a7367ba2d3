"""One accepted WebSocket, and what every handler of one needs."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from typing import Any, ParamSpec, TypeVar

from django.db import connection
from django.http import QueryDict

from arena_server.hosting import transfers

Arguments = ParamSpec("Arguments")
T = TypeVar("T")

FIRST_MESSAGE_SECONDS = 10
TRY_AGAIN = 1013


class ClosedError(Exception):
    pass


class Socket:
    def __init__(self, scope: Any, receive: Any, send: Any) -> None:
        self.query = QueryDict(scope["query_string"])
        self.key = dict(scope["headers"]).get(b"authorization", b"").removeprefix(b"Bearer ")
        self.address = transfers.subscriber((scope.get("client") or [""])[0])
        self._receive, self._send = receive, send

    async def accept(self) -> None:
        await self._receive()
        await self._say({"type": "websocket.accept"})

    async def receive(self) -> str:
        event = await self._receive()
        if event["type"] != "websocket.receive":
            raise ClosedError
        return str(event.get("text") or (event.get("bytes") or b"").decode(errors="replace"))

    async def first_message(self) -> str:
        with suppress(TimeoutError):
            async with asyncio.timeout(FIRST_MESSAGE_SECONDS):
                return await self.receive()
        raise ClosedError

    async def send(self, text: str) -> None:
        await self._say({"type": "websocket.send", "text": text})

    async def close(self, code: int = 1000, reason: str = "") -> None:
        with suppress(ClosedError):
            await self._say({"type": "websocket.close", "code": code, "reason": reason[:120]})

    async def _say(self, event: dict[str, object]) -> None:
        try:
            await self._send(event)
        except (OSError, RuntimeError) as error:  # uvicorn raises either, by who closed first.
            raise ClosedError from error


async def until_one_ends(*work: Awaitable[object]) -> None:
    """Raises what that one raised."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def querying(work: Callable[Arguments, T], *given: Arguments.args, **named: Arguments.kwargs) -> T:
    """In a thread. A socket lasts long, and must keep no connection meanwhile."""

    def call() -> T:
        with closing(connection):
            return work(*given, **named)

    return await asyncio.to_thread(call)
