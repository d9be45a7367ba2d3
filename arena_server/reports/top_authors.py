"""Ranks authors across games, by their best place in each.

Ratings of two games cannot be added, and places can. Rivals are authors or teams and not bots, so that
entering weak bots gains nothing.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter

from django.core.cache import cache
from django.db.models import Min

from arena_server.ladder.standings import standings_of
from arena_server.models import Competition, Entry, Membership, Season

MAX_COMPETITIONS = 50
KEPT_SECONDS = 60

Rank = tuple[int, str, str | None]
"""An entry's, with its author and its team."""


@dataclass(frozen=True)
class Best:
    competition: Competition
    points: int


@dataclass(frozen=True)
class TopAuthor:
    rank: int
    name: str
    points: int
    bests: list[Best]
    """One for each game, the highest first."""


def top_authors(season: Season | None = None) -> list[TopAuthor]:
    """Of public competitions alone, so that it is the same for every reader."""
    public = Competition.objects.filter(is_private=False, last_played__isnull=False).select_related("game")
    latest = (public.filter(season=season) if season else public).order_by("-last_played")
    counted = list(latest.defer("rules")[:MAX_COMPETITIONS])
    earned = _points_by_competition(counted)
    by_game: dict[str, dict[int, Best]] = defaultdict(dict)
    for competition in counted:
        game = competition.game_id
        for name, points in earned[competition.pk].items():
            known = by_game[name].get(game)
            if points > (known.points if known else 0):
                by_game[name][game] = Best(competition, points)

    totals = {name: _total(bests.values()) for name, bests in by_game.items() if bests}
    first_with: dict[int, int] = {}
    return [
        TopAuthor(
            first_with.setdefault(totals[name], rank),
            name,
            totals[name],
            sorted(by_game[name].values(), key=lambda best: -best.points),
        )
        for rank, name in enumerate(sorted(totals, key=lambda name: (-totals[name], name)), start=1)
    ]


def _total(bests: Iterable[Best]) -> int:
    return sum(best.points for best in bests)


def _points_by_competition(competitions: list[Competition]) -> dict[int, dict[str, int]]:
    keys = {competition.pk: f"author-points-{competition.pk}" for competition in competitions}
    kept = cache.get_many(keys.values())
    if missing := [competition for competition in competitions if keys[competition.pk] not in kept]:
        ranks, teams = _ranks_in(missing), _teams_in(missing)
        fresh = {keys[each.pk]: _points(ranks[each.pk], teams[each.pk]) for each in missing}
        cache.set_many(fresh, KEPT_SECONDS)
        kept |= fresh
    return {pk: kept[key] for pk, key in keys.items()}


def _ranks_in(competitions: list[Competition]) -> dict[int, list[Rank]]:
    """Final places are stored, so one query reads those of all that have ended."""
    ranks: dict[int, list[Rank]] = defaultdict(list)
    placed = Entry.objects.filter(
        competition__in=[each.pk for each in competitions if each.ended],
        place__isnull=False,
        is_baseline=False,
        is_disqualified=False,
    )
    places = placed.values_list("competition", "bot__owner__username", "team__name").annotate(Min("place"))
    for pk, author, team, place in places:
        ranks[pk].append((place, author, team))
    for competition in competitions:
        if not competition.ended:
            ranks[competition.pk] = [
                (row.rank, row.author, row.team) for row in standings_of(competition) if row.rank
            ]
    return ranks


def _teams_in(competitions: list[Competition]) -> dict[int, dict[str, list[str]]]:
    teams: dict[int, dict[str, list[str]]] = defaultdict(dict)
    members = Membership.objects.filter(competition__in=competitions, team__isnull=False)
    for pk, team, name in members.values_list("competition", "team__name", "user__username"):
        teams[pk].setdefault(team, []).append(name)
    return teams


def _points(ranks: list[Rank], teams: dict[str, list[str]]) -> dict[str, int]:
    """By author: the percentage of the field that is behind them. An equal rival counts half."""
    members = {team: tuple(names) for team, names in teams.items()}
    worst_first = sorted(ranks, key=itemgetter(0), reverse=True)
    best = {members.get(team or "") or (author,): rank for rank, author, team in worst_first}
    field, points = sorted(best.values()), dict[str, int]()
    for rival, rank in sorted(best.items(), key=itemgetter(1), reverse=True):
        ahead, ahead_or_equal = bisect_left(field, rank), bisect_right(field, rank)
        behind = len(field) - ahead_or_equal + (ahead_or_equal - ahead - 1) / 2
        for name in rival:
            points[name] = round(100 * behind / len(field))
    return points
