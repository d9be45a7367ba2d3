"""The mutations of a match client: claim a match, ask where to upload, submit the result."""

from collections.abc import Iterator
from functools import partial
from typing import cast

import strawberry
from django.db.models import QuerySet

from arena_core.abilities import Ability
from arena_core.bots import BotType
from arena_core.seats import MAX_SEATS, seat_numbers
from arena_server import models
from arena_server.api.callers import Caller
from arena_server.api.graphql.ids import MatchID, TemporaryUploadID
from arena_server.api.graphql.nodes import (
    ErrorType,
    MatchType,
    ResultType,
    TemporaryUploadType,
    missing,
    mistake,
)
from arena_server.api.result_types import OF_TWO_SEATS, ending_of
from arena_server.api.verdicts import BadVerdictError, read_verdict
from arena_server.files import uploads
from arena_server.ladder import leases
from arena_server.ladder.claims import claim
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.results import (
    NOT_ASSIGNED,
    OTHER_CLAIM,
    SeatSubmission,
    Submission,
    ensure_unfinished,
    is_claimed_by,
    record,
)
from arena_server.ladder.slots import Slot
from arena_server.models.clients import MAX_HOLDER_CHARACTERS
from arena_server.models.matches import MAX_SLOT_CHARACTERS
from arena_server.models.prepared import Prepared, insert

MAX_UPLOADS_A_CALL = 10
MAX_GAMES = 100


def _client(info: strawberry.Info[Caller, None], action: str) -> Caller:
    if not info.context.user.is_client:
        raise RefusedError(f"Only arena clients can {action}.")
    return info.context


@strawberry.type
class GetNextMatch:
    match: MatchType | None
    errors: list[ErrorType]


@strawberry.input
class AbilityInput:
    """What is left out is no limit, except that `seats` is then two."""

    game: str | None = None
    bot_types: list[str] | None = None
    seats: list[int] | None = None
    models: bool | None = None

    def ability(self) -> Ability:
        """A type of bot that this arena does not know is one that it has no match of."""
        types = (
            self.bot_types if self.bot_types is None else [each for each in BotType if each in self.bot_types]
        )
        seats = (
            self.seats
            if self.seats is None
            else [each for each in seat_numbers(MAX_SEATS) if each in self.seats]
        )
        given = {"game": self.game, "bot_types": types, "seats": seats, "models": self.models}
        return Ability.model_validate({name: value for name, value in given.items() if value is not None})


def get_next_match(
    info: strawberry.Info[Caller, None],
    slot: str | None = None,
    games: list[str] | None = None,
    wait_seconds: int | None = None,
    abilities: list[AbilityInput] | None = None,
    holder: str | None = None,
) -> GetNextMatch | None:
    caller = _client(info, "get matches")
    if abilities is None:
        abilities = [AbilityInput()] if games is None else [AbilityInput(game=game) for game in games]
    asking = Slot(
        caller.token, slot or "", [each.ability() for each in abilities], holder or "", caller.hung_up
    )
    if mistakes := list(_mistakes_in_claim(asking, wait_seconds or 0)):
        return GetNextMatch(match=None, errors=mistakes)
    match = claim(asking, wait_seconds or 0)
    return GetNextMatch(match=MatchType.of(match, caller) if match else None, errors=[])


def _mistakes_in_claim(slot: Slot, wait_seconds: int) -> Iterator[ErrorType]:
    if not _is_name(slot.name, MAX_SLOT_CHARACTERS):
        yield mistake("slot", f"A slot's name has at most {MAX_SLOT_CHARACTERS} printable characters.")
    if not _is_name(slot.holder, MAX_HOLDER_CHARACTERS):
        yield mistake("holder", f"A holder has at most {MAX_HOLDER_CHARACTERS} printable characters.")
    games = [ability.game or "" for ability in slot.abilities]
    if len(games) > MAX_GAMES or not all(_is_name(game, MAX_SLOT_CHARACTERS) for game in games):
        yield mistake("games", f"Give the names of at most {MAX_GAMES} games.")
    if wait_seconds < 0:
        yield mistake("waitSeconds", "Give 0 or more.")


def _is_name(text: str, max_characters: int) -> bool:
    return len(text) <= max_characters and text.isprintable()


@strawberry.type
class RenewClaim:
    is_wanted: bool = strawberry.field(description="If not, stop the match. Its result would be refused.")
    renew_in_seconds: float


def renew_claim(info: strawberry.Info[Caller, None], match: int, claim_id: str) -> RenewClaim | None:
    """By the match's number, since one that the arena does not know is an answer here, and no mistake."""
    is_wanted = claim_id.isprintable() and leases.renew(_client(info, "renew claims").token, match, claim_id)
    return RenewClaim(is_wanted=is_wanted, renew_in_seconds=leases.renewal_seconds())


@strawberry.input
class RequestUploadUrlsInput:
    count: int | None = None


@strawberry.type
class UploadUrlType:
    upload: TemporaryUploadType
    upload_url: str


@strawberry.type
class RequestUploadUrls:
    uploads: list[UploadUrlType] | None
    errors: list[ErrorType]


