"""Matches for tests, each naming only the facts that matter to it."""

from datetime import UTC, datetime, timedelta

from arena_core.resources.game import GameSpec
from arena_core.resources.match import Claim, Inputs, Match, MatchSpec, MatchStatus, Seat, SeatInputs, Source
from arena_core.resources.meta import ObjectMeta

from tests.support.outside import REPOSITORY

STORED_MATCH = REPOSITORY / "tests/stored/v1/match.json"
FULL_MATCH = Match.model_validate_json(STORED_MATCH.read_bytes())

NOW = datetime(2026, 12, 25, 12, tzinfo=UTC)
DIGEST = f"sha256:{'0' * 64}"
CLAIM = Claim(slot="client-1", number=812, started_at=NOW, deadline=NOW + timedelta(hours=1))
INPUTS = Inputs(game=GameSpec(), seed=1, seats=[SeatInputs(zip=DIGEST)] * 2)


def a_match(*, claim=None, seats=None, **status):
    seats = seats or [Seat(name=name, zip=Source(digest=DIGEST)) for name in ("First", "Second")]
    return Match(
        metadata=ObjectMeta(name="ladder-812", uid="uid-812", creation_timestamp=NOW),
        spec=MatchSpec(game="chess", seats=seats, arena="ladder" if claim else None, claim=claim),
        status=MatchStatus(**status),
    )
