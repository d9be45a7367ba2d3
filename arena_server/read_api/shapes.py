"""What the read API answers with. These are public, so a field is only ever added."""

from datetime import datetime
from typing import Generic, Self, TypeVar

from django.http import HttpRequest

from arena_core.model import Model
from arena_core.verdict import Verdict
from arena_server import models
from arena_server.files import downloads

Row = TypeVar("Row")


class Page(Model, Generic[Row]):
    results: list[Row]
    next: str | None
    """The address of the following page, if there is one."""


class Problem(Model):
    detail: str


class Named(Model):
    id: int
    name: str

    @classmethod
    def of(cls, row: models.Bot | models.Competition) -> Self:
        return cls(id=row.pk, name=row.name)


class Competition(Named):
    game: str
    season: str | None
    format: models.Competition.Format
    seats: int
    """Bots in each of its matches."""
    status: models.Competition.Status
    is_private: bool
    rules: str
    """In Markdown."""
    opens: datetime | None
    deadline: datetime | None
    closes: datetime | None


def competition(row: models.Competition) -> Competition:
    plain = ("id", "name", "format", "seats", "status", "is_private", "rules", "opens", "deadline", "closes")
    names = {"game": row.game.name, "season": row.season.name if row.season else None}
    return Competition.model_validate({field: getattr(row, field) for field in plain} | names)


class Bot(Named):
    author: str
    game: str
    type: str
    race: str
    biography: str
    """In Markdown."""
    created: datetime
    updated: datetime
    """When its latest Bot Zip came."""


def bot(row: models.Bot) -> Bot:
    plain = ("id", "name", "type", "race", "biography", "created")
    others = {"author": row.owner.username, "game": row.game.name, "updated": row.zip_updated}
    return Bot.model_validate({field: getattr(row, field) for field in plain} | others)


class Seat(Model):
    bot: Named
    outcome: str | None
    """`win`, `loss`, `tie` or `none`, once the match has ended."""
    rank: int | None
    """1 is best, and equals tie."""
    score: float | None
    team: int | None
    at_fault: bool
    elo_before: int | None
    elo_after: int | None
    """Null unless the match moved ratings."""


class Result(Model):
    type: str
    """The word that AI Arena's API gives for it. The seats say who won, for any number of them."""
    steps: int
    verdict: Verdict | None
    """Only if the client gave one."""
    replay_url: str | None
    """It works for an hour. A leaderboard gives none until it closes."""


class Match(Model):
    id: int
    kind: models.Match.Kind
    status: models.Match.Status
    game: str
    competition: Named | None
    map: str | None
    seats: list[Seat]
    created: datetime
    started: datetime | None
    finished: datetime | None
    result: Result | None


def match(row: models.Match, request: HttpRequest) -> Match:
    seats = [
        Seat(
            bot=Named.of(seat.bot),
            outcome=seat.outcome or None,
            rank=seat.rank,
            score=seat.score,
            team=seat.team,
            at_fault=seat.is_at_fault,
            elo_before=seat.elo_before,
            elo_after=seat.elo_after,
        )
        for seat in row.seats
    ]
    others = {
        "game": row.game.name,
        "competition": Named.of(row.competition) if row.competition else None,
        "map": row.map.name if row.map else None,
        "seats": seats,
        "status": row.shown_status,
        "result": _result(row.result, request) if row.status == row.Status.FINISHED else None,
    }
    plain = ("id", "kind", "created", "started", "finished")
    return Match.model_validate({field: getattr(row, field) for field in plain} | others)


def _result(row: models.Result, request: HttpRequest) -> Result:
    replay_url = downloads.replay(row).url(request)
    return Result(type=row.type, steps=row.game_steps, verdict=row.parsed_verdict, replay_url=replay_url)
