"""What a seat asked its models and what they answered, for its author."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from model_gateway.calls import Call
from model_gateway.dialects.dialect import Json

MAX_REPLY_BYTES = 2**20
UNCHANGED = "(as before)"
_SHORTEST_LEFT_OUT = 100


@dataclass
class KeptReply:
    content: bytearray = field(default_factory=bytearray)

    def add(self, piece: bytes) -> None:
        self.content += piece[: MAX_REPLY_BYTES - len(self.content)]


class Transcript:
    """Each call repeats the rules, the tools and the talk so far, so only what is new is written."""

    def __init__(self, log: Callable[[str], None]) -> None:
        self._log = log
        self._last: Json = {}

    def add(self, call: Call, status: int, reply: KeptReply) -> None:
        body = json.loads(call.body)
        news = {name: _new_part(value, self._last.get(name)) for name, value in body.items()}
        self._last = body
        self._log(f"> {call.model} {json.dumps(news, ensure_ascii=False)}")
        self._log(f"< {status} {' '.join(reply.content.decode(errors='replace').splitlines())}")


def _new_part(value: object, before: object) -> object:
    if value == before:
        return UNCHANGED if len(str(value)) >= _SHORTEST_LEFT_OUT else value
    if isinstance(value, list) and isinstance(before, list):
        shared = [UNCHANGED if new == old else new for new, old in zip(value, before, strict=False)]
        return shared + value[len(shared) :]
    return value
