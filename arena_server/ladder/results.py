"""Ends matches. A result, its files, the ratings, the new Bot Data and all that follows commit together."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Self

import structlog
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from arena_core.outcomes import outcomes
from arena_core.seats import MAX_SEATS
from arena_core.verdict import Reason, SeatVerdict, Verdict
from arena_server.ladder import brackets, calendar, heats, leaderboards, rounds, tallies, trials
from arena_server.ladder.queue import queue_again, seats_to_change
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.repeats import is_worth_repeating
from arena_server.ladder.signals import match_finished
from arena_server.ladder.tags import clean_tags
from arena_server.ladder.versions import set_data
from arena_server.ladder.wakeups import announce_work
from arena_server.models import (
    Bot,
    Cause,
    Lock,
    Match,
    Outcome,
    Participation,
    Result,
    Round,
    StoredFile,
    User,
    exclusively,
    lock,
    side_by_side,
)
from arena_server.models.prepared import Prepared, insert, update

NOT_ASSIGNED = "Match is not assigned to this arena client."
OTHER_CLAIM = "The match is not held under this claim."

log = structlog.get_logger()


class AlreadyFinishedError(RefusedError):
    pass


@dataclass(frozen=True)
class Ending:
    """How a match ended, in brief."""

    label: str
    """Stored for the APIs, and never judged by."""
    cause: Cause
    implied: Verdict
    """What the seats go by, if no verdict comes with it. Its reason and message say nothing."""
    seat_counts: Collection[int] = range(1, MAX_SEATS + 1)
    """Of the matches that can end so."""

    @classmethod
    def of(cls, verdict: Verdict, cause: Cause) -> Self:
        return cls(verdict.result.value, cause, verdict)


_CANCELLED = Ending.of(Verdict.cancelled(""), Cause.MATCH_CANCELLED)


@dataclass(frozen=True)
class SeatSubmission:
    avg_step_seconds: float | None = None
    tags: Sequence[str | None] = ()
    log: StoredFile | None = None
    data: StoredFile | None = None


@dataclass(frozen=True)
class Submission:
    ending: Ending
    game_steps: int = 0
    client: User | None = None
    replay: StoredFile | None = None
    client_log: StoredFile | None = None
    seats: Sequence[SeatSubmission] = ()
    """One for each, or none."""
    verdict: Verdict | None = None
    is_overdue: bool = False
    must_be_repeated: bool = False
    claim_id: str | None = None


def ensure_unfinished(match: Match) -> Match:
    """Gives it as it is now. A queued match that a deadline has dropped is as good as finished."""
    if not (unfinished := _unfinished.first(number=match.pk)):
        raise AlreadyFinishedError("Match already has a result.")
    return unfinished


def is_claimed_by(match: Match, client: User, claim_id: str | None) -> bool:
    """A client that names no claim is known by the match's number alone."""
    return match.assigned_to_id == client.pk and claim_id in (None, match.claim_id)


def record(match: Match, submission: Submission) -> Result:
    """Only its client's result goes side by side with others, since a queued match may be being claimed."""
    with nullcontext() if submission.client else exclusively():
        return side_by_side(partial(_record, match, submission))


@Prepared
def _unfinished(*, number: int) -> QuerySet[Match]:
    matches = Match.objects.filter(pk=number).exclude(status=Match.Status.FINISHED)
    return matches.select_related("competition", "round", "lease").defer(
        "competition__rules", "round__roster"
    )


def _record(given: Match, submission: Submission) -> Result:
    calendar.catch_up()
    lock(*((Lock.COMPETITION, given.competition_id) if given.competition_id else (Lock.MATCH, given.pk)))
    match = ensure_unfinished(given)
    if submission.ending.cause.was_played and not submission.replay:
        raise RefusedError("A win/loss or tie result must be accompanied by a replay file.")
    if submission.client and not is_claimed_by(match, submission.client, submission.claim_id):
        raise RefusedError(OTHER_CLAIM)
    _ensure_fits(submission, match.seat_count)
    match.status, match.finished = Match.Status.FINISHED, timezone.now()
    match.held_by = match.freed = None
    update(match, "status", "finished", "held_by", "freed")
    seats = seats_to_change(match)
    _judge(seats, submission)
    for seat, submitted in zip(seats, submission.seats, strict=False):
        _fill_seat(seat, submitted)
    _note_model_use(seats, submission.verdict)
    result = _store(match, seats, submission)

    is_repeated = submission.must_be_repeated or is_worth_repeating(
        result, seats, is_overdue=submission.is_overdue
    )
    repeat = queue_again(match, seats) if is_repeated else None
    if match.kind == Match.Kind.TRIAL:
        trials.judge(result, seats, repeat)
    if match.competition:
        match.competition.last_played = match.finished
        update(match.competition, "last_played")
        if match.round:
            match.round.competition = match.competition
            _count(result, seats, match.round, is_repeated=is_repeated)
    for seat in seats:
        update(seat)

    announce_work()
    transaction.on_commit(partial(log.info, "match finished", match=match.pk, result=submission.ending.label))
    match_finished.send(Result, result=result)
    return result


def cancel(match: Match) -> Result:
    """As staff do: whether it is queued or running, it ends for good, and its requester gets no refund."""
    return record(match, Submission(_CANCELLED))


