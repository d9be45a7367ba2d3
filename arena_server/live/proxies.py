"""The arena's end of a match's channel."""

import asyncio
import hmac
import time

from pydantic import ValidationError

from arena_core.channel import FROM_PROXY, REFUSED, Frames, Open, Ready, key_for
from arena_core.seats import seat_numbers
from arena_server.ladder.refusals import RefusedError
from arena_server.live import bus, topics
from arena_server.live.models import Run
from arena_server.live.sockets import Socket, querying, until_one_ends
from arena_server.models import Match, Token
from arena_server.watching import frames

_UNSTORED_BATCHES = 16


async def serve(socket: Socket, number: int) -> None:
    try:
        opening = Open.model_validate_json(await socket.first_message())
        match, ready = await querying(_admit, number, socket.key, opening)
        batches, opened_at = asyncio.Queue[Frames](_UNSTORED_BATCHES), time.time_ns()
        with bus.listening(topics.to_proxy(number)) as inbox:
            await socket.send(ready.to_json())
            bus.announce(topics.to_proxy(number), f"{topics.REPLACED}{opened_at}")
            for seat in seat_numbers(match.seat_count):
                bus.announce(topics.to_seat(number, seat))
            await until_one_ends(
                _from_proxy(socket, number, batches),
                _to_proxy(socket, inbox, opened_at),
                _store(batches, match, opening.attempt),
            )
    except ValidationError:
        await socket.close(REFUSED, "the arena cannot read its messages")
    except RefusedError as refusal:
        await socket.close(REFUSED, str(refusal))


def _admit(number: int, key: bytes, opening: Open) -> tuple[Match, Ready]:
    match = Match.objects.filter(pk=number, status=Match.Status.STARTED).select_related("lease").first()
    if not (match and _opens(match, key)):
        raise RefusedError("the arena knows no such claim")
    if match.is_withheld:
        raise RefusedError("the match is not shown")
    if any(seat.is_seen_live for seat in match.participations.select_related("bot")):
        first, _ = Run.objects.get_or_create(match=match, defaults={"name": opening.run})
        if first.name != opening.run:
            raise RefusedError("its seats have seen this game already")
    return match, Ready(frames=frames.count_stored(match, opening.attempt))


def _opens(match: Match, key: bytes) -> bool:
    if not (claim_id := match.claim_id):
        return False
    tokens = Token.objects.filter(user=match.assigned_to_id, user__is_active=True)
    return any(hmac.compare_digest(key_for(each.digest, claim_id).encode(), key) for each in tokens)


async def _from_proxy(socket: Socket, number: int, batches: asyncio.Queue[Frames]) -> None:
    while True:
        message = FROM_PROXY.validate_json(text := await socket.receive())
        if isinstance(message, Frames):
            await batches.put(message)  # So that no move waits for the database.
        else:
            bus.send(topics.to_seat(number, message.seat), text)


async def _to_proxy(socket: Socket, inbox: asyncio.Queue[str], opened_at: int) -> None:
    while True:
        if not (text := await inbox.get()).startswith(topics.REPLACED):
            await socket.send(text)
        elif topics.is_replaced(opened_at, text):
            return


async def _store(batches: asyncio.Queue[Frames], match: Match, attempt: int) -> None:
    while await querying(frames.store, match.pk, match.claim_id, attempt, await batches.get()):
        pass
    raise RefusedError("the match has ended, or is held under another claim")
