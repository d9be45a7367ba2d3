"""What the arena stores."""

from arena_server.models.audit import AuditRecord, audit
from arena_server.models.bots import Bot, BotVersion, DataVersion
from arena_server.models.clients import Lease, SeenSlot
from arena_server.models.competitions import Competition, Round, Season
from arena_server.models.entries import Entry, Membership, Team
from arena_server.models.files import StoredFile, Upload
from arena_server.models.games import Game, Map, MapPool, Material, Race
from arena_server.models.heats import HeatEntry
from arena_server.models.locking import Lock, exclusively, lock, side_by_side
from arena_server.models.matches import CrashAlert, Match, Participation, Result
from arena_server.models.outcomes import Cause, Outcome
from arena_server.models.result_types import ResultType
from arena_server.models.series import Series
from arena_server.models.switches import Switches
from arena_server.models.users import Token, User, Viewer

__all__ = [
    "AuditRecord",
    "Bot",
    "BotVersion",
    "Cause",
    "Competition",
    "CrashAlert",
    "DataVersion",
    "Entry",
    "Game",
    "HeatEntry",
    "Lease",
    "Lock",
    "Map",
    "MapPool",
    "Match",
    "Material",
    "Membership",
    "Outcome",
    "Participation",
    "Race",
    "Result",
    "ResultType",
    "Round",
    "Season",
    "SeenSlot",
    "Series",
    "StoredFile",
    "Switches",
    "Team",
    "Token",
    "Upload",
    "User",
    "Viewer",
    "audit",
    "exclusively",
    "lock",
    "side_by_side",
]
