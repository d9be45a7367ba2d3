"""Rows as GraphQL objects. A file that the caller may not download has no URL."""

import json
from datetime import datetime
from typing import Self

import strawberry
from django.db.models import QuerySet
from strawberry.scalars import JSON

from arena_core import bots
from arena_server import models
from arena_server.api.callers import Caller
from arena_server.api.graphql.ids import global_id
from arena_server.files import downloads
from arena_server.ladder import budgets
from arena_server.models.prepared import Prepared

MAX_VERSIONS = 1000

strawberry.enum(bots.BotType, name="BotTypeChoices")
strawberry.enum(models.ResultType, name="ResultTypeChoices")
strawberry.enum(models.User.Type, name="UserTypeChoices")


@strawberry.interface
class Node:
    database_id: int

    @strawberry.field
    def id(self) -> strawberry.ID:
        return global_id(type(self).__name__, self.database_id)


@strawberry.type
class UserType(Node):
    username: str
    type: models.User.Type

    @classmethod
    def of(cls, user: models.User) -> Self:
        return cls(database_id=user.pk, username=user.username, type=models.User.Type(user.type))


@strawberry.type
class BotRaceType:
    label: str


@strawberry.type
class BotVersionType:
    number: int
    created: datetime
    state: str
    note: str
    is_ranked: bool


@strawberry.type
class BotType(Node):
    name: str
    game_display_id: str
    type: bots.BotType
    plays_race: BotRaceType
    bot_zip_url: str | None
    bot_zip_updated: datetime
    bot_data_enabled: bool
    bot_data_url: str | None
    wiki_article: str
    game: str
    row: strawberry.Private[models.Bot]

    @strawberry.field
    def versions(self, info: strawberry.Info[Caller, None]) -> list[BotVersionType] | None:
        """Latest first, with how each fared on trial."""
        if not self.row.shows_logs_to(info.context.user):
            return None
        return [
            BotVersionType(
                number=version.number,
                created=version.created,
                state=version.state,
                note=version.note,
                is_ranked=version.pk == self.row.ranked_version_id,
            )
            for version in self.row.versions.all()[:MAX_VERSIONS]
        ]

    @classmethod
    def of(cls, bot: models.Bot, caller: Caller, seat: models.Participation | None = None) -> Self:
        """With a seat, as it plays there."""
        request, user = caller.request, caller.user
        zip = downloads.seat_zip(seat) if seat else downloads.bot_zip(bot)
        data = downloads.seat_data(seat) if seat else downloads.bot_data(bot)
        version = seat.version if seat else None
        return cls(
            database_id=bot.pk,
            name=bot.name,
            game_display_id=str(bot.game_display_id),
            type=bots.BotType(version.type if version else bot.type),
            plays_race=BotRaceType(label=bot.race),
            bot_zip_url=zip.url(request) if bot.shows_zip_to(user) else None,
            bot_zip_updated=version.created if version else bot.zip_updated,
            bot_data_enabled=bot.data_enabled,
            bot_data_url=data.url(request) if bot.shows_data_to(user) else None,
            wiki_article=bot.biography,
            game=bot.game.name,
            row=bot,
        )


@strawberry.type
class MapType(Node):
    name: str
    download_link: str | None

    @classmethod
    def of(cls, map: models.Map, caller: Caller) -> Self:
        link = downloads.map_file(map).url(caller.request)
        return cls(database_id=map.pk, name=map.name, download_link=link)


@strawberry.type
class CompetitionType(Node):
    name: str


@strawberry.type
class RoundType(Node):
    number: int
    competition: CompetitionType

    @classmethod
    def of(cls, pk: int) -> Self:
        [(number, competition, name)] = _round_facts(pk=pk)
        return cls(
            database_id=pk, number=number, competition=CompetitionType(database_id=competition, name=name)
        )


@Prepared
def _round_facts(*, pk: int) -> QuerySet[models.Round, tuple[int, int, str]]:
    return models.Round.objects.filter(pk=pk).values_list("number", "competition", "competition__name")


@strawberry.type
class MatchParticipationType(Node):
    match_log: str

    @classmethod
    def of(cls, seat: models.Participation, caller: Caller) -> Self:
        link = downloads.bot_log(seat).url(caller.request) if seat.shows_log_to(caller.user) else None
        return cls(database_id=seat.pk, match_log=link or "")


