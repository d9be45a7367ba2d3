"""What goes to and comes from an arena."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from arena_core.abilities import Ability
from arena_core.bots import BotType, Race
from arena_core.verdict import Verdict


@dataclass(frozen=True)
class Download:
    """Both parts are credentials, so neither is ever printed."""

    url: str = field(repr=False)
    authorization: str | None = field(default=None, repr=False)
    """The value of an `Authorization` header, for a file that the arena serves itself."""


@dataclass(frozen=True)
class Client:
    id: int
    username: str


@dataclass(frozen=True)
class BotFiles:
    zip: Download | None
    data: Download | None


@dataclass(frozen=True)
class Participant:
    bot_id: int
    name: str
    display_id: str
    type: BotType
    race: Race
    files: BotFiles
    uses_data: bool
    """This match reads Bot Data, and some is stored."""
    saves_data: bool
    model_tokens: int | None = None
    """The budget that an arena of ours gives this seat."""
    is_advised: bool = False


@dataclass(frozen=True)
class ClaimedMatch:
    number: int
    started_at: datetime
    participants: Sequence[Participant]
    map_name: str | None
    game: str | None = None
    """Only an arena of ours gives this and the rest."""
    seed: int | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    is_live: bool = False
    claim_id: str | None = None


@dataclass(frozen=True)
class ClaimOptions:
    """What a slot would like of its claim. Only an arena of ours is asked for it."""

    abilities: Sequence[Ability] = ()
    has_one_game: bool = True
    """Then a name that the arena does not know is our own for the game that it plays."""
    holder: str = ""
    """Tells this client from another with the same token. It stays the same over a restart."""
    wait_seconds: int = 0
    stop_waiting: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(frozen=True)
class MatchState:
    is_open: bool
    """It has no result yet. A match that the arena does not know is not open."""
    is_ours: bool
    """Its result was submitted by this client."""
    result: str | None
    """Spelled as in a verdict, such as `Player1Win`."""
    bots: dict[int, BotFiles]
    """By bot id, with whatever Bot Data is stored, even if this match must not read it."""
    map: Download | None
    started_at: datetime | None = None
    claim_id: str | None = None


@dataclass(frozen=True)
class Renewal:
    is_wanted: bool
    due_in_seconds: float
    """When to renew again."""


@dataclass(frozen=True)
class Submission:
    number: int
    verdict: Verdict
    replay: Path | None
    proxy_log: Path | None
    logs: Sequence[Path | None]
    data: Sequence[Path | None]
    claim_id: str | None = None
    seconds_since_rest: float | None = None
    """How long ago any process last announced that it would send this result by REST."""