def request_upload_urls(
    info: strawberry.Info[Caller, None], input: RequestUploadUrlsInput
) -> RequestUploadUrls | None:
    caller = _client(info, "request upload URLs")
    if not input.count or not 1 <= input.count <= MAX_UPLOADS_A_CALL:
        wrong = mistake("count", f"Count must be between 1 and {MAX_UPLOADS_A_CALL}.")
        return RequestUploadUrls(uploads=None, errors=[wrong])
    slots = [insert(models.Upload(client=caller.user)) for _ in range(input.count)]
    urls = [
        UploadUrlType(
            upload=TemporaryUploadType(database_id=slot.pk), upload_url=uploads.url_of(slot, caller.request)
        )
        for slot in slots
    ]
    return RequestUploadUrls(uploads=urls, errors=[])


@strawberry.input
class SeatResultInput:
    log: TemporaryUploadID | None = None
    data: TemporaryUploadID | None = None
    avg_step_time: float | None = None
    tags: list[str | None] | None = None


@strawberry.input
class SubmitResultInput:
    """The first three are required, but their absence is an input error and not a bad request."""

    match: MatchID | None = None
    type: str | None = None
    game_steps: int | None = None
    replay_file: TemporaryUploadID | None = None
    arenaclient_log: TemporaryUploadID | None = None
    bot1_log: TemporaryUploadID | None = None
    bot2_log: TemporaryUploadID | None = None
    bot1_data: TemporaryUploadID | None = None
    bot2_data: TemporaryUploadID | None = None
    bot1_avg_step_time: float | None = None
    bot2_avg_step_time: float | None = None
    bot1_tags: list[str | None] | None = None
    bot2_tags: list[str | None] | None = None
    verdict: str | None = strawberry.field(default=None, description="The full verdict, as JSON text.")
    claim_id: str | None = None
    seats: list[SeatResultInput] | None = strawberry.field(
        default=None, description="One for each, in place of the fields of bot1 and bot2."
    )

    def of_each_seat(self) -> list[SeatResultInput]:
        return self.seats or [
            SeatResultInput(
                log=self.bot1_log,
                data=self.bot1_data,
                avg_step_time=self.bot1_avg_step_time,
                tags=self.bot1_tags,
            ),
            SeatResultInput(
                log=self.bot2_log,
                data=self.bot2_data,
                avg_step_time=self.bot2_avg_step_time,
                tags=self.bot2_tags,
            ),
        ]

    def upload_ids(self) -> dict[str, int]:
        named = {"replayFile": self.replay_file, "arenaclientLog": self.arenaclient_log}
        seats = list(enumerate(self.of_each_seat()[:MAX_SEATS], 1))
        named |= {f"bot{number}Log": seat.log for number, seat in seats}
        named |= {f"bot{number}Data": seat.data for number, seat in seats}
        return {field: pk for field, pk in named.items() if pk is not None}


@strawberry.type
class SubmitResult:
    result: ResultType | None
    errors: list[ErrorType]


def submit_result(info: strawberry.Info[Caller, None], input: SubmitResultInput) -> SubmitResult | None:
    caller = _client(info, "submit results")
    match = _with_its_lease.first(number=input.match) if input.match else None
    if mistakes := list(_mistakes_in(input, match, caller.user)):
        return SubmitResult(result=None, errors=mistakes)
    assert match is not None
    uploads.collect(input.upload_ids().values(), caller.user)
    result = models.side_by_side(partial(_record, match, input, caller.user))
    return SubmitResult(result=ResultType.of(result), errors=[])


@Prepared
def _with_its_lease(*, number: int) -> QuerySet[models.Match]:
    return models.Match.objects.filter(pk=number).select_related("lease")


def _record(match: models.Match, input: SubmitResultInput, client: models.User) -> models.Result:
    named = set(input.upload_ids().values())
    with uploads.using_up(named) as files:
        if not all(map(files.get, named)):
            ensure_unfinished(match)  # The submission that beat this one has used them up.
        return record(match, _submission(input, client, files))


def _mistakes_in(
    input: SubmitResultInput, match: models.Match | None, client: models.User
) -> Iterator[ErrorType]:
    yield from missing(match=input.match, type=input.type, gameSteps=input.game_steps)
    if input.match:
        if not match or match.assigned_to_id != client.pk:
            yield mistake("match", NOT_ASSIGNED)
        elif not is_claimed_by(match, client, input.claim_id):
            yield mistake("claimId", OTHER_CLAIM)
    if input.type is not None and input.type not in models.ResultType.values:
        yield mistake("type", f"Invalid result type. Must be one of: {OF_TWO_SEATS}")
    if len(input.seats or ()) > MAX_SEATS:
        yield mistake("seats", f"A match has at most {MAX_SEATS}.")
    try:
        read_verdict(input.verdict, input.type)
    except BadVerdictError as error:
        yield mistake("verdict", str(error))
    owners = uploads.owners(input.upload_ids().values())
    for field, pk in input.upload_ids().items():
        if owners.get(pk, client.pk) != client.pk:
            yield mistake(field, "Upload does not belong to this arena client.")


def _submission(
    input: SubmitResultInput, client: models.User, files: dict[int, models.StoredFile | None]
) -> Submission:
    def file(upload: TemporaryUploadID | None) -> models.StoredFile | None:
        if upload and not files.get(upload):
            raise RefusedError("Upload not found in storage")
        return files[upload] if upload else None

    return Submission(
        ending=ending_of(cast(str, input.type)),
        game_steps=cast(int, input.game_steps),
        client=client,
        claim_id=input.claim_id,
        replay=file(input.replay_file),
        client_log=file(input.arenaclient_log),
        verdict=read_verdict(input.verdict, input.type),
        seats=[
            SeatSubmission(seat.avg_step_time, seat.tags or (), file(seat.log), file(seat.data))
            for seat in input.of_each_seat()
        ],
    )
