"""The kinds of bot, and how each is started."""

from enum import StrEnum
from typing import Literal

Race = Literal["T", "Z", "P", "R"]
Isolation = Literal["preferred", "required", "off"]
MANIFEST_FILE = "arena-bot.yaml"


class BotType(StrEnum):
    """How a bot is started."""

    # In the order in which the ladder looks for entry points.
    PYTHON = "python"
    DOTNETCORE = "dotnetcore"
    JAVA = "java"
    NODEJS = "nodejs"
    CPPWIN32 = "cppwin32"
    CPPLINUX = "cpplinux"
    # Ours alone. Their command is in the bot's manifest, or in its image.
    COMMAND = "command"
    IMAGE = "image"
    # These are not started. They play over the live channel.
    PERSON = "person"
    REMOTE = "remote"

    @property
    def is_remote(self) -> bool:
        return self in REMOTE_TYPES

    def entry_point(self, bot_name: str) -> str:
        """The file that must be at the root of the Bot Zip."""
        return _ENTRY_POINTS.get(self, MANIFEST_FILE).format(name=bot_name)

    def command(self, bot_name: str) -> list[str]:
        """Of one of the LADDER_TYPES."""
        entry_point = self.entry_point(bot_name)
        # "-x" is a legal bot name, and must not become an option of its interpreter.
        if self is BotType.CPPLINUX or entry_point.startswith("-"):
            entry_point = f"./{entry_point}"
        return [*_INTERPRETERS[self], entry_point]

    @property
    def needs_a_runtime(self) -> bool:
        """Other than Python, which every launcher has."""
        return self in _VERSION_OPTIONS and self is not BotType.PYTHON

    @property
    def version_command(self) -> list[str] | None:
        return [_INTERPRETERS[self][0], _VERSION_OPTIONS[self]] if self in _VERSION_OPTIONS else None


_ENTRY_POINTS = {
    BotType.PYTHON: "run.py",
    BotType.DOTNETCORE: "{name}.dll",
    BotType.JAVA: "{name}.jar",
    BotType.NODEJS: "{name}.js",
    BotType.CPPWIN32: "{name}.exe",
    BotType.CPPLINUX: "{name}",
}
LADDER_TYPES = tuple(_ENTRY_POINTS)
"""The six that AI Arena knows."""
REMOTE_TYPES = (BotType.PERSON, BotType.REMOTE)
_INTERPRETERS = {
    BotType.PYTHON: ["python"],
    BotType.DOTNETCORE: ["dotnet"],
    BotType.JAVA: ["java", "-jar"],
    BotType.NODEJS: ["node"],
    BotType.CPPWIN32: ["wine"],
    BotType.CPPLINUX: [],
}
_VERSION_OPTIONS = {
    BotType.PYTHON: "--version",
    BotType.DOTNETCORE: "--list-runtimes",
    BotType.JAVA: "-version",
    BotType.NODEJS: "--version",
    BotType.CPPWIN32: "--version",
}
