"""Begins, queues and ends rounds. Who meets in one is for its format's `Schedule` to say.

For 1,000 bots a round can be 499,500 matches. So it only notes who is in it, and is queued in parts.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Protocol

from django.db.models import QuerySet
from django.utils import timezone

from arena_server.ladder import heats, leaderboards, many_seats, two_seats
from arena_server.ladder.queue import Fixture, Lineup, Roster, queue_in_round
from arena_server.models import Competition, Entry, Match, Round
from arena_server.models.prepared import Prepared, update

MATCHES_A_PART = 500


class Schedule(Protocol):
    def draw_roster(self, competition: Competition, number: int, locked: set[int]) -> Roster:
        """Of the round with this number. One that gives no match means that the round cannot begin yet."""

    def size(self, competition: Competition, roster: Roster) -> int:
        """How many matches that gives."""

    def lineups(self, round: Round) -> Iterator[Lineup]:
        """Those matches, in the same order at every call."""

    def next_size(self, competition: Competition) -> int:
        """Of the next round, as far as can be told without drawing it. It stores nothing."""


def _schedule_of(competition: Competition, *, is_final: bool) -> Schedule:
    if competition.is_leaderboard:
        return leaderboards
    if competition.seats == 2:
        return two_seats
    return heats if competition.is_bracket or is_final else many_seats


@Prepared
def unfinished_rounds(*, competition: int) -> QuerySet[Round, int]:
    """Their ids, oldest first."""
    rounds = Round.objects.filter(competition=competition, finished=None)
    return rounds.order_by("number").values_list("pk", flat=True)


def has_had_its_rounds(competition: Competition) -> bool:
    if competition.is_in_heats:
        return heats.is_decided(competition)
    if competition.is_in_final:
        return competition.rounds.filter(is_final=True).count() >= competition.final_rounds
    limit = competition.round_limit
    return limit is not None and (limit < 1 or competition.rounds.filter(number__gte=limit).exists())


def open_round(competition: Competition, locked: set[int]) -> Round | None:
    """Begin the next round, if the limits allow one and enough bots are free to start it."""
    if competition.rounds.filter(finished=None).count() >= competition.unfinished_round_limit:
        return None
    if has_had_its_rounds(competition):
        return None
    last = competition.rounds.order_by("number").last()
    number = last.number + 1 if last else 1
    schedule = _schedule_of(competition, is_final=competition.is_in_final)
    roster = schedule.draw_roster(competition, number, locked)
    if not (size := schedule.size(competition, roster)):
        return None
    round = competition.rounds.create(
        number=number, is_final=competition.is_in_final, roster=roster, size=size, unqueued=size
    )
    queue_next_part(round)
    return round


def queue_next_part(round: Round) -> None:
    schedule = _schedule_of(round.competition, is_final=round.is_final)
    done = schedule.size(round.competition, round.roster) - round.unqueued
    part = list(islice(schedule.lineups(round), done, done + MATCHES_A_PART))
    entries = Entry.objects.select_related("bot").in_bulk({pk for lineup, _ in part for pk in lineup})
    fixtures = [
        Fixture([entries[pk] for pk in lineup], shared_seed=seed)
        for lineup, seed in part
        if entries.keys() >= set(lineup)  # Staff can delete an entry that has no match yet.
    ]
    queue_in_round(round, fixtures)
    round.unqueued -= len(part)
    round.size -= len(part) - len(fixtures)
    _save(round)


def count_played(round: Round) -> None:
    """A round ends with its last result. That of a bracket of series ends when it has a champion."""
    round.played += 1
    if round.played >= round.size and not round.competition.has_series:
        round.finished = timezone.now()
    update(round, "played", "finished")


def cut_short(competition: Competition) -> None:
    """Drop the matches of its rounds that have not started. Those that have are played out."""
    for round in competition.rounds.filter(finished=None):
        round.matches.filter(status=Match.Status.QUEUED).delete()
        round.size = round.played + round.matches.filter(status=Match.Status.STARTED).count()
        round.unqueued = 0
        _save(round)


def next_round_size(competition: Competition) -> int:
    return _schedule_of(competition, is_final=competition.is_in_final).next_size(competition)


def _save(round: Round) -> None:
    round.finished = timezone.now() if round.played >= round.size else None
    round.save(update_fields=["size", "unqueued", "finished"])
