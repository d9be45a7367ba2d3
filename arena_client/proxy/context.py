"""What a link is given to referee."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from arena_client.proxy.bot import Bot
from arena_client.proxy.engine import Engine
from arena_client.proxy.launcher import Launcher
from arena_client.proxy.live.channel import Channel
from arena_client.proxy.live.seat_feed import SeatFeed
from arena_client.proxy.logs import CappedLog, PublicLog
from arena_core.attempt import Assignment
from arena_core.bots import BotType
from arena_core.lines import MapFile, Occupant, Start
from arena_core.resources.game import Limits
from arena_core.seats import SeatNumber
from arena_core.units import byte_count
from arena_core.verdict import SeatVerdict

MAP_FILE = "map"


@dataclass
class MatchContext:
    """A link keeps `step` and `replay` current, so that they outlast a game that is cut short."""

    assignment: Assignment
    engine: Engine
    bots: dict[SeatNumber, Bot]
    """Of the seats that are not remote."""
    log: PublicLog
    on_step: Callable[[int], None]
    step: int = 0
    replay: bytes = field(default=b"", repr=False)
    caveat: str = ""
    """What ends the verdict's message, however the game ends."""
    keeps_alive: bool = False

    def __post_init__(self) -> None:
        seats = dict(enumerate(self.assignment.seats, 1))
        self.feeds = {number: SeatFeed(number, seat, lambda: self.step) for number, seat in seats.items()}
        self.channel = Channel(self.assignment.channel, self.assignment.attempt, self.feeds)
        log_bytes = byte_count(self.limits.log_size)
        self.remote_logs = {number: CappedLog(log_bytes) for number in seats if number not in self.bots}

    @property
    def limits(self) -> Limits:
        return self.assignment.inputs.game.limits

    @property
    def start_message(self) -> Start:
        inputs, map_name = self.assignment.inputs, self.assignment.map_name
        map_path = str(self.engine.folder_inside / MAP_FILE) if inputs.map else None
        return Start(
            seed=inputs.seed,
            settings=_as_text(inputs.game.settings),
            seats=[
                Occupant(
                    name=seat.name,
                    options=_as_text(seat.options) or None,
                    kept=(number in self.bots and self.bots[number].launcher.games_played > 0) or None,
                    person=seat.type is BotType.PERSON or None,
                )
                for number, seat in enumerate(self.assignment.seats, 1)
            ],
            map=MapFile(name=map_name, path=map_path) if map_name else None,
            keep_alive=self.keeps_alive or None,
        )

    @property
    def names(self) -> dict[SeatNumber, str]:
        return {number: seat.name for number, seat in enumerate(self.assignment.seats, 1)}

    def figures(self) -> list[SeatVerdict]:
        return [
            feed.added_to(
                self.bots[seat].figures() if seat in self.bots else SeatVerdict(name=feed.seat.name)
            )
            for seat, feed in self.feeds.items()
        ]

    @property
    def launchers(self) -> list[Launcher]:
        return [self.engine.launcher, *(bot.launcher for bot in self.bots.values())]

    def keep_alive(self, seats: Iterable[SeatNumber]) -> None:
        """The engine, and the bots of those seats."""
        self.engine.launcher.keep()
        for seat in seats:
            self.bots[seat].launcher.keep()

    def reach(self, step: int) -> None:
        self.step = step
        self.on_step(step)

    @property
    def out_of_time(self) -> str:
        return f"The game was not over after {self.limits.match_timeout}."


def _as_text(settings: Mapping[str, int | str]) -> dict[str, str]:
    return {key: str(value) for key, value in settings.items()}
