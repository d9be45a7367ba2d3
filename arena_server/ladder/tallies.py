"""What a competition's result adds to its entries and their bots."""

from collections.abc import Sequence
from functools import partial

import structlog
from django.db import transaction

from arena_server.ladder import many_seats
from arena_server.models import Cause, Competition, Entry, Outcome, Participation
from arena_server.models.prepared import update
from arena_server.rules import elo

_SCORES = {Outcome.WIN: 1.0, Outcome.TIE: 0.5, Outcome.LOSS: 0.0}
_COLUMNS = {Outcome.WIN: "wins", Outcome.TIE: "ties", Outcome.LOSS: "losses"}

log = structlog.get_logger()


def count_in_final(seats: Sequence[Participation]) -> None:
    """A final has points of its own, and moves no rating."""
    for seat, entry in zip(seats, _entries(seats), strict=True):
        if column := _COLUMNS.get(Outcome(seat.outcome)):
            _add_one(entry, f"final_{column}")
            update(entry)


def count(seats: Sequence[Participation], competition: Competition) -> None:
    """Ratings move from what they are now, and not from what they were when the match started."""
    if seats[0].outcome == Outcome.NONE:
        return
    entries = _entries(seats)
    # As on AI Arena, whose client alone reports a race mismatch, that moves no rating.
    if competition.is_rated and seats[0].cause != Cause.RACE_MISMATCH:
        ratings = _elo(seats, entries, competition) if len(seats) == 2 else many_seats.rate(seats, entries)
        for seat, entry, rating in zip(seats, entries, ratings, strict=True):
            _move(seat, entry, rating)
    for seat, entry in zip(seats, entries, strict=True):
        outcome = Outcome(seat.outcome)
        _add_one(entry, _COLUMNS[outcome])
        entry.streak = entry.streak + 1 if outcome is Outcome.WIN else 0
        entry.best_streak = max(entry.best_streak, entry.streak)
        update(entry)


def take_back(seats: Sequence[Participation], *, is_final: bool) -> None:
    """A rating loses what the match gave it. Those of later matches stay as they were worked out."""
    for seat, entry in zip(seats, _entries(seats), strict=True):
        if column := _COLUMNS.get(Outcome(seat.outcome)):
            column = f"final_{column}" if is_final else column
            setattr(entry, column, getattr(entry, column) - 1)
        if seat.elo_before is not None and seat.elo_after is not None:
            entry.elo -= seat.elo_after - seat.elo_before
        update(entry)


def count_crashes(seat: Participation, competition: Competition) -> None:
    bot = seat.bot
    run = bot.crash_run + 1 if seat.is_at_fault else 0
    if 0 < competition.crash_limit <= run:
        bot.crash_alerts.create(match_id=seat.match_id)
        transaction.on_commit(partial(log.warning, "bot keeps crashing", bot=bot.name, match=seat.match_id))
        run = 0
    if run != bot.crash_run:
        bot.crash_run = run
        update(bot, "crash_run")


def _entries(seats: Sequence[Participation]) -> list[Entry]:
    return [seat.entry for seat in seats if seat.entry]


def _add_one(entry: Entry, column: str) -> None:
    setattr(entry, column, getattr(entry, column) + 1)


def _elo(seats: Sequence[Participation], entries: Sequence[Entry], competition: Competition) -> list[int]:
    is_by_experience = competition.rating == Competition.Rating.EXPERIENCE
    ratings = []
    for seat, entry, opponent in zip(seats, entries, entries[::-1], strict=True):
        k = elo.k_by_experience(entry.rated_matches) if is_by_experience else elo.AI_ARENA_K
        if seat.outcome == Outcome.WIN:
            entry.best_upset = max(entry.best_upset, opponent.elo - entry.elo)
        ratings.append(entry.elo + elo.change(entry.elo, opponent.elo, _SCORES[Outcome(seat.outcome)], k))
    return ratings


def _move(seat: Participation, entry: Entry, rating: int) -> None:
    seat.elo_before, seat.elo_after, entry.elo = entry.elo, rating, rating
    entry.best_elo = max(entry.best_elo, rating)
    entry.rated_matches += 1
    seat.rated_number = entry.rated_matches
