"""How a match ended, and whose fault that was.

Each seat's rank, score and fault are the truth. The words `result` and `fault` follow from them, and with two
seats they are AI Arena's.
"""

from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Self

from pydantic import AfterValidator, Field

from arena_core.model import Model
from arena_core.ranks import ranks_of
from arena_core.seats import MAX_SEATS, TWO_SEATS, SeatNumber, opponent, seat_numbers

MAX_MODELS = 4
MAX_ADVICE = 50


def _within_bounds(score: float) -> float:
    """So that any number of them can be added up. In a CRD, YAML tools would disagree on such a bound."""
    if abs(score) > 1e100:
        raise ValueError("give a score from -1e100 to 1e100")
    return score


Score = Annotated[float, AfterValidator(_within_bounds)]


class Result(StrEnum):
    """AI Arena's result types, less the race mismatches, which the site cannot store safely.

    `Ranked` is ours, for a game that was played by any number of seats but two.
    """

    PLAYER1_WIN = "Player1Win"
    PLAYER1_CRASH = "Player1Crash"
    PLAYER1_TIMEOUT = "Player1TimeOut"
    PLAYER1_SURRENDER = "Player1Surrender"
    PLAYER2_WIN = "Player2Win"
    PLAYER2_CRASH = "Player2Crash"
    PLAYER2_TIMEOUT = "Player2TimeOut"
    PLAYER2_SURRENDER = "Player2Surrender"
    TIE = "Tie"
    INITIALIZATION_ERROR = "InitializationError"
    ERROR = "Error"
    MATCH_CANCELLED = "MatchCancelled"
    RANKED = "Ranked"

    @property
    def winner(self) -> SeatNumber | None:
        for seat in TWO_SEATS:
            if self.startswith(f"Player{seat}"):
                return seat if self.endswith("Win") else opponent(seat)
        return None

    @property
    def was_played(self) -> bool:
        return self in (Result.TIE, Result.RANKED) or self.winner is not None


class Fault(StrEnum):
    NONE = "none"
    SEAT1 = "seat1"
    SEAT2 = "seat2"
    BOTH = "both"
    SEATS = "seats"
    GAME = "game"
    PLATFORM = "platform"

    @property
    def is_ours(self) -> bool:
        """Only these earn another attempt."""
        return self in (Fault.GAME, Fault.PLATFORM)


class Reason(StrEnum):
    # Nobody's fault
    RULES = "Rules"
    STEP_LIMIT = "StepLimit"
    TIME_LIMIT = "TimeLimit"
    SURRENDER = "Surrender"
    CANCELLED = "Cancelled"
    # A bot's
    CRASH = "Crash"
    LAUNCHER_KILLED = "LauncherKilled"
    TIMEOUT = "Timeout"
    ILLEGAL_MOVE = "IllegalMove"
    OUTPUT_FLOOD = "OutputFlood"
    OUT_OF_MEMORY = "OutOfMemory"
    DISK_FULL = "DiskFull"
    TOO_MANY_PROCESSES = "TooManyProcesses"
    BAD_BOT_ZIP = "BadBotZip"
    BAD_BOT_DATA = "BadBotData"
    BAD_BOT_IMAGE = "BadBotImage"
    START_FAILED = "StartFailed"
    # The game's
    GAME_CRASHED = "GameCrashed"
    GAME_HUNG = "GameHung"
    BAD_SETTINGS = "BadSettings"
    # The platform's
    POD_LOST = "PodLost"
    PROXY_FAILED = "ProxyFailed"
    IMAGE_PULL_FAILED = "ImagePullFailed"
    UNSCHEDULABLE = "Unschedulable"
    CONTAINER_FAILED = "ContainerFailed"
    RUNTIME_MISSING = "RuntimeMissing"
    NO_ISOLATION = "NoIsolation"
    DOWNLOAD_FAILED = "DownloadFailed"
    MODEL_OUTAGE = "ModelOutage"
    MODEL_KEY_REFUSED = "ModelKeyRefused"
    CHANNEL_LOST = "ChannelLost"


