"""Sends a file, or a range of it, a piece at a time."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import closing
from typing import IO

import structlog
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header, quote_etag

from arena_server.files.downloads import Download
from arena_server.files.storage import opened
from arena_server.models import StoredFile

PIECE_BYTES = 2**20
_ONE_RANGE = re.compile(r"bytes=(?!-\Z)([0-9]{0,19})-([0-9]{0,19})")

log = structlog.get_logger()


def send(request: HttpRequest, download: Download, content_type: str) -> HttpResponseBase:
    if not download.file:
        raise Http404
    etag = quote_etag(download.file.md5)
    wanted = request.headers.get("Range", "") if request.headers.get("If-Range", etag) == etag else ""
    response = get_conditional_response(request, etag=etag) or _content(download.file, wanted)
    response["ETag"] = etag
    response["Accept-Ranges"] = "bytes"
    if response.streaming:
        response["Content-Type"] = content_type
        response["Content-Disposition"] = content_disposition_header(False, download.file_name) or "inline"
    if response.status_code < 400:
        whose = {"bot": download.bot.name} if download.bot else {}
        log.info("file served", kind=download.kind, **whose, status=response.status_code)
    return response


def _content(file: StoredFile, range_header: str) -> HttpResponseBase:
    part = _requested_part(range_header, file.size_bytes)
    if part is not None and not part:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{file.size_bytes}"})
    span = part or range(file.size_bytes)
    try:
        source = opened(file, span.start)
    except FileNotFoundError as error:
        raise Http404 from error
    response = StreamingHttpResponse(_pieces(source, span), headers={"Content-Length": len(span)})
    if part:
        response.status_code = 206
        response["Content-Range"] = f"bytes {part[0]}-{part[-1]}/{file.size_bytes}"
    return response


def _requested_part(range_header: str, size_bytes: int) -> range | None:
    """None stands for the whole file, which HTTP allows in answer to anything but one plain range."""
    if not (found := _ONE_RANGE.fullmatch(range_header)):
        return None
    first, last = found.groups()
    if not first:
        return range(max(size_bytes - int(last), 0), size_bytes)
    return range(size_bytes)[int(first) : int(last) + 1 if last else None]


async def _pieces(source: IO[bytes], span: range) -> AsyncIterator[bytes]:
    """Asynchronous, because under ASGI Django reads an ordinary iterator whole before it sends any."""
    with closing(source):
        for offset in span[::PIECE_BYTES]:
            yield await asyncio.to_thread(source.read, min(PIECE_BYTES, span.stop - offset))
