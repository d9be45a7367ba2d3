"""The two ways to send a result. Each returns only on clear success; an error proves nothing."""

import asyncio
import io
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack
from http import HTTPStatus
from typing import BinaryIO

import httpx
import structlog
from pydantic.alias_generators import to_camel

from arena_client.api import replies
from arena_client.api.connection import Connection
from arena_client.api.errors import LadderOffError, RefusalError, TooLargeError
from arena_client.api.result_form import REPLAY, Content, ResultForm, open_content
from arena_core.errors import OutageError

_CHUNK_BYTES = 2**20
MAX_UPLOADS_A_CALL = 10

log = structlog.get_logger()


async def send_by_graphql(connection: Connection, form: ResultForm, uploads: dict[str, str]) -> None:
    fields = {"match": replies.match_id(form.number), **form.values, **uploads}
    given = _with_a_list_of_seats(fields, form.seat_count) if form.seat_count != 2 else _in_camel_case(fields)
    if not await connection.graphql(replies.SUBMIT, "submitResult", replies.Submitted, input=given):
        raise connection.unexpected("neither a result nor an error")


def _in_camel_case(fields: Mapping[str, object]) -> dict[str, object]:
    return {to_camel(field): value for field, value in fields.items()}


def _with_a_list_of_seats(fields: Mapping[str, object], seat_count: int) -> dict[str, object]:
    """As our arena takes them. `bot3_log` becomes the third seat's `log`."""
    common: dict[str, object] = {}
    seats: list[dict[str, object]] = [{} for _ in range(seat_count)]
    for field, value in fields.items():
        if of_a_seat := re.fullmatch(r"bot(\d+)_(.+)", field):
            seats[int(of_a_seat[1]) - 1][of_a_seat[2]] = value
        else:
            common[field] = value
    return _in_camel_case(common) | {"seats": list(map(_in_camel_case, seats))}


async def send_by_rest(connection: Connection, form: ResultForm) -> None:
    with ExitStack() as stack:
        files = {
            field: (
                "replay.SC2Replay" if field == REPLAY else f"{field}.zip",
                stack.enter_context(open_content(content)),
            )
            for field, content in form.files.items()
        }
        fields = {"match": form.number, **form.values}
        body = {"data": fields, "files": files} if files else {"json": fields}
        response = await connection.call("POST", "api/arenaclient/v2/submit-result/", **body)
    if response.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        raise TooLargeError
    if response.status_code == HTTPStatus.BAD_REQUEST:
        raise RefusalError(connection.quote(response.text), is_final=True)
    if response.status_code != HTTPStatus.CREATED:
        is_off = "ladder is currently disabled" in response.text
        raise LadderOffError() if is_off else connection.unexpected(f"status {response.status_code}")


async def upload_files(connection: Connection, form: ResultForm) -> dict[str, str]:
    """Returns only slots that were filled: naming an empty one stores the result and skips its ratings."""
    slots: list[replies.UploadSlot] = []
    while count := min(len(form.files) - len(slots), MAX_UPLOADS_A_CALL):
        more = await connection.graphql(
            replies.REQUEST_UPLOADS, "requestUploadUrls", replies.UploadSlots, input={"count": count}
        )
        if not more or len(more.uploads) < count:
            raise connection.unexpected("too few upload slots")
        slots += more.uploads[:count]
    filled = {}
    for (field, content), slot in zip(form.files.items(), slots, strict=True):
        url = connection.file_url(slot.upload_url)
        is_stored = await _put(connection, url, content)
        if not is_stored:
            # No retry would make it fit, and the result matters more than any one file.
            log.warning("file too large for the arena", number=form.number, file=field)
            if field == REPLAY and form.replay_stand_in:
                is_stored = await _put(connection, url, form.replay_stand_in)
        if is_stored:
            filled[field] = slot.upload.id
    return filled


async def _put(connection: Connection, url: httpx.URL, content: Content) -> bool:
    """False if the file is too large."""
    with open_content(content) as file:
        # Without a length the body would be sent in chunks, which the store refuses.
        headers = {"Content-Length": str(file.seek(0, io.SEEK_END))}
        file.seek(0)
        response = await connection.send("PUT", url, headers=headers, content=_chunks(file))
    # S3 says so under status 400.
    is_too_large = response.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or (
        "<Code>EntityTooLarge</Code>" in response.text
    )
    if response.status_code != HTTPStatus.OK and not is_too_large:
        raise OutageError(
            "UploadFailed",
            f"The arena's file store refused an upload (status {response.status_code}). "
            "If this lasts, ask the arena's staff.",
        )
    return response.is_success


async def _chunks(file: BinaryIO) -> AsyncIterator[bytes]:
    while chunk := await asyncio.to_thread(file.read, _CHUNK_BYTES):
        yield chunk
