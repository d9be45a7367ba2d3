"""Serves the calls that every match makes, each in one go in one thread.

Django's own handler starts two threads for a request, and passes it between them and the event loop about
ten times. For these calls that took more CPU than answering them.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Event
from typing import Any

from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.db import connections
from django.http import HttpRequest, HttpResponseBase

from arena_server.hosting import transfers

# None of these streams its reply.
_PATHS = ("/graphql/", "/uploads/", "/api/auth/")
_WHOLE_PATHS = ("/api/match-participations/",)
# A claim keeps its thread while it waits for a match, so no other call may have to wait for a thread.
_MAX_THREADS = 100_000
# Python runs one thread at a time, and more than a few spend a third of their CPU on taking turns.
_CALLS_AT_WORK = 4
# A call that takes longer is waiting for a match, a lock or a bucket, and makes room for the next.
_WORK_SECONDS = 0.05


class Handler(ASGIHandler):
    """It passes any other request on. A view finds in `request.hung_up` whether its caller has gone."""

    def __init__(self, others: ASGIHandler) -> None:
        self.load_middleware(is_async=False)
        self._others = others
        self._threads = ThreadPoolExecutor(_MAX_THREADS, "call")
        self._room = asyncio.Semaphore(_CALLS_AT_WORK)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if not (scope["path"].startswith(_PATHS) or scope["path"] in _WHOLE_PATHS):
            return await self._others(scope, receive, send)
        with suppress(RequestAborted), closing(await self.read_body(receive)) as body:
            request, refusal = self.create_request(scope, body)
            response = await self._response_to(request, receive) if request else refusal
            assert response is not None
            with suppress(TimeoutError):
                async with asyncio.timeout(transfers.SILENCE_SECONDS):
                    await self.send_response(response, send)
        return None

    async def _response_to(self, request: HttpRequest, receive: Any) -> HttpResponseBase:
        request.hung_up = hung_up = Event()  # type: ignore[attr-defined]
        listening = asyncio.create_task(receive())  # After the body, only a hang-up can come.
        listening.add_done_callback(lambda _: hung_up.set())
        try:
            async with self._room:
                answer = asyncio.get_running_loop().run_in_executor(self._threads, self._answer, request)
                await asyncio.wait([answer], timeout=_WORK_SECONDS)
            return await answer
        finally:
            listening.cancel()

    def _answer(self, request: HttpRequest) -> HttpResponseBase:
        try:
            return self.get_response(request)
        finally:
            request.close()
            connections.close_all()
