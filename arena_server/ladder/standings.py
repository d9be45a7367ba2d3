"""Ranks a competition's entries, from their running totals."""

import math
from collections.abc import Callable, Collection
from typing import Any

from django.db.models import F, QuerySet

from arena_server.models import Competition, Entry
from arena_server.models.prepared import Prepared
from arena_server.standing import Standing

Row = dict[str, Any]
Merit = tuple[float, ...]


def standings_of(competition: Competition, only: Collection[int] | None = None) -> list[Standing]:
    """Best first, with those that have left. `only` has the ids of the entries that are wanted.

    A ladder goes by division, placements and rating; a round robin or a final by points and then wins;
    a knockout by how far each bot came; a leaderboard by the fewest seeds missed and then by score.
    """
    merit, is_final = _merit(competition), competition.ended is not None
    # Places that are final are stored, so the others need not be read for them.
    rows = sorted(_rows(competition, only if is_final else None), key=lambda row: (merit(row), row["name"]))
    passed_over = [row["place"] or 0 for row in rows if row["division"] and _is_unranked(row)]
    first_with: dict[Merit, int] = {}
    for rank, row in enumerate((row for row in rows if _takes_a_place(row, competition)), start=1):
        if is_final:
            row["rank"] = row["place"]
        elif competition.is_knockout:
            row["rank"] = row["place"] and row["place"] - sum(other < row["place"] for other in passed_over)
        else:
            row["rank"] = first_with.setdefault(merit(row), rank)
    return [Standing.model_validate(row) for row in rows if only is None or row["entry_id"] in only]


@Prepared
def _entries(prefix: str, **which: object) -> QuerySet[Entry, Any]:
    """An author's page asks this of every competition that they were in."""
    entries: QuerySet[Entry, Any] = Entry.objects.filter(**which).values(
        *("bot_id", "elo", "division", "in_placements", "is_active", "is_baseline", "place", "seed"),
        "is_disqualified",
        *(f"{prefix}{tally}" for tally in ("wins", "ties", "losses", "score", "misses")),
        entry_id=F("pk"),
        name=F("bot__name"),
        author=F("bot__owner__username"),
        team_name=F("team__name"),
        version=F("frozen_version__number"),
    )
    return entries


def _rows(competition: Competition, only: Collection[int] | None) -> list[Row]:
    prefix = "final_" if competition.is_in_final else ""
    among = {} if only is None else {"pk__in": list(only)}
    rows: list[Row] = _entries(prefix, competition=competition.pk, **among)
    for row in rows:
        wins, ties, losses = (row[f"{prefix}{tally}"] for tally in ("wins", "ties", "losses"))
        row.update(wins=wins, ties=ties, losses=losses, matches=wins + ties + losses, points=wins + ties / 2)
        score = row[f"{prefix}score"]
        row.update(score=score, misses=None if score is None else row[f"{prefix}misses"])
        row.update(team=row["team_name"], frozen_version=row["version"])
        row["in_placements"] &= competition.placement_matches > 0
    return rows


def _takes_a_place(row: Row, competition: Competition) -> bool:
    has_played = row["score"] is not None if competition.is_leaderboard else row["matches"]
    return not _is_unranked(row) and bool(has_played or row["place"])


def _is_unranked(row: Row) -> bool:
    return bool(row["is_baseline"] or row["is_disqualified"])


def _merit(competition: Competition) -> Callable[[Row], Merit]:
    """Less is better."""
    if competition.is_knockout:
        return lambda row: (not row["division"], row["place"] or 0, row["seed"] or math.inf)
    if competition.is_leaderboard:
        return lambda row: (math.inf, 0) if row["score"] is None else (row["misses"], -row["score"])
    if competition.is_in_final or competition.format == Competition.Format.ROUND_ROBIN:
        return lambda row: (-row["points"], -row["wins"])
    return lambda row: (
        row["division"] or math.inf,
        row["in_placements"],
        -row["matches"] if row["in_placements"] else 0,
        -row["elo"],
    )
