from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints

from arena_core.bots import BotType, Race
from arena_core.model import Model
from arena_core.resources.game import GameSpec, ModelTokens
from arena_core.resources.meta import GROUP, HttpUrl, Image, ObjectName, Resource, Settings, Status, rules
from arena_core.seats import MAX_SEATS
from arena_core.units import Digest
from arena_core.verdict import Fault, Reason, Verdict

# These become file names, so they hold no separator.
FileName = Annotated[str, StringConstraints(pattern=r"^[^/\\\x00-\x1f]+$", max_length=100)]
Argument = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$", max_length=1024)]
MAX_SEED = 2**53 - 1  # The largest integer that every JSON parser keeps exact.
MAX_ATTEMPTS = 20
CANCELLED_ANNOTATION = f"{GROUP}/cancelled"
HOLDER_ANNOTATION = f"{GROUP}/holder"
TOURNAMENT_LABEL = f"{GROUP}/tournament"
BATCH_LABEL = f"{GROUP}/batch"
DOCTOR_LABEL = f"{GROUP}/doctor"
QUEUED = "Queued"
IS_REMOTE = "{}.?type.orValue('') in ['person', 'remote']"


class Source(Model):
    model_config = ConfigDict(
        json_schema_extra=rules(
            (
                "[has(self.url), has(self.digest), has(self.arenaBot)].exists_one(given, given)",
                "give exactly one of url, digest and arenaBot",
            )
        )
    )

    url: HttpUrl | None = None
    """An address that the caching server can fetch. Anyone who can read the Match can read it."""
    digest: Digest | None = None
    """A file that the caching server already holds, as `sha256:<hex>`."""
    arena_bot: int | None = None
    """The number of a bot on the match's arena."""


class Seat(Model):
    model_config = ConfigDict(
        json_schema_extra=rules(
            (
                f"has(self.zip) || has(self.image) || {IS_REMOTE.format('self')}",
                "a seat needs a zip or an image",
            )
        )
    )

    name: FileName
    """The bot's name. The entry point of every type but `python` is named after it."""
    id: Annotated[str, Field(pattern=r"^[^\x00-\x1f]*$", max_length=100)] | None = None
    """What opponents know the bot by, in `OPPONENT_ID`. By default, its name."""
    type: BotType = BotType.PYTHON
    """How the bot is started. `command` is as its `arena-bot.yaml` says, and `image` as its image does.

    `person` and `remote` play over the live channel of a claimed match, and have no container.
    """
    race: Race = "R"
    """The bot's race, in games that have races."""
    zip: Source | None = None
    """The Bot Zip."""
    image: Image | None = None
    """The bot itself, if its type is `image`. Otherwise it runs there, and with no `zip` is in its `/bot`."""
    data: Source | None = None
    """Bot Data: a zip that is unpacked into the bot's `data/`."""
    save_data: bool = False
    """Keep what is in `data/` after the match."""
    args: Annotated[list[Argument], Field(max_length=64)] = []
    """Added to the bot's command."""
    options: Settings = {}
    """What the game is to do for this bot alone. In chess: its own limits and clock, and UCI options."""
    model_tokens: ModelTokens | None = None
    """A budget of its own for language models. It can only lower the game's `limits.models.tokens`."""
    advised: bool | None = None
    """True if its author may see what it is sent, and advise it, over the live channel."""


class Map(Model):
    name: FileName
    """The map's name."""
    url: HttpUrl | None = None
    """Where to fetch the map's file. A claimed match gets it from its arena."""
    digest: Digest | None = None
    """The map's file, if the caching server already holds it."""


class Claim(Model):
    slot: Annotated[str, Field(max_length=253)]
    """The slot whose token holds the match."""
    number: int
    """The arena's number for the match."""
    id: Annotated[str, Field(max_length=64)] | None = None
    """What our arena knows this claim by. Elsewhere it is known by its start and its bots."""
    started_at: datetime
    """When the arena handed the match out."""
    deadline: datetime
    """When the arena may stop waiting for a result. With an `id`, it only bounds the wait for a pod."""
    live: bool | None = None
    """True if the arena shows the game while it is played."""


