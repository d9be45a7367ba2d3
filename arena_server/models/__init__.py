"""What the arena stores."""

from arena_server.models.bots import Bot, Game, Map, Race
from arena_server.models.competitions import Competition, Entry, Round
from arena_server.models.files import StoredFile, Upload
from arena_server.models.matches import Match, Participation, Result
from arena_server.models.result_types import Outcome, ResultType
from arena_server.models.users import Token, User

__all__ = [
    "Bot",
    "Competition",
    "Entry",
    "Game",
    "Map",
    "Match",
    "Outcome",
    "Participation",
    "Race",
    "Result",
    "ResultType",
    "Round",
    "StoredFile",
    "Token",
    "Upload",
    "User",
]
