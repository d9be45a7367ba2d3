"""Options that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer

from arena_core.errors import InputError


class Runtime(StrEnum):
    PROCESS = "process"


GameOption = Annotated[str, typer.Option(help="A built-in game, such as chess, or a game's folder.")]
RuntimeOption = Annotated[
    Runtime, typer.Option(help="Where bots run. `process` runs them on this machine, confined where it can.")
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a game setting.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Write one JSON document to standard output.")]


def parse_settings(pairs: list[str] | None) -> dict[str, int | str]:
    settings: dict[str, int | str] = {}
    for pair in pairs or []:
        key, equals, value = pair.partition("=")
        if not equals or len(value) > 1024:
            raise InputError("BadSettings", f"--set {pair[:40]!r} is not a setting. Write it as KEY=VALUE.")
        settings[key] = value
    return settings
