"""A seat's socket, for a person's page, a remote bot or an author. docs/reference/seats.md is its manual."""

import asyncio
import time

from arena_core.channel import FROM_PROXY, REFUSED, Frames
from arena_core.errors import InputError
from arena_core.seat_socket import Over, Refusal, SeatSession, read_join
from arena_server.live import bus, tickets, topics
from arena_server.live.audiences import Audience, audience_of
from arena_server.live.sockets import Socket, querying, until_one_ends
from arena_server.models import Match, Participation
from arena_server.watching import news

RESUME_SECONDS = 3


async def serve(socket: Socket) -> None:
    try:
        join = read_join(await socket.first_message())
        admission = await querying(tickets.admit, join)
        number, seat = admission.match, admission.welcome.seat
        session = SeatSession(seat, admission.welcome.role, join)
        with bus.listening(topics.to_seat(number, seat)) as inbox, audience_of(number) as audience:
            await socket.send(admission.welcome.to_json())
            await until_one_ends(
                _from_holder(socket, session, number),
                _to_holder(socket, session, inbox, admission),
                _keep_resuming(session, number),
                _until_the_end(socket, audience, wants_frames=join.frames),
            )
        if over := await querying(_ending_of, number, seat):
            await socket.send(over.to_json())
    except InputError as error:
        await socket.send(Refusal(reason=error.reason, message=str(error)).to_json())
        await socket.close(REFUSED, error.reason)


async def _from_holder(socket: Socket, session: SeatSession, number: int) -> None:
    while True:
        message = session.from_holder(await socket.receive(), time.monotonic())
        bus.send(topics.to_proxy(number), message.to_json())


async def _to_holder(
    socket: Socket, session: SeatSession, inbox: asyncio.Queue[str], admission: tickets.Admission
) -> None:
    while True:
        if not (text := await inbox.get()):
            _resume(session, admission.match)
        elif text.startswith(topics.REPLACED):
            if topics.is_replaced(admission.turn, text):
                raise InputError("Replaced", "This seat has been opened elsewhere.")
        else:
            message = FROM_PROXY.validate_json(text)
            if not isinstance(message, Frames) and (fresh := session.from_proxy(message)):
                await socket.send(fresh.to_json())


async def _keep_resuming(session: SeatSession, number: int) -> None:
    while True:
        _resume(session, number)
        await asyncio.sleep(RESUME_SECONDS)


def _resume(session: SeatSession, number: int) -> None:
    for message in session.resumption():
        bus.send(topics.to_proxy(number), message.to_json())


async def _until_the_end(socket: Socket, audience: Audience, *, wants_frames: bool) -> None:
    if wants_frames:
        await audience.until(lambda status: status != Match.Status.QUEUED)
        await audience.push(socket.send, 0, 0, Match.Status.STARTED, pause=0)
    await audience.until(lambda status: status == Match.Status.FINISHED)


def _ending_of(number: int, seat: int) -> Over | None:
    if not (own := Participation.objects.filter(match=number, seat=seat).first()):
        return None
    return Over(message=news.outcome(own.match), rank=own.rank, at_fault=own.is_at_fault or None)
