"""Plays an author's matches on any runtime. A venue keeps nothing once it has closed."""

from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from pathlib import Path

from arena_core.channel import Address
from arena_games.catalog import GameFolder
from arena_operator.events import Listener
from arenactl.authors.venues.local import local_venue
from arenactl.authors.venues.venue import Venue
from arenactl.authors.where import Runtime, Where
from arenactl.runtimes import spec_to_play

__all__ = ["Venue", "open_venue"]


def open_venue(
    game: GameFolder,
    where: Where,
    *,
    settings: Mapping[str, int | str],
    logs: Path | None = None,
    listener: Listener = lambda match, events: None,
    on_step: Callable[[str, int], None] = lambda match, step: None,
    channel: Address | None = None,
) -> AbstractAsyncContextManager[Venue]:
    """`settings` are those that its matches change. An ephemeral cluster's own logs go to `logs`."""
    spec = spec_to_play(game, where, settings)
    if where.chosen_runtime is not Runtime.KUBERNETES:
        return local_venue(replace(game, spec=spec), where, listener, on_step, channel)
    from arenactl.authors.venues.cluster import cluster_venue  # Slow to load.

    return cluster_venue(game, where, lambda game: spec_to_play(game, where, settings), logs, listener)
