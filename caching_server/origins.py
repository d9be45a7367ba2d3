"""The servers that callers without a key may have the cache fetch from."""

import re
from dataclasses import dataclass
from typing import Self

import httpx

from arena_core.errors import InputError

_ORIGIN = re.compile(r"https?://([\w.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?/?", re.IGNORECASE)


class OriginRefusedError(InputError):
    pass


@dataclass(frozen=True)
class Origins:
    allowed: frozenset[tuple[str, bytes, int]]

    @classmethod
    def parse(cls, listed: str) -> Self:
        """From a list such as `https://a.example, http://b.example:9000`. Raises ValueError."""
        entries = [entry.strip() for entry in listed.split(",") if entry.strip()]
        if not entries or not all(map(_ORIGIN.fullmatch, entries)):
            raise ValueError("not a list of origins")
        try:
            allowed = frozenset(_origin(httpx.URL(entry)) for entry in entries)
        except httpx.InvalidURL as error:
            raise ValueError("not a host") from error
        if any(port >= 2**16 for _, _, port in allowed):
            raise ValueError("not a port")
        return cls(allowed)

    async def check(self, request: httpx.Request) -> None:
        """As an httpx hook, it sees every redirect, and each URL just as the connection will read it."""
        url = request.url
        if url.userinfo or _origin(url) not in self.allowed:
            raise OriginRefusedError(
                "OriginRefused",
                f"The cache may not fetch from {url.scheme}://{url.netloc.decode()}, or with a password. "
                "If it should, add that origin to ARENA_CACHE_LEGACY_ORIGINS.",
            )


def _origin(url: httpx.URL) -> tuple[str, bytes, int]:
    default_port = 443 if url.scheme == "https" else 80
    return url.scheme, url.raw_host, default_port if url.port is None else url.port