class MatchSpec(Model):
    model_config = ConfigDict(
        json_schema_extra=rules(
            ("self == oldSelf", "a Match cannot be changed; create another"),
            ("!has(self.claim) || has(self.arena)", "a claim needs an arena"),
            (
                f"has(self.claim) || !self.seats.exists(s, {IS_REMOTE.format('s')})",
                "a person or a remote bot plays only in a room or a competition of an arena",
            ),
            (
                "has(self.arena) || self.seats.all(s, !has(s.?zip.arenaBot) && !has(s.?data.arenaBot))",
                "arenaBot needs an arena",
            ),
        )
    )

    game: ObjectName
    """A built-in game, or a `Game`."""
    seats: Annotated[list[Seat], Field(min_length=1, max_length=MAX_SEATS)]
    """The bots, from seat 1 on. The game's `seats` says how many it takes."""
    map: Map | None = None
    """The map, in games that have maps."""
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] | None = None
    """Decides all that the game leaves to chance. By default, drawn at random."""
    settings: Settings = {}
    """Changes to the game's settings."""
    arena: ObjectName | None = None
    """The `Arena` that `arenaBot` and `claim` refer to."""
    claim: Claim | None = None
    """Set by the operator on a match that it claimed. Without one, no result is delivered."""
    priority: Annotated[int, Field(ge=-(2**31), le=2**31 - 1)] | None = None
    """Of the Matches that wait, a higher one starts first, but never before a claimed one. By default, 0."""

    @property
    def is_played_once(self) -> bool:
        """Somebody sees a seat's secrets as it is played, so its seed is spent once it has begun."""
        return any(seat.type.is_remote or seat.advised for seat in self.seats)


class Phase(StrEnum):
    STAGING = "Staging"
    STARTING = "Starting"
    PLAYING = "Playing"
    DELIVERING = "Delivering"
    FINISHED = "Finished"
    FAILED = "Failed"


class FixedImage(Model):
    reference: Image | None = None
    """By its digest. Absent if it cannot be played."""
    command: Annotated[list[str], Field(max_length=64)] = []
    """Its entry point and arguments."""
    working_dir: str = "/"
    """Where that runs."""
    loader_variables: Annotated[dict[str, str], Field(max_length=32)] = {}
    """Its variables that make a program load code. The bot gets them, and its launcher does not."""
    refusal: str | None = None
    """Why it cannot be played, which is its seat's fault."""


class SeatInputs(Model):
    zip: Digest | None = None
    """The Bot Zip."""
    data: Digest | None = None
    """The Bot Data."""
    image: FixedImage | None = None
    """Of a bot whose type is `image`."""


class Inputs(Model):
    game: GameSpec
    """The game as it stood, with this match's settings."""
    seed: int
    """The seed, given or drawn."""
    seats: Annotated[list[SeatInputs], Field(max_length=MAX_SEATS)]
    """The files of each seat, in order."""
    map: Digest | None = None
    """The map's file."""

    @property
    def digests(self) -> list[Digest]:
        files = [self.map, *(digest for seat in self.seats for digest in (seat.zip, seat.data))]
        return [digest for digest in files if digest]


class SeatOutputs(Model):
    log: Digest | None = None
    """A zip of the bot's logs, for its author alone."""
    data: Digest | None = None
    """A zip of the bot's new Bot Data. Absent if the old data is to stay."""


class Outputs(Model):
    replay: Digest | None = None
    """The replay. Absent if the game made none."""
    proxy_log: Digest | None = None
    """A zip of the proxy's log, which arenas publish."""
    game_log: Digest | None = None
    """What the engine wrote to standard error. It is not sent to the arena."""
    seats: Annotated[list[SeatOutputs], Field(max_length=MAX_SEATS)] = [SeatOutputs(), SeatOutputs()]
    """The files of each seat, in order."""

    @classmethod
    def empty(cls, seat_count: int) -> Self:
        return cls(seats=[SeatOutputs()] * seat_count)

    @property
    def is_empty(self) -> bool:
        return self == self.empty(len(self.seats))


