from datetime import datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from arena_core.model import Model
from arena_core.resources.match import IS_REMOTE, MAX_SEED, Map, Seat, SeatInputs
from arena_core.resources.meta import ObjectName, Resource, Settings, Status, rules
from arena_core.seats import MAX_SEATS
from arena_core.standings import RunningStanding
from arena_core.units import Digest

MAX_BOTS = 64
# Each is a Match that stays with its Tournament.
MAX_MATCHES = 10_000
_FIXED = ("game", "bots", "format", "rounds", "seats", "map", "seed", "settings")
# The API server takes a comparison of optional values to cost without bound.
_IS_UNCHANGED = "(has(self.{0}) ? has(oldSelf.{0}) && self.{0} == oldSelf.{0} : !has(oldSelf.{0}))"


class TournamentSpec(Model):
    model_config = ConfigDict(
        json_schema_extra=rules(
            (
                " && ".join(map(_IS_UNCHANGED.format, _FIXED)),
                "only parallelism, priority and ttlSecondsAfterFinished can be changed",
            ),
            (
                "self.bots.all(b, self.bots.exists_one(c, c.name == b.name))",
                "each bot needs a name of its own",
            ),
            (
                "self.bots.all(b, !b.?zip.arenaBot.hasValue() && !b.?data.arenaBot.hasValue())",
                "a Tournament has no arena, so give each file by url or digest",
            ),
            (
                f"!self.bots.exists(b, {IS_REMOTE.format('b')})",
                "a Tournament has no person and no remote bot",
            ),
        )
    )

    game: ObjectName
    """A built-in game, or a `Game`."""
    bots: Annotated[list[Seat], Field(min_length=2, max_length=MAX_BOTS)]
    """Each is written as a Match's seat is."""
    format: Literal["roundRobin", "gauntlet"] = "roundRobin"
    """In a gauntlet, only the pairings with the first bot play."""
    rounds: Annotated[int, Field(ge=1, le=MAX_MATCHES)] = 1
    """In a round, each pairing plays from both sides. More seats are rotated."""
    seats: Annotated[int, Field(ge=1, le=MAX_SEATS)] | None = None
    """Of each match. By default two, or the nearest number that the game takes."""
    map: Map | None = None
    """The map, in games that have maps. In chess, a book."""
    seed: Annotated[int, Field(ge=0, le=MAX_SEED - MAX_MATCHES)] | None = None
    """Of the first round. Each later round has the next. By default, drawn at random."""
    settings: Settings = {}
    """Changes to the game's settings."""
    parallelism: Annotated[int, Field(ge=0, le=256)] = 4
    """The most Matches that are unfinished at once. With 0, it pauses."""
    priority: Annotated[int, Field(ge=-(2**31), le=2**31 - 1)] | None = None
    """Of its Matches, in the queue."""
    ttl_seconds_after_finished: Annotated[int, Field(ge=0, le=2**31 - 1)] | None = None
    """Once it has been complete for so long, it is deleted, and its Matches with it. By default, never."""


class TournamentInputs(Model):
    seed: int
    """The first round's seed, given or drawn."""
    seats: int
    """Of each match."""
    bots: Annotated[list[SeatInputs], Field(max_length=MAX_BOTS)]
    """The files and the image of each bot, in order."""
    map: Digest | None = None
    """The map's file."""

    @property
    def digests(self) -> list[Digest]:
        files = [self.map, *(digest for bot in self.bots for digest in (bot.zip, bot.data))]
        return [digest for digest in files if digest]


class TournamentStatus(Status):
    inputs: TournamentInputs | None = None
    """What every match plays, however its URLs and tags change meanwhile."""
    matches: int | None = None
    """How many it has in all."""
    begun: int = 0
    """How many have been given a Match. Those are named after the Tournament, with numbers from 1."""
    uncounted: list[int] = []
    """The numbers of those that are not in the standings yet. A pairing counts a round at a time."""
    cancelled: int = 0
    """How many were cancelled, and count for nobody."""
    progress: str | None = None
    """The counted matches, out of all."""
    leader: str | None = None
    """Who is first so far."""
    standings: Annotated[list[RunningStanding], Field(max_length=MAX_BOTS)] = []
    """Best first."""
    finished_at: datetime | None = None
    """When the last match was counted."""


class Tournament(Resource):
    """A round robin or a gauntlet, played as Matches that it owns."""

    kind: Literal["Tournament"] = "Tournament"
    spec: TournamentSpec
    """Who plays what."""
    status: TournamentStatus = TournamentStatus()
    """How far it has come, and the standings."""
