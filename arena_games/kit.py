"""What a game tells the authors' commands about itself, in its `authors.yaml`."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from arena_core.model import Model
from arena_core.resources.meta import Settings


class Kit(Model):
    trial: Settings = {}
    """Changes to the settings that make a game of a few moves."""
    comparison: Settings = {}
    """Changes to the settings that keep deterministic bots from repeating their games."""
    map_setting: str | None = None
    """The setting that names a file to send as the map. That file varies the games, not `comparison`."""
    unpacks_map: bool = False
    """Whether a map that is gzipped, or alone in a zip, means the same to its engine when it is unpacked."""
    seeds_in_order: Settings = {}
    """The settings under which a series counts its seeds from `--seed` itself."""
    added_settings: Settings = {}
    """Each with the default that plays as the game did without it, so that older series still resume."""
    added_limits: list[Literal["models"]] = []
    """Limits that allow what no bot of an older series could use, so that those still resume."""
    stand_in: Settings = {}
    """The settings under which a stand-in plays instead of the game, with results that mean nothing."""
    can_keep_alive: bool = False
    """Whether its engine and its bots can play one game after another, for `--keep-alive`."""
    submission: str | None = None
    """The file that starts a bot in another platform's form, which is packed with the game's `runner`."""
    people: dict[str, Annotated[list[int | str], Field(min_length=1)]] = {}
    """The settings that a room may change, each with its choices. The first is for `play me` too."""

    @property
    def for_people(self) -> Settings:
        return {name: choices[0] for name, choices in self.people.items()}

    def is_stand_in(self, settings: Mapping[str, int | str]) -> bool:
        return _are_among(self.stand_in, settings)

    def has_seeds_in_order(self, settings: Mapping[str, int | str]) -> bool:
        return _are_among(self.seeds_in_order, settings)


def _are_among(wanted: Settings, settings: Mapping[str, int | str]) -> bool:
    return bool(wanted) and all(str(settings.get(key)) == str(value) for key, value in wanted.items())
