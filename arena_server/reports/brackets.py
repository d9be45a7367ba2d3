"""A bracket, column by column."""

from collections import defaultdict
from dataclasses import dataclass

from arena_server.ladder.brackets import shape_of
from arena_server.models import Competition, Match, Series
from arena_server.rules.brackets import Side


@dataclass(frozen=True)
class Line:
    bot_id: int
    name: str
    seed: int | None
    wins: int
    has_won: bool


@dataclass(frozen=True)
class Pairing:
    series_id: int
    state: Series.State
    lines: tuple[Line | None, Line | None]
    """None is a bot still to come while the state is waiting, and otherwise a bye's empty line."""
    ties: int
    note: str
    """What decided it, if the score did not."""
    matches: list[int]
    """Their numbers, in order."""
    is_running: bool
    """Otherwise the next match of a series that has begun is still queued."""


@dataclass(frozen=True)
class Stage:
    side: Side
    number: int
    title: str
    """Such as "Semifinals" or "Losers' round 2"."""
    pairings: list[Pairing]
    """From the top down."""


def bracket_of(competition: Competition) -> list[Stage]:
    """The winners' stages, then any losers' and the grand final with its reset. Empty until the draw."""
    fields = (
        "pk",
        "side",
        "stage",
        "state",
        "entry1_id",
        "entry2_id",
        "winner_id",
        "wins1",
        "wins2",
        "ties",
        "note",
    )
    rows = list(competition.series.order_by("pk").values_list(*fields, named=True))  # There may be thousands.
    if not rows:
        return []
    entrants = {row[0]: row[1:] for row in competition.entries.values_list("pk", "bot", "bot__name", "seed")}
    matches, running = defaultdict(list), set()
    for series, number, status in competition.matches.exclude(series=None).values_list(
        "series", "pk", "status"
    ):
        matches[series].append(number)
        if status == Match.Status.STARTED:
            running.add(series)

    def line(entry: int | None, wins: int, winner: int | None) -> Line | None:
        return Line(*entrants[entry], wins=wins, has_won=entry == winner) if entry else None

    shape, stages = shape_of(competition), defaultdict(list)
    for row in rows:
        lines = line(row.entry1_id, row.wins1, row.winner_id), line(row.entry2_id, row.wins2, row.winner_id)
        pairing = Pairing(
            row.pk,
            Series.State(row.state),
            lines,
            row.ties,
            row.note,
            sorted(matches[row.pk]),
            row.pk in running,
        )
        stages[Side(row.side), row.stage].append(pairing)
    return [Stage(side, stage, shape.title(side, stage), found) for (side, stage), found in stages.items()]
