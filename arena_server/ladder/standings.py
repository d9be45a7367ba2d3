"""Ranks a competition's bots by points."""

from collections import Counter

from django.db.models import Count

from arena_server.models import Competition, Outcome, Participation
from arena_server.standing import Standing


def standings_of(competition: Competition) -> list[Standing]:
    tallies = {name: Counter[str]() for name in competition.entries.values_list("bot__name", flat=True)}
    seats = Participation.objects.filter(match__round__competition=competition)
    for name, outcome, count in seats.values_list("bot__name", "outcome").annotate(Count("pk")):
        tallies[name][outcome] = count
    rows = (_row(name, tally) for name, tally in tallies.items())
    return sorted(rows, key=lambda row: (-row.points, -row.wins, row.name))


def _row(name: str, tally: Counter[str]) -> Standing:
    wins, ties, losses = tally[Outcome.WIN], tally[Outcome.TIE], tally[Outcome.LOSS]
    return Standing(
        name=name, matches=wins + ties + losses, wins=wins, ties=ties, losses=losses, points=wins + ties / 2
    )
