"""Ends matches. A result, its files, the new Bot Data and the end of the round commit together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import structlog
from django.db import transaction

from arena_server.ladder.rounds import close_if_played
from arena_server.ladder.tags import clean_tags
from arena_server.models import Match, Outcome, Participation, Result, ResultType, StoredFile, User
from arena_server.models.files import release

NOT_ASSIGNED = "Match is not assigned to this arena client."

log = structlog.get_logger()


class RefusedError(Exception):
    """The text goes to the client. It is aiarena.net's own, since clients have nothing else to go by."""


class AlreadyFinishedError(RefusedError):
    pass


@dataclass(frozen=True)
class SeatSubmission:
    avg_step_seconds: float | None = None
    tags: Sequence[str | None] = ()
    log: StoredFile | None = None
    data: StoredFile | None = None


@dataclass(frozen=True)
class Submission:
    type: ResultType
    game_steps: int = 0
    client: User | None = None
    replay: StoredFile | None = None
    client_log: StoredFile | None = None
    seats: tuple[SeatSubmission, SeatSubmission] = (SeatSubmission(), SeatSubmission())


def ensure_unfinished(match: Match) -> None:
    if Result.objects.filter(match=match).exists():
        raise AlreadyFinishedError("Match already has a result.")


@transaction.atomic
def record(match: Match, submission: Submission) -> Result:
    ensure_unfinished(match)
    if submission.type.was_played and not submission.replay:
        raise RefusedError("A win/loss or tie result must be accompanied by a replay file.")

    match.status = Match.Status.FINISHED
    match.held_by = None
    match.save(update_fields=["status", "held_by"])
    seats = list(match.participations.all())
    for seat, submitted in zip(seats, submission.seats, strict=True):
        _record_seat(seat, submission.type, submitted)
    winner = next((seat.bot for seat in seats if seat.outcome == Outcome.WIN), None)
    result = Result.objects.create(
        match=match,
        type=submission.type,
        winner=winner if submission.type.was_played else None,
        game_steps=submission.game_steps,
        replay=submission.replay,
        client_log=submission.client_log,
        submitted_by=submission.client,
    )
    if match.round:
        close_if_played(match.round)
    transaction.on_commit(partial(log.info, "match finished", match=match.pk, result=submission.type.value))
    return result


def cancel(match: Match) -> Result:
    return record(match, Submission(ResultType.MATCHCANCELLED))


def _record_seat(seat: Participation, result_type: ResultType, submitted: SeatSubmission) -> None:
    seat.outcome = result_type.outcome_for(seat.seat)
    seat.cause = result_type.cause
    seat.avg_step_seconds = submitted.avg_step_seconds
    seat.tags = clean_tags(submitted.tags)
    seat.log = submitted.log
    seat.save()
    if seat.saves_data and submitted.data:
        replaced, seat.bot.data = seat.bot.data, submitted.data
        seat.bot.save(update_fields=["data"])
        release(replaced)