def play_again(match: Match) -> Match:
    """With the same seed. What a finished one counted for is taken back."""
    if match.status != Match.Status.FINISHED:
        record(match, Submission(_CANCELLED, must_be_repeated=True))
        return Match.objects.get(repeats=match)
    seats = list(match.participations.select_related("bot", "entry"))
    if match.round:
        tallies.take_back(seats, is_final=match.round.is_final)
        Round.objects.filter(pk=match.round.pk).update(finished=None)
    unrated = dict.fromkeys(("rank", "elo_before", "elo_after", "rated_number"))
    match.participations.update(outcome=Outcome.NONE, cause=_CANCELLED.cause, **unrated)
    verdict = Verdict.cancelled(f"Its result, {match.result.type}, was struck out, and it was queued again.")
    Result.objects.filter(match=match).update(winner=None, type=_CANCELLED.label, verdict=verdict.to_wire())
    return queue_again(match, seats)


def end_for_the_disqualified(match: Match, seats: Sequence[Participation]) -> bool:
    """Says whether it did. With more seats, the others still need their match."""
    out = [seat.seat for seat in seats if seat.entry and seat.entry.is_disqualified]
    if not (out and match.round_id) or match.seat_count > 2:
        return False
    if match.seat_count == 2 and match.round and match.round.goes_by_points:
        verdict = Verdict.never_played(
            out, Reason.CANCELLED, "A bot that is disqualified forfeits its matches."
        )
        verdict = verdict.with_figures([SeatVerdict(name=bot.name) for bot in match.bots])
        record(match, Submission(Ending.of(verdict, Cause.INITIALIZATION_FAILURE), verdict=verdict))
    else:
        cancel(match)
    return True


def time_out(match: Match) -> Result:
    return record(match, Submission(_CANCELLED, is_overdue=True))


def fail(match: Match, verdict: Verdict) -> Result:
    """By a fault of the platform that the arena itself has found."""
    return record(match, Submission(Ending.of(verdict, Cause.ERROR), verdict=verdict))


def _ensure_fits(submission: Submission, seat_count: int) -> None:
    ranks = submission.verdict.ranks if submission.verdict else None
    ending = submission.ending
    if seat_count not in ending.seat_counts:
        raise RefusedError(f"A match of {seat_count} cannot end in {ending.label}.")
    if ending.cause.was_played and seat_count != 2 and not ranks:
        raise RefusedError("Such a result must be accompanied by a verdict that ranks the seats.")
    if any(each and len(each) != seat_count for each in (ranks, submission.seats)):
        raise RefusedError(
            f"The match has {seat_count} seat{'s' * (seat_count > 1)}, and the result has not."
        )


def _judge(seats: Sequence[Participation], submission: Submission) -> None:
    """All that counts, rates or shows the match goes by what this writes."""
    verdict, cause = submission.verdict or submission.ending.implied, submission.ending.cause
    for seat in seats:
        seat.outcome, seat.cause = Outcome.NONE, cause
    for seat, outcome, rank in zip(seats, outcomes(verdict), verdict.ranks or (), strict=False):
        seat.outcome, seat.rank = Outcome(outcome.value), rank
    for seat, figures in zip(seats, verdict.seats, strict=False):
        seat.score, seat.team = figures.score, figures.team
        if len(seats) != 2 and cause is Cause.GAME_RULES and figures.reason:
            seat.cause = _cause_of(figures.reason)
    if len(seats) == 2 and verdict.blamed and cause is Cause.GAME_RULES:
        for seat in seats:  # AI Arena calls it a tie if both fail.
            seat.cause = _cause_of(verdict.reason)


def _cause_of(fault: Reason) -> Cause:
    return Cause.TIMEOUT if fault is Reason.TIMEOUT else Cause.CRASH


def _note_model_use(seats: Sequence[Participation], verdict: Verdict | None) -> None:
    """Only a whole trial shows that a bot has stopped using them. Other games may end before a call."""
    is_whole = verdict is not None and verdict.is_whole_game
    for seat, figures in zip(seats, verdict.seats if verdict else (), strict=False):
        may_have_stopped = is_whole and seat.match.kind == Match.Kind.TRIAL and seat.seat == 1
        if figures.has_asked_for_models or may_have_stopped:
            Bot.objects.filter(pk=seat.bot_id).update(uses_models=figures.has_asked_for_models)


def _fill_seat(seat: Participation, submitted: SeatSubmission) -> None:
    seat.avg_step_seconds = submitted.avg_step_seconds
    seat.tags = clean_tags(submitted.tags)
    seat.log = submitted.log
    if seat.saves_data and submitted.data:
        set_data(seat.bot, submitted.data, seat.match)


def _store(match: Match, seats: Sequence[Participation], submission: Submission) -> Result:
    winners = [seat.bot for seat in seats if seat.outcome == Outcome.WIN]
    has_a_winner = len(winners) == 1 and submission.ending.cause is not Cause.RACE_MISMATCH
    result = Result(
        match=match,
        type=submission.ending.label,
        winner=winners[0] if has_a_winner else None,
        game_steps=submission.game_steps,
        verdict=submission.verdict.to_wire() if submission.verdict else None,
        replay=submission.replay,
        client_log=submission.client_log,
        submitted_by=submission.client,
    )
    return insert(result)


def _count(result: Result, seats: Sequence[Participation], round: Round, *, is_repeated: bool) -> None:
    competition = round.competition
    if is_repeated:
        round.refresh_from_db(fields=["size"])
    rounds.count_played(round)
    if is_repeated or competition.ended:
        return
    if round.is_final:
        tallies.count_in_final(seats)
    else:
        tallies.count(seats, competition)
    if competition.is_leaderboard:
        update(seats[0])
        leaderboards.count(seats[0], round)
    for seat in seats:
        tallies.count_crashes(seat, competition)
    if round.has_heats:
        heats.count(seats, round)
    if series := result.match.series:
        brackets.count_in_series(seats, series, round)
    calendar.close_if_over(competition)
