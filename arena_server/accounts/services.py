"""The mail server and the sign-in providers that the options name. It needs no Django."""

import ipaddress
import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from arena_core.errors import InputError

_SMTP_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
_SENDER = re.compile(r"([^<>\",;:@\\()\[\]]+ <)?[\w.+-]+@[\w-]+(\.[\w-]+)*(?(1)>)")
_MAX_ISSUER_CHARACTERS = 200  # As many as allauth stores.


@dataclass(frozen=True)
class MailServer:
    scheme: str
    host: str
    port: int
    user: str
    password: str = field(repr=False)

    @classmethod
    def parse(cls, url: str, variable: str) -> "MailServer":
        server = None
        with suppress(ValueError):  # Its text could quote the password.
            parts = urlsplit(url)
            has_more = parts.path.strip("/") or parts.query or parts.fragment
            if parts.scheme in _SMTP_PORTS and parts.hostname and not has_more:
                login = unquote(parts.username or ""), unquote(parts.password or "")
                server = cls(parts.scheme, parts.hostname, parts.port or _SMTP_PORTS[parts.scheme], *login)
        if not server or bool(server.user) != bool(server.password):
            form = "smtp+starttls://USER:PASSWORD@HOST, smtps://USER:PASSWORD@HOST or smtp://HOST"
            raise _bad(f"{variable} is not valid. Write it like {form}, and percent-encode the password.")
        if server.password and server.scheme == "smtp":
            raise _bad(f"{variable} would send its password unencrypted. Use smtp+starttls:// or smtps://.")
        return server


@dataclass(frozen=True)
class Provider:
    slug: str
    """In our routes."""
    name: str
    client_id: str
    secret: str = field(repr=False)
    issuer: str = ""

    @property
    def key(self) -> str:
        """What its accounts are stored under. Another issuer may give the same ids to other people."""
        return self.issuer or self.slug


def check_sender(sender: str, variable: str) -> None:
    if not (sender.isprintable() and _SENDER.fullmatch(sender)):
        raise _bad(f"{variable} is not a sender. Write it like arena@HOST, or Arena <arena@HOST>.")


def check_issuer(issuer: str, variable: str) -> None:
    """Only TLS tells us that an answer is the provider's."""
    with suppress(ValueError):
        parts = urlsplit(issuer)
        is_safe = parts.scheme == "https" or (parts.scheme == "http" and _is_loopback(parts.hostname or ""))
        if is_safe and parts.hostname and len(issuer) <= _MAX_ISSUER_CHARACTERS:
            return
    raise _bad(
        f"{variable} is not an https:// address of up to {_MAX_ISSUER_CHARACTERS} characters. "
        "Copy it from `issuer` in the provider's /.well-known/openid-configuration."
    )


def _is_loopback(host: str) -> bool:
    return host == "localhost" or ipaddress.ip_address(host).is_loopback


def _bad(message: str) -> InputError:
    return InputError("BadSettings", message)
