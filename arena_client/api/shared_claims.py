"""Joins the claims of slots that want the same, so that a thousand idle slots keep one call open.

A group has one call under way. A slot that comes meanwhile goes with the next. One that waits loses nothing
by that, since the call ends as soon as there is a match.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from arena_client.api import replies

MAX_SLOTS_A_CALL = 100

Ask = Callable[[list[str], int], Awaitable[Mapping[str, replies.SlotAnswer]]]
"""Claims for those slots, and waits for at most so many seconds. It leaves out those that got nothing."""


@dataclass(frozen=True)
class _Wish:
    ask: Ask
    until: float
    answer: asyncio.Future[replies.SlotAnswer | None]


class SharedClaims:
    def __init__(self) -> None:
        self._groups: dict[Hashable, tuple[dict[str, _Wish], asyncio.Task[None]]] = {}

    async def claim(
        self, wanted: Hashable, slot: str, wait_seconds: int, ask: Ask
    ) -> replies.SlotAnswer | None:
        """Cancelling it hangs up, so that the arena hands the slot nothing. The others then ask again."""
        loop, key = asyncio.get_running_loop(), (wanted, wait_seconds > 0)
        if key not in self._groups:
            wishes: dict[str, _Wish] = {}
            self._groups[key] = wishes, asyncio.create_task(self._serve(key, wishes, waits=wait_seconds > 0))
        wish = self._groups[key][0][slot] = _Wish(ask, loop.time() + wait_seconds, loop.create_future())
        return await wish.answer

    async def _serve(self, key: Hashable, wishes: dict[str, _Wish], *, waits: bool) -> None:
        try:
            while _drop_the_answered(wishes):
                await _call(dict(islice(wishes.items(), MAX_SLOTS_A_CALL)), waits=waits)
                if waits:
                    _answer_the_expired(wishes)
        finally:
            del self._groups[key]
            for wish in wishes.values():
                wish.answer.cancel()


def _drop_the_answered(wishes: dict[str, _Wish]) -> bool:
    """Says whether any are left."""
    for slot in [slot for slot, wish in wishes.items() if wish.answer.done()]:
        del wishes[slot]
    return bool(wishes)


def _answer_the_expired(wishes: Mapping[str, _Wish]) -> None:
    for wish in wishes.values():
        if wish.until <= asyncio.get_running_loop().time() and not wish.answer.done():
            wish.answer.set_result(None)


async def _call(wishes: Mapping[str, _Wish], *, waits: bool) -> None:
    first = min(wishes.values(), key=lambda wish: wish.until)
    wait_seconds = max(math.ceil(first.until - asyncio.get_running_loop().time()), 1) if waits else 0
    asking = asyncio.ensure_future(first.ask(list(wishes), wait_seconds))
    endings: list[asyncio.Future[Any]] = [asking, *(wish.answer for wish in wishes.values())]
    try:
        await asyncio.wait(endings, return_when="FIRST_COMPLETED")
    finally:
        has_hung_up = asking.cancel()
    if has_hung_up:
        return
    error = asking.exception()
    for slot, wish in wishes.items():
        if wish.answer.done():
            continue
        if error:
            wish.answer.set_exception(error)
        # An arena may answer sooner than it was asked to, which must not bring call after call.
        elif (answer := asking.result().get(slot)) or not waits or (wish is first and not asking.result()):
            wish.answer.set_result(answer)
