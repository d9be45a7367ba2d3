"""How a bot does against each opponent, on each map, with each tag and in each version."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

from django.db.models import Count, F

from arena_server.models import Bot, Competition, Outcome, Participation, Viewer
from arena_server.reports.finding import latest_seats_of

LATEST_MATCHES = 2000
_Z_95 = NormalDist().inv_cdf(0.975)
_DECIDED = (Outcome.WIN, Outcome.TIE, Outcome.LOSS)


@dataclass(frozen=True)
class WinRate:
    value: str | int
    """The opponent's or the map's name, the tag, or the version's number."""
    wins: int
    ties: int
    losses: int

    @property
    def matches(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def percent(self) -> float:
        """A tie is half a win."""
        return 100 * (self.wins + self.ties / 2) / self.matches

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%, which stays sound after a few matches and after nothing but wins."""
        share, pull = self.percent / 100, _Z_95**2 / self.matches
        margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
        return 100 * (share + pull / 2 - margin) / (1 + pull), 100 * (share + pull / 2 + margin) / (1 + pull)


def win_rates(bot: Bot, viewer: Viewer, competition: int | None) -> dict[str, list[WinRate]]:
    """By the name of the filter that finds those matches. Only matches of rounds count, most played first."""
    entries = [pk for pk, of in _visible_entries(bot, viewer).items() if competition in (None, of)]
    latest = latest_seats_of(bot.pk).values("pk")[:LATEST_MATCHES]
    # As a sum, so that no database goes by the index of all the entry's seats.
    seats = Participation.objects.alias(of=F("entry") + 0).filter(
        pk__in=latest, outcome__in=_DECIDED, of__in=entries
    )
    tallies: dict[str, dict[str | int, Counter[str]]] = {
        name: defaultdict(Counter) for name in ("opponent", "map", "tag", "version")
    }
    facts = seats.order_by().values_list(
        "outcome", "opponent__name", "match__map__name", "tags", "version__number"
    )
    for outcome, opponent, its_map, tags, version in facts:
        its_own: list[list[Any]] = [[opponent], [its_map], tags, [version]]
        for name, values in zip(tallies, its_own, strict=True):
            for value in filter(None, values):
                tallies[name][value][outcome] += 1
    return {
        name: sorted(
            (
                WinRate(value, *(counts[outcome] for outcome in _DECIDED))
                for value, counts in by_value.items()
            ),
            key=lambda rate: (-rate.matches, rate.value),
        )
        for name, by_value in tallies.items()
        if by_value
    }


def record_between(bot: Bot, other: Bot, viewer: Viewer) -> WinRate | None:
    """In every competition's rounds of two seats."""
    seats = Participation.objects.filter(entry__in=list(_visible_entries(bot, viewer)), opponent=other)
    counts = Counter(dict(seats.order_by().values_list("outcome").annotate(count=Count("*"))))
    record = WinRate(other.name, *(counts[outcome] for outcome in _DECIDED))
    return record if record.matches else None


def _visible_entries(bot: Bot, viewer: Viewer) -> dict[int, int]:
    """The id of each one's competition."""
    entries = bot.entries.exclude(competition__in=Competition.objects.hidden_from(viewer))
    return dict(entries.values_list("pk", "competition"))
