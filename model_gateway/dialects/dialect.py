"""What a dialect has to say, and the checks that they share.

Fields are allowed by name, so whatever a provider adds later is refused until someone has looked at it.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from typing import Any, ClassVar

from arena_core.verdict import ModelUse
from model_gateway.names import Api
from model_gateway.refusals import not_allowed

Json = dict[str, Any]

PROBE_TEXT = "Say OK."
LEAST_OUTPUT_TOKENS = 16
# SDKs echo a reply's blocks with fields of their own, so there we name what must not come.
_NOT_TEXT = re.compile("url|uri|file|source|image|audio|video|^type$|^content$", re.IGNORECASE)


class Dialect(ABC):
    name: ClassVar[str]
    api: ClassVar[Api]
    route: ClassVar[re.Pattern[str]]
    """Matches the path that an SDK posts to."""
    fields: ClassVar[Collection[str] | None] = None
    """Those of a body that `vet` knows. None where a provider's owner can allow no others."""

    @abstractmethod
    def vet(self, body: Json) -> Json:
        """The body to send. Raises RefusalError for what could escape metering or reach a network."""

    @abstractmethod
    def cap_output(self, body: Json, default_tokens: int) -> object:
        """The most that the body asks for, thinking included. If it does not say, make it say so."""

    @abstractmethod
    def path(self, asked: re.Match[str]) -> str:
        """What follows the provider's base URL."""

    @abstractmethod
    def probe(self, model: str) -> tuple[str, Json]:
        """The path and body of the smallest call, as an SDK would post it."""

    @abstractmethod
    def usage_in(self, message: Json) -> object:
        """The provider's figures, in a whole reply or in one event of a stream."""

    @abstractmethod
    def is_last(self, event: Json) -> bool:
        """Whether a stream's figures are final once this event has come."""

    @abstractmethod
    def use_of(self, usage: Json) -> ModelUse | None:
        """None if the figures lack the input's."""


def only(value: object, fields: Collection[str], where: str = "") -> Json:
    """The object without its nulls."""
    if not isinstance(value, dict):
        raise not_allowed(f"{where or 'a body'} that is not an object")
    given = {name: item for name, item in value.items() if item is not None}
    for name in given:
        if name not in fields:
            raise not_allowed(f"the field {where}{'.' if where else ''}{name}")
    return given


def fixed(body: Json, name: str, *allowed: object) -> None:
    if name in body and body[name] not in allowed:
        raise not_allowed(f"this value of {name}")


def objects(value: object, where: str) -> Iterator[Json]:
    """Those of a list. Plain text has none."""
    if value is None or isinstance(value, str):
        return
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, dict):
            raise not_allowed(f"an entry of {where} that is not an object")
        yield item


def blocks(value: object, where: str, types: Collection[str | None]) -> list[Json]:
    """The objects of a list, which must all be of these types and point to nothing outside."""
    found = list(objects(value, where))
    for block in found:
        kind = block.get("type")
        if not isinstance(kind, str | None) or kind not in types:
            raise not_allowed(f"the type {kind} in {where}")
        for name, item in block.items():
            if item is not None and name not in ("type", "content") and _NOT_TEXT.search(name):
                raise not_allowed(f"the field {name} in {where}")
    return found


def inner(value: object, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def count(usage: Json, *path: str) -> int:
    value = inner(usage, *path)
    return value if isinstance(value, int) and 0 <= value < 2**31 else 0
