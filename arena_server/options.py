"""What whoever runs the arena may set."""

from pathlib import Path

import platformdirs
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from arena_core.errors import InputError
from arena_core.units import Duration

PREFIX = "ARENA_SERVER_"


class Options(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("arena-operator") / "server")
    """Holds the database, the files and the secret key."""
    match_timeout: Duration = "1h"
    """How long after its first claim a match without a result is cancelled."""


def read_options(folder: Path | None = None) -> Options:
    try:
        return Options(dir=folder) if folder else Options()
    except ValidationError as error:
        raise InputError(
            "BadSettings", f"{PREFIX}MATCH_TIMEOUT is not a duration. Write it like 90s, 45m or 1h30m."
        ) from error
