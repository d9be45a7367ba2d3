"""An engine's side of `lines`. A referee is a generator without I/O, and `serve` makes it a program."""

import json
import sys
from collections.abc import Callable, Generator
from typing import Any, NamedTuple, TypeVar

LINES_VERSION = 1
TRIES_OF_A_PERSON = 10
MAX_PROMPT_CHARACTERS = 100_000

Message = dict[str, Any]
Outcome = TypeVar("Outcome")
Conversation = Generator[Message, list[Message], Outcome]
"""Yields the engine's messages, and is sent each ask's replies."""


class Advice(NamedTuple):
    """A seat's author has advised it, in time for this step."""

    step: int
    seat: int


def serve(referee: Callable[[Message], Conversation[None]]) -> None:
    last = _converse(referee(_read()))
    while "keep" in last and (start := sys.stdin.buffer.readline()):
        last = _converse(referee(json.loads(start)))


def _converse(conversation: Conversation[None]) -> Message:
    """One game. Gives the engine's last message."""
    message = next(conversation)
    while True:
        # In one write, even under PYTHONUNBUFFERED, since each wakes the proxy.
        print(f"{json.dumps(message)}\n", end="", flush=True)
        if message["type"] in ("end", "refuse"):
            return message
        message = conversation.send(_read()["replies"] if message["type"] == "ask" else [])


def _read() -> Message:
    line = sys.stdin.buffer.readline()
    if not line:
        sys.exit("The proxy hung up before the game ended.")
    message: Message = json.loads(line)
    return message
