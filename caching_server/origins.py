"""The servers that the cache may fetch from."""

import re
from dataclasses import dataclass
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, Literal, NamedTuple, Self

import httpx

from arena_core.errors import InputError

_ORIGIN = re.compile(r"https?://((\*\.)?[\w.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?/?", re.IGNORECASE)
# Where clouds hand out a machine's credentials, other than at a link-local address.
_METADATA = [
    ip_network("fd00:ec2::/32"),  # AWS
    ip_network("fd20:ce::254"),  # Google
    ip_network("168.63.129.16"),  # Azure
    ip_network("100.100.100.200"),  # Alibaba
    ip_network("192.0.0.192"),  # Oracle
]
_CARRY_IPV4 = [ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96")]


class OriginRefusedError(InputError):
    pass


class Origin(NamedTuple):
    scheme: str
    host: bytes
    port: int

    @classmethod
    def of(cls, url: httpx.URL) -> Self:
        default_port = 443 if url.scheme == "https" else 80
        return cls(url.scheme, url.raw_host, default_port if url.port is None else url.port)

    def covers(self, other: "Origin") -> bool:
        is_subdomain = self.host.startswith(b"*.") and other.host.endswith(self.host[1:])
        return self == (other._replace(host=self.host) if is_subdomain else other)


def reach(address: IPv4Address | IPv6Address) -> Literal["public", "private", "forbidden"]:
    if any(address in network for network in _CARRY_IPV4):
        address = IPv4Address(address.packed[-4:])
    if address.is_link_local or any(address in network for network in _METADATA):
        return "forbidden"
    return "public" if address.is_global and not address.is_multicast else "private"


@dataclass(frozen=True)
class Origins:
    listed: frozenset[Origin] = frozenset()
    """With none, a caller has the origin that it names, and public ones by redirect."""
    setting: str = "ARENA_CACHE_ORIGINS"
    allows_passwords: bool = True

    @classmethod
    def parse(cls, listed: str) -> Self:
        """From a list such as `https://*.a.example, http://b.example:9000`. Raises ValueError."""
        entries = [entry.strip() for entry in listed.split(",") if entry.strip()]
        if not entries or not all(map(_ORIGIN.fullmatch, entries)):
            raise ValueError("not a list of origins")
        try:
            origins = frozenset(Origin.of(httpx.URL(entry)) for entry in entries)
        except httpx.InvalidURL as error:
            raise ValueError("not a host") from error
        if any(origin.port >= 2**16 for origin in origins):
            raise ValueError("not a port")
        return cls(origins)

    async def check(self, request: httpx.Request) -> None:
        """As an httpx hook, it sees every redirect, and each URL just as the connection will read it.

        The client must open a connection for each request, or its address goes unchecked.
        """
        url, origin = request.url, Origin.of(request.url)
        # A redirect inherits the extensions of the request before it.
        is_named = request.extensions.setdefault("named_origin", origin) == origin
        if not is_named:
            request.headers.pop("Authorization", None)
        if url.userinfo and not self.allows_passwords:
            raise _refusal(url, f"the URL has a password. Use a signed URL at an origin in {self.setting}.")
        if self.listed and not any(listed.covers(origin) for listed in self.listed):
            raise _refusal(url, f"it is not listed. If it should be, add it to {self.setting}.")
        may_be_private = is_named or bool(self.listed)
        try:
            address = ip_address(url.host)
        except ValueError:
            request.extensions["trace"] = partial(self._check_connection, url, may_be_private)
        else:
            request.extensions.pop("trace", None)
            self._check_address(url, may_be_private, address)

    async def _check_connection(
        self, url: httpx.URL, may_be_private: bool, event: str, details: dict[str, Any]
    ) -> None:
        """A name can resolve differently each time, so this judges the peer, before a byte is sent to it."""
        if event.endswith(".connect_tcp.complete"):
            stream = details["return_value"]
            try:
                self._check_address(url, may_be_private, ip_address(stream.get_extra_info("server_addr")[0]))
            except OriginRefusedError:
                await stream.aclose()
                raise

    def _check_address(
        self, url: httpx.URL, may_be_private: bool, address: IPv4Address | IPv6Address
    ) -> None:
        if reach(address) == "forbidden":
            why = f"{address} is a link-local or metadata address, which not even {self.setting} can allow."
            raise _refusal(url, f"{why} Serve the file from elsewhere.")
        if reach(address) == "private" and not may_be_private:
            why = "a redirect led there, and it is not public."
            raise _refusal(url, f"{why} If you trust it, list it and every other origin in {self.setting}.")


def _refusal(url: httpx.URL, why: str) -> OriginRefusedError:
    return OriginRefusedError(
        "DownloadFailed", f"The cache may not fetch from {url.scheme}://{url.netloc.decode()}: {why}"
    )