@strawberry.type
class ResultType(Node):
    type: models.ResultType
    game_steps: int
    verdict: str | None
    submitted_by: UserType | None
    row: strawberry.Private[models.Result]

    @strawberry.field
    def replay_file(self, info: strawberry.Info[Caller, None]) -> str | None:
        return downloads.replay(self.row).url(info.context.request)

    @strawberry.field
    def arenaclient_log(self, info: strawberry.Info[Caller, None]) -> str | None:
        return downloads.client_log(self.row).url(info.context.request)

    @strawberry.field
    def participant1(self, info: strawberry.Info[Caller, None]) -> MatchParticipationType:
        return MatchParticipationType.of(self.row.match.seats[0], info.context)

    @strawberry.field
    def participant2(self, info: strawberry.Info[Caller, None]) -> MatchParticipationType | None:
        seats = self.row.match.seats
        return MatchParticipationType.of(seats[1], info.context) if seats[1:] else None

    @strawberry.field
    def participants(self, info: strawberry.Info[Caller, None]) -> list[MatchParticipationType]:
        return [MatchParticipationType.of(seat, info.context) for seat in self.row.match.seats]

    @classmethod
    def of(cls, result: models.Result) -> Self:
        return cls(
            database_id=result.pk,
            type=models.ResultType(result.type),
            game_steps=result.game_steps,
            verdict=json.dumps(result.verdict) if result.verdict else None,
            submitted_by=UserType.of(result.submitted_by) if result.submitted_by else None,
            row=result,
        )


@strawberry.type
class MatchType(Node):
    status: str
    created: datetime
    started: datetime | None
    assigned_to: UserType | None
    requested_by: UserType | None
    map: MapType | None
    participant1: BotType
    participant2: BotType | None
    participants: list[BotType] = strawberry.field(
        description="The bot in each seat, however many there are."
    )
    result: ResultType | None
    game: str
    seed: str | None = strawberry.field(description="Digits. Only for the match's client and staff.")
    settings: JSON = strawberry.field(description="The competition's changes to the game's settings.")
    model_tokens: list[int | None] | None = strawberry.field(
        description="Each seat's own budget for language models, if it has one. Only for the match's client."
    )
    advised_seats: list[int] = strawberry.field(
        description="Those whose authors may advise them as they play."
    )
    claim_id: str | None = strawberry.field(description="Of its latest claim. Only for the match's client.")
    round_id: strawberry.Private[int | None]

    @strawberry.field
    def round(self) -> RoundType | None:
        return RoundType.of(self.round_id) if self.round_id else None

    @classmethod
    def of(cls, match: models.Match, caller: Caller) -> Self:
        seats = _seats(match=match.pk)
        for seat in seats:
            seat.match = match
            if seat.version:
                seat.version.bot = seat.bot
        is_its_client = match.is_being_played_by(caller.user)
        seated = [BotType.of(seat.bot, caller, seat if is_its_client else None) for seat in seats]
        shows_seed = match.seed is not None and match.shows_seed_to(caller.user)
        finished = match.status == models.Match.Status.FINISHED
        return cls(
            database_id=match.pk,
            status=match.shown_status,
            created=match.created,
            started=match.started,
            assigned_to=UserType.of(match.assigned_to) if match.assigned_to else None,
            requested_by=UserType.of(match.requested_by) if match.requested_by else None,
            round_id=match.round_id,
            map=MapType.of(match.map, caller) if match.map else None,
            participant1=seated[0],
            participant2=seated[1] if seated[1:] else None,
            participants=seated,
            result=ResultType.of(match.result) if finished else None,
            game=seated[0].game,
            seed=str(match.seed) if shows_seed else None,
            settings=JSON(match.settings),
            model_tokens=[budgets.model_tokens(seat) for seat in seats] if is_its_client else None,
            advised_seats=[seat.seat for seat in seats if seat.is_advised],
            claim_id=match.claim_id if match.assigned_to_id == caller.user.pk else None,
        )


@Prepared
def _seats(*, match: int) -> QuerySet[models.Participation]:
    """One query, so that a result that commits meanwhile cannot take away a file that a bot still names."""
    seats = models.Participation.objects.filter(match=match)
    return seats.select_related("bot__zip", "bot__data", "bot__game", "version__file", "hold")


@strawberry.type
class TemporaryUploadType(Node):
    pass


@strawberry.type
class ErrorType:
    """What is wrong with one field of a mutation's input."""

    field: str
    messages: list[str]


def mistake(field: str, message: str) -> ErrorType:
    return ErrorType(field=field, messages=[message])


def missing(**required: object) -> list[ErrorType]:
    return [mistake(field, "Required field") for field, value in required.items() if value is None]