class ModelUse(Model):
    calls: int = 0
    """Calls that were charged."""
    total_tokens: int = 0
    """What the budget was charged: input, output and unreported tokens."""
    input_tokens: int = 0
    """All of the prompts, cached or not."""
    cache_read_tokens: int = 0
    """The part of the input that came from a provider's cache."""
    cache_write_tokens: int = 0
    """The part of the input that was written to a provider's cache."""
    output_tokens: int = 0
    """All of the replies, thinking included."""
    thinking_tokens: int = 0
    """The part of the output that a provider reported as thinking."""
    unreported_tokens: int = 0
    """What was reserved for calls that ended without the provider's figures."""
    refused_calls: int = 0
    """Calls that were turned down, and cost nothing."""

    @classmethod
    def of_call(cls, **tokens: int) -> Self:
        return cls(calls=1, total_tokens=tokens["input_tokens"] + tokens["output_tokens"], **tokens)

    def __add__(self, other: Self) -> Self:
        return self.but(**{name: figure + getattr(other, name) for name, figure in self})


class Refusal(StrEnum):
    """Why a call to a model was turned down."""

    BUDGET_SPENT = "BudgetSpent"
    MODEL_NOT_ALLOWED = "ModelNotAllowed"
    BAD_CALL = "BadCall"
    RATE_LIMITED = "RateLimited"
    NO_GATEWAY = "NoGateway"
    PROVIDER_FAILED = "ProviderFailed"

    @property
    def is_authors_fault(self) -> bool:
        return self in (Refusal.BUDGET_SPENT, Refusal.MODEL_NOT_ALLOWED, Refusal.BAD_CALL)


class SeatVerdict(Model):
    name: str
    """The bot's name."""
    rank: Annotated[int, Field(ge=1, le=MAX_SEATS)] | None = None
    """1 is best, and equal ranks tie. A seat at fault has the worst rank there is: the number of seats."""
    score: Score | None = None
    """What the game gave it, in games that keep a score."""
    team: Annotated[int, Field(ge=0, le=MAX_SEATS)] | None = None
    """The same for seats that played together."""
    at_fault: bool | None = None
    """True if it crashed, or broke a rule or a limit."""
    reason: Reason | None = None
    """What it was at fault for."""
    avg_step_seconds: float | None = None
    """Mean time that the bot took for a step."""
    peak_memory_bytes: int | None = None
    """Most memory that the bot's processes held."""
    tags: Annotated[list[str], Field(max_length=32)] = []
    """Labels that the bot gave to the match."""
    isolation: Annotated[list[str], Field(max_length=16)] = []
    """What the bot was confined in: any of `files`, `ipc`, `network` and `syscalls`."""
    model_use: ModelUse | None = None
    """What the bot used of language models, in a game that allows them."""
    model_refusal: Refusal | None = None
    """Why its calls to models were refused, if any were. Of several causes, one that is not its author's."""
    models: Annotated[list[str], Field(max_length=MAX_MODELS)] | None = None
    """The first few models that answered it."""
    fallback_moves: int | None = None
    """Moves that it made without its model, by its own account."""
    notes: int | None = None
    """How many notes and pieces of advice its log has."""
    advised_at: Annotated[list[int], Field(max_length=MAX_ADVICE)] | None = None
    """The steps at which its author advised it."""
    restarts: int | None = None
    """How often it crashed and was started again."""

    @property
    def has_asked_for_models(self) -> bool:
        return self.model_use is not None and self.model_use.calls + self.model_use.refused_calls > 0

    @property
    def is_denied_models_by_its_author(self) -> bool:
        """It asked for a model and never got one, for a cause that its author can mend."""
        is_own = self.model_refusal is not None and self.model_refusal.is_authors_fault
        return is_own and not (self.model_use and self.model_use.calls)


