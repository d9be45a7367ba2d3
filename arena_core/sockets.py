"""Dials the WebSockets of a match's channel and of its seats."""

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from arena_core.channel import MAX_MESSAGE_BYTES, REFUSED

FAILURES = (WebSocketException, OSError)


def dial(url: str, key: str | None = None) -> connect:
    """`url` begins with http or https. A silent peer is given up after fifteen seconds."""
    return connect(
        f"ws{url.removeprefix('http')}",
        additional_headers={"Authorization": f"Bearer {key}"} if key else None,
        compression=None,
        max_size=2 * MAX_MESSAGE_BYTES,
        ping_interval=5,
        ping_timeout=10,
        close_timeout=1,
    )


def refusal_in(error: BaseException) -> str | None:
    """The peer's words, if it would refuse again."""
    closing = error.rcvd if isinstance(error, ConnectionClosed) else None
    return closing.reason if closing and closing.code == REFUSED else None


def cause_of(error: BaseException) -> str:
    """It names no address, since a verdict may quote it."""
    return (
        f"status {error.response.status_code}" if isinstance(error, InvalidStatus) else type(error).__name__
    )
