"""Pushes a match's frames to those who watch it. The socket closes when its status changes."""

from django.core import signing

from arena_core.channel import REFUSED
from arena_server.live.audiences import PAUSE_SECONDS, audience_of
from arena_server.live.sockets import Socket, until_one_ends
from arena_server.models import Match

PASS_SECONDS = 300


def path_for(match: Match, attempt: int, count: int) -> str:
    """For one who may see it, and has that many frames. With this a socket needs no cookie and no query."""
    signed = signing.dumps([match.pk, match.shown_status, attempt, count], salt=__name__)
    return f"/live/matches/{match.pk}?pass={signed}"


async def serve(socket: Socket, number: int) -> None:
    try:
        named, status, attempt, count = signing.loads(
            socket.query.get("pass", ""), salt=__name__, max_age=PASS_SECONDS
        )
    except signing.BadSignature:
        named = None
    if named != number:
        return await socket.close(REFUSED, f"Ask /watch/matches/{number} for a fresh pass.")
    with audience_of(number) as audience:
        # A viewer has nothing to say, so its first word ends it.
        return await until_one_ends(
            audience.push(socket.send, attempt, count, status, PAUSE_SECONDS), socket.receive()
        )
