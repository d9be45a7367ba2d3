"""The narrow seams between the lifecycle and the world.

Every call may raise OutageError, to be tried again, or InputError, which waits for a person.
"""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from arena_client.api import BotFiles, ClaimedMatch, ClaimOptions, Client, MatchState, Renewal, Submission
from arena_core.attempt import Assignment, Report
from arena_core.channel import Address
from arena_core.resources.game import GameSpec
from arena_core.resources.match import FixedImage, Match
from arena_core.seats import SeatNumber
from arena_core.units import Digest
from arena_core.verdict import Verdict
from caching_server.messages import Wanted

Json = dict[str, Any]


class ConflictError(Exception):
    """The record has changed or gone since it was read."""


class NoRoomError(Exception):
    """The cluster is full for now. It is no fault, and its text says what is short."""


class Records(Protocol):
    async def get(self, name: str) -> Match | None: ...

    async def adopt(self, match: Match) -> Match | None:
        """`get`, for the first time. The record is given whatever people select it by."""

    async def unfinished_names(self) -> list[str]:
        """It may be a little behind."""

    async def visit_all(self, visit: Callable[[Match], None]) -> None:
        """Without holding them all at once."""

    async def create(self, match: Match) -> Match:
        """Return the stored record, which is the older one if the name was taken."""

    async def save_status(self, match: Match) -> Match:
        """Write only if the record is still at `match`'s version; otherwise raise ConflictError."""

    async def delete(self, match: Match) -> None:
        """Delete this very record, never a later one of its name."""


class JobState(Enum):
    ABSENT = auto()
    STARTING = auto()
    RUNNING = auto()
    ENDED = auto()


@dataclass(frozen=True)
class AttemptStatus:
    state: JobState = JobState.ABSENT
    trouble: Verdict | None = None
    """What the runtime can see and the proxy cannot, such as a drain or a failed image pull."""
    node: str | None = None
    overfull_seat: SeatNumber | None = None
    """The seat whose volume got the pod evicted."""
    out_of_memory: frozenset[SeatNumber] = frozenset()
    """The seats whose containers the kernel killed."""
    unusable_images: frozenset[SeatNumber] = frozenset()
    """The seats whose images were fetched, and gave no container that starts."""
    lack_of_room: str | None = None
    """Why its pod waits, in the cluster's words, if it would start once other pods had gone."""
    is_over_quota: bool = False
    """That pod could not even be made."""
    is_suspended: bool = False
    """It has no pod, and gets none until Kueue admits it."""
    admitted_at: datetime | None = None
    """When it last ceased to wait, for Kueue or for a node."""
    termination_message: str | None = None
    """Of a proxy that failed. They are not fit for a public verdict."""
    settles_at: datetime | None = None
    """The proxy has ended, but until this time more may come to light about the other containers."""


class JobKey(NamedTuple):
    match_name: str
    match_uid: str
    attempt: int


class Runtime(Protocol):
    async def launch(self, match: Match, assignment: Assignment) -> None:
        """Start the attempt's Job, unless it exists. May raise NoRoomError."""

    async def observe(self, match: Match, attempt: int) -> AttemptStatus:
        """ABSENT is a fresh finding, never the silence of a cache."""

    async def cached_status(self, match: Match, attempt: int) -> AttemptStatus | None:
        """What a watch last showed of a Job that was in no trouble. It costs nothing, and may be stale."""

    async def remove(self, match: Match, attempt: int) -> None:
        """Stop and forget the attempt's Job, if there is one."""

    async def attempts(self) -> list[JobKey]:
        """Of every Job there is."""


class Cache(Protocol):
    async def pin(self, owner: str, wanted: Wanted) -> Digest: ...

    async def upload(self, owner: str, file: Path) -> Digest: ...

    async def download(self, digest: Digest, destination: Path) -> None: ...

    async def report(self, owner: str, attempt: int) -> Report | None: ...

    async def listen(self, on_report: Callable[[str], None]) -> None:
        """Name the owner of each report as it is stored, until the connection ends. Some may be missed."""

    async def renew(self, owners: Iterable[str]) -> None: ...

    async def release(self, owner: str) -> None: ...


class ArenaClient(Protocol):
    """An arena, as one token sees it."""

    async def identify(self) -> Client: ...

    async def tells_games_apart(self) -> bool:
        """Whether it hands out only matches of the games that a claim names."""

    async def claim(self, options: ClaimOptions) -> ClaimedMatch | None:
        """The match that the token holds, or else a new one."""

    async def read(self, number: int, *, is_leased: bool) -> MatchState: ...

    async def renew(self, number: int, claim_id: str) -> Renewal: ...

    async def bot_files(self, bot_id: int) -> BotFiles: ...

    def channel(self, number: int, claim_id: str) -> Address: ...

    async def submit(self, submission: Submission, before_rest: Callable[[], Awaitable[None]]) -> bool:
        """True once the arena has our result; False if the match has ended without it.

        Nothing is sent by REST unless `before_rest` has just returned.
        """


class Arenas(Protocol):
    def client(self, arena: str, slot: str | None) -> ArenaClient:
        """That slot's client or, with no slot named, any of the arena's."""


class Games(Protocol):
    async def resolve(self, name: str, seat_count: int | None = None) -> GameSpec:
        """Fitted to a pod of so many seats, or the usual number. Raises InputError if none can start."""

    def example_bots(self, name: str) -> dict[str, Path]: ...


class Images(Protocol):
    @property
    def are_allowed(self) -> bool:
        """Whether an arena's bots may be images."""

    async def fix(self, image: str, game: GameSpec, *, afresh: bool = False) -> FixedImage:
        """With a refusal where its author is at fault. Unless `afresh`, a digest may be known from before."""
