"""Where an attempt's files are. The runtime lays this out, and the proxy fills it."""

import socket
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from arena_client.proxy.kept_maps import KeptMaps
from arena_client.proxy.launcher import Launcher
from arena_client.proxy.unpacked_bots import UnpackedBotCache
from arena_core.seats import SeatNumber


@dataclass(frozen=True)
class Place:
    """What the proxy shares with one launcher."""

    folder: Path
    """The bot's files, or the game's."""
    link: Path | socket.socket | Launcher
    """Where to wait for the launcher, a connection to one that the runtime has started, or one it lends."""

    def launcher(self, *, shows_log: bool) -> Launcher:
        return self.link if isinstance(self.link, Launcher) else Launcher(self.link, shows_log=shows_log)


@dataclass(frozen=True)
class Workspace:
    scratch: Path
    """The proxy's alone."""
    game: Place
    game_folder_inside: Path
    """Where the engine finds `game.folder`."""
    seats: Mapping[SeatNumber, Place]
    """A remote seat has none."""
    unpacked_bots: UnpackedBotCache | None = None
    sandbox_obstacle: str | None = None
    """What keeps bots from having namespaces of their own, and what to do about it."""
    shows_logs: bool = False
    """Whether each launcher has a container's log, for a copy of its program's output."""
    is_on_a_cluster: bool = False
    keeps_alive: bool = False
    """Whether its launchers can keep their programs for another game."""
    kept_maps: KeptMaps | None = None
