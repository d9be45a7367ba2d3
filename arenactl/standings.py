"""A competition's standings, for a terminal."""

from collections.abc import Iterable

from rich import box
from rich.table import Column, Table
from rich.text import Text

from arena_server.standing import Standing


def standings_table(rows: Iterable[Standing]) -> Table:
    figures = (Column(title, justify="right") for title in ("Matches", "Wins", "Ties", "Losses", "Points"))
    table = Table(Column("#", justify="right"), Column("Bot", overflow="fold"), *figures, box=box.SIMPLE_HEAD)
    for place, row in enumerate(rows, start=1):
        counts = map(str, (row.matches, row.wins, row.ties, row.losses))
        table.add_row(str(place), Text(row.name), *counts, f"{row.points:.1f}")
    return table
