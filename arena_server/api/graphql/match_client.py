"""The mutations with which a match client delivers: ask where to upload, and submit the result."""

from collections.abc import Iterator
from functools import partial
from typing import cast

import strawberry
from django.db.models import QuerySet

from arena_core.seats import MAX_SEATS
from arena_server import models
from arena_server.api.callers import Caller
from arena_server.api.graphql.claims import client_of
from arena_server.api.graphql.ids import MatchID, TemporaryUploadID
from arena_server.api.graphql.nodes import (
    ErrorType,
    ResultType,
    TemporaryUploadType,
    missing,
    mistake,
)
from arena_server.api.result_types import OF_TWO_SEATS, ending_of
from arena_server.api.verdicts import BadVerdictError, read_verdict
from arena_server.files import uploads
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
from arena_server.models.prepared import Prepared, insert

MAX_UPLOADS_A_CALL = 10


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
    caller = client_of(info, "request upload URLs")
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
    caller = client_of(info, "submit results")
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