class Verdict(Model):
    """Public, so it never quotes a bot's output."""

    result: Result
    """With two seats, one of AI Arena's result types. A game that any other number played is `Ranked`."""
    fault: Fault
    """Who is to blame. A bot that loses by the rules is not. For `seats`, look at each one's `atFault`."""
    reason: Reason
    """The cause, as a stable word."""
    message: str
    """The cause, for people."""
    steps: int = 0
    """How long the game ran, in the game's own steps."""
    seats: Annotated[list[SeatVerdict], Field(max_length=MAX_SEATS)] = []
    """How each seat did, in order."""
    engine_model_use: ModelUse | None = None
    """What the engine used of language models, in a game that allows it them."""

    @property
    def blamed(self) -> list[SeatNumber]:
        if self._has_ranks:
            return [number for number, seat in enumerate(self.seats, 1) if seat.at_fault]
        return [seat for seat in TWO_SEATS if self.fault in (f"seat{seat}", Fault.BOTH)]

    @property
    def ranks(self) -> list[int] | None:
        """None if the match counts for nobody."""
        if self.result in (Result.ERROR, Result.MATCH_CANCELLED):
            return None
        if self._has_ranks:
            return [seat.rank for seat in self.seats if seat.rank]
        if not (self.blamed or self.result.was_played):
            return None
        losers = self.blamed or [seat for seat in TWO_SEATS if self.result.winner == opponent(seat)]
        return [2 if seat in losers else 1 for seat in TWO_SEATS]

    @property
    def is_whole_game(self) -> bool:
        """It was played to its end, with nobody at fault."""
        return self.fault is Fault.NONE and self.result.was_played

    @property
    def reasons(self) -> set[Reason]:
        """The match's, and those of the seats that failed while others played on."""
        return {self.reason, *(seat.reason for seat in self.seats if seat.reason)}

    @property
    def _has_ranks(self) -> bool:
        """A verdict of the first release, or of AI Arena's own client, has only its words."""
        return bool(self.seats) and all(seat.rank for seat in self.seats)

    def with_figures(self, figures: Sequence[SeatVerdict]) -> Self:
        """Adds each seat's name, and whatever else is set in its entry."""
        placed = self.seats or figures
        changes = ({field: getattr(seat, field) for field in seat.model_fields_set} for seat in figures)
        return self.but(seats=[seat.but(**more) for seat, more in zip(placed, changes, strict=True)])

    @classmethod
    def ranked(
        cls, ranks: Sequence[float], reason: Reason, message: str, faults: Mapping[SeatNumber, Reason] = {}
    ) -> Self:
        """Lower is better in `ranks`. A seat at fault comes last, however well it stood."""
        seats = _placed(ranks, faults)
        result = _result_of_two(seats, reason) if len(seats) == 2 else Result.RANKED
        return cls(result=result, fault=_fault_of(seats), reason=reason, message=message, seats=seats)

    @classmethod
    def played(cls, winner: SeatNumber | None, reason: Reason, message: str, seat_count: int = 2) -> Self:
        """The game ran its course, with one winner or with none."""
        return cls.ranked([seat != winner for seat in seat_numbers(seat_count)], reason, message)

    @classmethod
    def forfeited(
        cls, offenders: Collection[SeatNumber], reason: Reason, message: str, seat_count: int = 2
    ) -> Self:
        """Their fault ended the game, with the others level."""
        return cls.ranked([1] * seat_count, reason, message, dict.fromkeys(offenders, reason))

    @classmethod
    def never_played(
        cls, offenders: Collection[SeatNumber], reason: Reason, message: str, seat_count: int = 2
    ) -> Self:
        """They failed before the game began."""
        return cls.forfeited(offenders, reason, message, seat_count).but(result=Result.INITIALIZATION_ERROR)

    @classmethod
    def cancelled(cls, message: str) -> Self:
        return cls(result=Result.MATCH_CANCELLED, fault=Fault.NONE, reason=Reason.CANCELLED, message=message)

    @classmethod
    def game_failed(cls, reason: Reason, message: str) -> Self:
        return cls(result=Result.ERROR, fault=Fault.GAME, reason=reason, message=message)

    @classmethod
    def platform_failed(cls, reason: Reason, message: str) -> Self:
        return cls(result=Result.ERROR, fault=Fault.PLATFORM, reason=reason, message=message)


def _placed(order: Sequence[float], faults: Mapping[SeatNumber, Reason]) -> list[SeatVerdict]:
    """The names are added later."""
    return [
        SeatVerdict(name="", rank=rank, at_fault=True, reason=faults[seat])
        if seat in faults
        else SeatVerdict(name="", rank=rank)
        for seat, rank in enumerate(ranks_of(order, faults), 1)
    ]


def _result_of_two(seats: Sequence[SeatVerdict], reason: Reason) -> Result:
    """AI Arena has only `Tie` for two that fail, though both lose by it."""
    if seats[0].rank == seats[1].rank:
        return Result.TIE
    loser = 1 if seats[0].rank == 2 else 2
    if offence := seats[loser - 1].reason:
        return Result(f"Player{loser}{'TimeOut' if offence is Reason.TIMEOUT else 'Crash'}")
    return Result(f"Player{loser}Surrender" if reason is Reason.SURRENDER else f"Player{opponent(loser)}Win")


def _fault_of(seats: Sequence[SeatVerdict]) -> Fault:
    blamed = [number for number, seat in enumerate(seats, 1) if seat.at_fault]
    if not blamed:
        return Fault.NONE
    if len(seats) != 2:
        return Fault.SEATS
    return Fault.BOTH if len(blamed) == 2 else Fault(f"seat{blamed[0]}")
