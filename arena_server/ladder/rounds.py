"""A round is one match for every pair of a competition's active bots."""

import random
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TypeVar

from django.db.models import Max
from django.utils import timezone

from arena_server.ladder.queue import enqueue, locked_bots
from arena_server.models import Competition, Match, Round

Player = TypeVar("Player")


def pairings(players: Sequence[Player], round_number: int) -> Iterator[tuple[Player, Player]]:
    """Within a round, each player takes the seats as evenly as can be. Between rounds, every pair swaps."""
    for (i, earlier), (j, later) in combinations(enumerate(players), 2):
        yield (later, earlier) if (i + j + round_number) % 2 else (earlier, later)


def open_round(competition: Competition) -> Round | None:
    """Queue the next round, if the limits allow one and a match of it could start at once."""
    number = (competition.rounds.aggregate(last=Max("number"))["last"] or 0) + 1
    if competition.round_limit is not None and number > competition.round_limit:
        return None
    if competition.rounds.filter(finished=None).count() >= competition.unfinished_round_limit:
        return None
    entries = competition.entries.filter(is_active=True).select_related("bot").order_by("pk")
    bots = [entry.bot for entry in entries]
    if len({bot.pk for bot in bots} - locked_bots()) < 2:
        return None
    round = competition.rounds.create(number=number)
    maps = list(competition.maps.all())
    for bot1, bot2 in pairings(bots, number):
        enqueue(bot1, bot2, random.choice(maps) if maps else None, round=round)
    return round


def close_if_played(round: Round) -> None:
    """A round ends with its last result, and a competition with its last round."""
    if round.matches.exclude(status=Match.Status.FINISHED).exists():
        return
    round.finished = timezone.now()
    round.save(update_fields=["finished"])
    competition = round.competition
    if competition.rounds.exclude(finished=None).count() == competition.round_limit:
        competition.status = Competition.Status.CLOSED
        competition.save(update_fields=["status"])
