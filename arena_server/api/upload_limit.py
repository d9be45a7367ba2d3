"""Judges a request's body by its headers. Django would first spool all of it to disk, whoever sent it."""

import asyncio
import io
import json
from contextlib import AbstractContextManager, closing, nullcontext
from http import HTTPStatus
from importlib import import_module
from typing import TYPE_CHECKING

from asgiref.sync import sync_to_async
from asgiref.typing import (
    ASGI3Application,
    ASGIReceiveCallable,
    ASGIReceiveEvent,
    ASGISendCallable,
    HTTPScope,
    Scope,
)
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.db import connection
from django.template.loader import render_to_string

from arena_core.units import readable_size
from arena_server.files.signing import signature_trouble
from arena_server.hosting import transfers
from arena_server.quota import MAX_FILE_BYTES

if TYPE_CHECKING:
    from arena_server.models import User

TINY_BYTES = 64 * 2**10
UPLOADS_AN_AUTHOR = 4

_AUTHORS = ("/graphql/", "/api/bots/", "/my/bots/")
_CLIENTS, _SIGNED = "/api/arenaclient/", "/uploads/"
_PROGRAMS = ("/graphql/", "/api/", _SIGNED)
_TOO_LARGE = "The request is too large for this address."


class _RefusedError(Exception):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


def limiting_uploads(application: ASGI3Application) -> ASGI3Application:
    turns = transfers.Turns()

    async def limited(scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        assert scope["type"] == "http"
        try:
            most_bytes, turn = await _admit(scope, turns)
            with turn:
                await application(scope, _bounded(receive, most_bytes), send)
        except transfers.TooManyError:
            await _refuse(scope, send, 429, "You have too many uploads under way. Let one finish first.")
        except _RefusedError as refusal:
            await _refuse(scope, send, refusal.status, str(refusal))

    return limited


async def _admit(scope: HTTPScope, turns: transfers.Turns) -> tuple[int, AbstractContextManager[None]]:
    """How much it may send, and the turn that it takes meanwhile."""
    headers, small_bytes = dict(scope["headers"]), settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    is_chunked, size_bytes = b"transfer-encoding" in headers, int(headers.get(b"content-length", 0))
    if not is_chunked and size_bytes <= TINY_BYTES:
        return size_bytes, nullcontext()
    address = transfers.subscriber((scope.get("client") or [""])[0])
    of_its_address = turns.taking(address, transfers.TRANSFERS_AN_ADDRESS)
    if is_chunked:
        is_form = headers.get(b"content-type", b"").startswith(b"multipart/")
        if (is_form and not scope["path"].startswith(_CLIENTS)) or not await sync_to_async(_sender)(scope):
            raise _RefusedError(411, f"Send the {'form' if is_form else 'request'} with a Content-Length.")
        return small_bytes, of_its_address
    if size_bytes <= small_bytes:
        return size_bytes, of_its_address
    author = await sync_to_async(_check_large)(scope, size_bytes)
    return size_bytes, turns.taking(author.pk, UPLOADS_AN_AUTHOR) if author else nullcontext()


def _check_large(scope: HTTPScope, size_bytes: int) -> "User | None":
    """Gives the sender, if that is an author."""
    path = scope["path"]
    if path.startswith(_SIGNED):
        if trouble := signature_trouble(ASGIRequest(scope, io.BytesIO())):
            raise _RefusedError(403, trouble)
    elif path.startswith(_AUTHORS):
        return _check_author(_sender(scope), size_bytes)
    elif path.startswith(_CLIENTS):
        if not ((user := _sender(scope)) and (user.is_client or user.is_staff)):
            raise _RefusedError(403, "Only an active match client's token can send a request this large.")
    elif not ((user := _sender(scope)) and user.is_staff):
        raise _RefusedError(413, _TOO_LARGE)
    if size_bytes > MAX_FILE_BYTES:
        raise _RefusedError(413, f"File too large. Size should not exceed {readable_size(MAX_FILE_BYTES)}.")
    return None


def _check_author(author: "User | None", size_bytes: int) -> "User":
    file_bytes = settings.QUOTA.raised_to(author.tier_in_effect if author else "").file_bytes
    # A Bot Zip, Bot Data and the other fields may all come at once.
    if size_bytes > 2 * file_bytes + settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        raise _RefusedError(413, f"File too large. Size should not exceed {readable_size(file_bytes)}.")
    if author is None:
        raise _RefusedError(403, "Sign in, or send a valid token, and then send the file again.")
    return author


def _sender(scope: HTTPScope) -> "User | None":
    # Django's models load only once an arena is open.
    from django.contrib.auth import get_user

    from arena_server.models import Token, User

    request = ASGIRequest(scope, io.BytesIO())
    sessions = import_module(settings.SESSION_ENGINE).SessionStore
    request.session = sessions(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    with closing(connection):
        token = Token.with_key(request.headers.get("Authorization", "").partition(" ")[2].strip())
        user = token.user if token else get_user(request)
    return user if isinstance(user, User) and user.is_active else None


def _bounded(receive: ASGIReceiveCallable, most_bytes: int) -> ASGIReceiveCallable:
    left_bytes, is_whole = most_bytes, False

    async def bounded() -> ASGIReceiveEvent:
        nonlocal left_bytes, is_whole
        if is_whole:  # Django now waits to hear of a hang-up.
            return await receive()
        try:
            async with asyncio.timeout(transfers.SILENCE_SECONDS):
                message = await receive()
        except TimeoutError:
            raise _RefusedError(408, "The rest of the request did not come. Send it again.") from None
        if message["type"] == "http.request":
            left_bytes, is_whole = left_bytes - len(message["body"]), not message["more_body"]
            if left_bytes < 0:
                raise _RefusedError(413, _TOO_LARGE)
        return message

    return bounded


async def _refuse(scope: HTTPScope, send: ASGISendCallable, status: int, detail: str) -> None:
    is_json = scope["path"].startswith(_PROGRAMS)
    page = {"status": status, "title": HTTPStatus(status).phrase, "advice": f"{detail} Nothing was changed."}
    body = (
        json.dumps({"detail": detail}) if is_json else render_to_string("website/error.html", page)
    ).encode()
    kind = b"application/json" if is_json else b"text/html; charset=utf-8"
    headers = [(b"content-type", kind), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers, "trailers": False})
    await send({"type": "http.response.body", "body": body, "more_body": False})
