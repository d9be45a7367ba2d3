"""What a link is given to referee."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from arena_client.proxy.bot import Bot
from arena_client.proxy.engine import Engine
from arena_client.proxy.launcher import Launcher
from arena_client.proxy.logs import PublicLog
from arena_core.attempt import Assignment
from arena_core.verdict import SeatNumber, Verdict

MAP_FILE = "map"


@dataclass
class Table:
    """A link keeps `step` and `replay` current, so that they outlast a game that is cut short."""

    assignment: Assignment
    engine: Engine
    bots: dict[SeatNumber, Bot]
    log: PublicLog
    on_step: Callable[[int], None]
    step: int = 0
    replay: bytes = field(default=b"", repr=False)

    @property
    def names(self) -> dict[SeatNumber, str]:
        return {number: bot.name for number, bot in self.bots.items()}

    @property
    def launchers(self) -> list[Launcher]:
        return [self.engine.launcher, *(bot.launcher for bot in self.bots.values())]

    def reach(self, step: int) -> None:
        self.step = step
        self.on_step(step)


Link = Callable[[Table], Awaitable[Verdict]]
"""Starts the engine and the bots, and referees. It may raise DecidedError instead of returning."""