class Attempt(Model):
    number: int
    """Counts from 1, and ends the name of the attempt's Job."""
    launched_at: datetime
    """When the Job was created."""
    started_at: datetime | None = None
    """When the operator saw all its containers running."""
    node: str | None = None
    """Where its pod ran."""
    ended_at: datetime | None = None
    """When the operator saw it end."""
    fault: Fault | None = None
    """Who is to blame for how it ended."""
    reason: Reason | None = None
    """Why it ended, as a stable word."""
    message: str | None = None
    """Why it ended, for people."""


class Delivery(Model):
    state: Literal["Delivered", "Superseded", "Undeliverable"]
    """`Superseded`: the arena ended the match without us. `Undeliverable`: it will not take our result."""
    message: str
    """What happened, for people."""
    at: datetime
    """When that was settled."""


class MatchStatus(Status):
    model_config = ConfigDict(
        json_schema_extra=rules(
            (
                "!has(oldSelf.verdict) || self.?verdict.result == oldSelf.?verdict.result",
                "a recorded verdict is final",
            )
        )
    )

    phase: Phase | None = None
    """`Failed` means a fault of the game or the platform. A match that a bot forfeits is `Finished`."""
    reason: str | None = None
    """The verdict's reason, or what is holding the match up. `Queued` while it waits for its turn."""
    queued_at: datetime | None = None
    """When the operator first saw it. That orders the Matches that were created in the same second."""
    inputs: Inputs | None = None
    """What every attempt plays."""
    attempts: Annotated[list[Attempt], Field(max_length=MAX_ATTEMPTS)] = []
    """One for each Job, oldest first."""
    node: str | None = None
    """Where the latest attempt ran."""
    verdict: Verdict | None = None
    """How the match ended. Written once."""
    outputs: Outputs | None = None
    """Digests of the match's files in the caching server."""
    rest_sent_at: datetime | None = None
    """Written before each submission by REST, which an arena would count twice if two overlapped."""
    delivery: Delivery | None = None
    """What became of a claimed match's result."""
    finished_at: datetime | None = None
    """When nothing was left to do."""


class Match(Resource):
    """One game between bots."""

    kind: Literal["Match"] = "Match"
    spec: MatchSpec
    """What to play. It cannot be changed."""
    status: MatchStatus = MatchStatus()
    """How far the match has come, and how it ended."""

    @property
    def is_done(self) -> bool:
        return self.status.finished_at is not None

    @property
    def is_queued(self) -> bool:
        return self.status.reason == QUEUED

    @property
    def has_open_attempt(self) -> bool:
        return bool(self.status.attempts) and self.status.attempts[-1].ended_at is None

    @property
    def cancellation(self) -> str | None:
        """Why a person has cancelled it, if one has."""
        return (self.metadata.annotations or {}).get(CANCELLED_ANNOTATION)

    @property
    def decided_at(self) -> datetime | None:
        """When the verdict was recorded. For a match that was never launched, when it was created."""
        attempts = self.status.attempts
        return attempts[-1].ended_at if attempts else self.metadata.creation_timestamp

    def seconds_by_phase(self) -> dict[Phase, float]:
        """Over all attempts, and as far as the times are known."""
        attempts, finished_at = self.status.attempts, self.status.finished_at
        spans = [
            (
                Phase.STAGING,
                self.metadata.creation_timestamp,
                attempts[0].launched_at if attempts else finished_at,
            ),
            *((Phase.STARTING, each.launched_at, each.started_at or each.ended_at) for each in attempts),
            *((Phase.PLAYING, each.started_at, each.ended_at) for each in attempts),
            (Phase.DELIVERING, attempts[-1].ended_at if attempts else None, finished_at),
        ]
        totals: dict[Phase, float] = {}
        for phase, start, end in spans:
            if start and end:
                totals[phase] = totals.get(phase, 0) + max((end - start).total_seconds(), 0)
        return totals
