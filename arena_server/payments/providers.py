"""The providers that this arena is set up for."""

from collections.abc import Mapping
from importlib import import_module
from typing import Protocol, cast

import structlog
from django.conf import settings

from arena_core.errors import OutageError

SWEEP_SECONDS = 15 * 60

log = structlog.get_logger()


class Provider(Protocol):
    def receive(self, body: bytes, headers: Mapping[str, str]) -> None:
        """A webhook. Raises the errors of `webhooks`, or OutageError."""

    def sweep(self) -> int:
        """Ask for what no webhook has told. Gives the number of changes."""


def names() -> list[str]:
    options = settings.OPTIONS
    return [
        name
        for name, given in (("polar", options.polar_token), ("patreon", options.patreon_campaign))
        if given
    ]


def provider(name: str) -> Provider:
    return cast(Provider, import_module(f"arena_server.payments.{name}"))


def sweep_all() -> None:
    for name in names():
        try:
            if changes := provider(name).sweep():
                log.info("payments swept", provider=name, changes=changes)
        except OutageError as error:
            log.warning("payments not swept", provider=name, cause=str(error))
