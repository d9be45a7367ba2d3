"""A competition as files. Each is made a piece at a time, so none is ever held whole.

The two tables are for whoever can see the competition. The archive holds private files, and is for its hosts.
"""

import csv
import io
import zipfile
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from asgiref.sync import sync_to_async
from django.db.models import OuterRef, QuerySet, Subquery

from arena_core.seats import seat_numbers
from arena_server.files import downloads
from arena_server.files.sending import PIECE_BYTES
from arena_server.files.storage import opened
from arena_server.ladder.standings import standings_of
from arena_server.models import Competition, HeatEntry, Match, StoredFile
from arena_server.standing import Standing

ROWS_A_QUERY = 500
_STANDINGS_COLUMNS = (
    *("rank", "name", "author", "team", "points", "matches", "wins", "ties", "losses", "elo", "division"),
    *("frozen_version", "is_baseline", "is_active"),
)
_MARKS_COLUMNS = (
    *("name", "rank", "points", "matches", "wins", "ties", "losses", "elo", "score"),
    *("frozen_version", "is_disqualified"),
)
_SEAT_COLUMNS = ("bot", "version", "outcome", "elo_before", "elo_after")
_PLACING_COLUMNS = ("rank", "score", "team", "is_at_fault")
"""Of each seat too, unless there are two."""
_MATCH_COLUMNS = (
    *("match", "round", "is_final", "attempt", "started", "finished", "map", "result", "winner", "steps"),
    *("fault", "reason", "message"),
)


def standings_csv(competition: Competition) -> Iterator[bytes]:
    """With the members of each team, to whom its result belongs."""
    members: dict[str | None, list[str]] = {}
    in_teams = competition.memberships.exclude(team=None).order_by("user__username")
    for team, user in in_teams.values_list("team__name", "user__username"):
        members.setdefault(team, []).append(user)
    columns = [*_STANDINGS_COLUMNS, *(("score", "misses") if competition.is_leaderboard else ())]
    rows = (
        [*(getattr(row, column) for column in columns), " ".join(members.get(row.team, []))]
        for row in standings_of(competition)
    )
    yield from _table([*columns, "members"], [rows])


def marks_csv(competition: Competition) -> Iterator[bytes]:
    """A row for each member or author, with the best bot of theirs or their team's, if there is one."""
    teams = dict(competition.memberships.values_list("user__username", "team__name"))
    best: dict[str, Standing] = {}
    entered = [row for row in standings_of(competition) if not row.is_baseline]
    for row in sorted(entered, key=lambda row: (row.rank is None, row.is_disqualified)):
        teammates = (person for person, team in teams.items() if team and team == row.team)
        for person in (row.author, *teammates):
            best.setdefault(person, row)
    people = (teams.keys() - set(competition.hosts.values_list("username", flat=True))) | best.keys()
    rows = (
        [person, teams.get(person), *(getattr(best.get(person), column, None) for column in _MARKS_COLUMNS)]
        for person in sorted(people)
    )
    yield from _table(["user", "team", "bot", *_MARKS_COLUMNS[1:]], [rows])


def matches_csv(competition: Competition) -> Iterator[bytes]:
    """The finished matches of its rounds."""
    matches = Match.objects.select_related("round", "map", "result__winner").defer("round__roster")
    matches = matches.prefetch_related("participations__bot", "participations__version")
    of_a_seat = (*_SEAT_COLUMNS, *(() if competition.seats == 2 else _PLACING_COLUMNS))
    header = [
        *_MATCH_COLUMNS,
        *(f"{column}{seat}" for seat in seat_numbers(competition.seats) for column in of_a_seat),
    ]
    row_of: Callable[[Match], Iterable[object]] = _match_row
    if competition.has_heats:
        header.append("heat")
        heat = HeatEntry.objects.filter(
            entry=OuterRef("participations__entry"), round_number=OuterRef("round__number")
        )
        matches = matches.filter(participations__seat=1).annotate(heat=Subquery(heat.values("heat")))
        row_of = _match_row_with_heat
    yield from _table(header, (map(row_of, some) for some in _finished(competition, matches)))


def archive(competition: Competition) -> Iterator[bytes]:
    """A zip of the two tables, what each entry plays (frozen, if it is), and the replays of its rounds."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as whole:
        for name, pieces in _members(competition):
            with whole.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield from pipe.drain()
    yield from pipe.drain()


async def streamed(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    """For a `StreamingHttpResponse`. Under ASGI, Django reads an ordinary iterator whole before it sends."""
    while (piece := await sync_to_async(lambda: next(pieces, None))()) is not None:
        yield piece


def _table(header: Iterable[str], batches: Iterable[Iterable[Iterable[object]]]) -> Iterator[bytes]:
    yield _lines([header]).encode("utf-8-sig")  # Excel needs the mark to take it for UTF-8.
    for rows in batches:
        yield _lines(rows).encode()


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet would run a text that begins like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _finished(competition: Competition, matches: QuerySet[Match]) -> Iterator[list[Match]]:
    """In short queries, so that a slow reader holds no cursor open."""
    for round in list(competition.rounds.order_by("number").values_list("pk", flat=True)):
        finished = Match.objects.filter(round=round, status=Match.Status.FINISHED)
        numbers = sorted(finished.values_list("pk", flat=True))
        for start in range(0, len(numbers), ROWS_A_QUERY):
            yield list(matches.filter(pk__in=numbers[start : start + ROWS_A_QUERY]).order_by("pk"))


def _match_row(match: Match) -> Iterator[object]:
    result, verdict = match.result, match.result.verdict or {}
    yield from (match.pk, match.round and match.round.number, match.round and match.round.is_final)
    yield match.attempt
    yield from (time and time.isoformat(timespec="seconds") for time in (match.started, match.finished))
    yield from (match.map and match.map.name, result.type, result.winner and result.winner.name)
    yield from (result.game_steps, *map(verdict.get, ("fault", "reason", "message")))
    for seat in match.participations.all():
        yield from (seat.bot.name, seat.version and seat.version.number, seat.outcome)
        yield from (seat.elo_before, seat.elo_after)
        if match.seat_count != 2:
            yield from (getattr(seat, column) for column in _PLACING_COLUMNS)


def _match_row_with_heat(match: Match) -> Iterator[object]:
    yield from _match_row(match)
    yield getattr(match, "heat", None)


def _members(competition: Competition) -> Iterator[tuple[str, Iterator[bytes]]]:
    yield "standings.csv", standings_csv(competition)
    yield "matches.csv", matches_csv(competition)
    for pk in list(competition.entries.order_by("pk").values_list("pk", flat=True)):
        entry = competition.entries.select_related("bot__data", "frozen_data").get(pk=pk)
        bot = entry.bot
        version = entry.frozen_version if competition.frozen else bot.ranked_version
        data = entry.frozen_data if competition.frozen else bot.data
        # The number keeps apart names that differ only in case.
        stem = f"entries/{bot.pk}_{bot.name}"
        if data:
            yield f"{stem}_data.zip", _content(data)
        if version:
            yield f"{stem}_v{version.number}.zip", _content(version.file)
    matches = Match.objects.select_related("game", "result__replay").prefetch_related("participations__bot")
    for some in _finished(competition, matches):
        for replay in (downloads.replay(match.result) for match in some):
            if replay.file:
                yield f"replays/{replay.file_name}", _content(replay.file)


def _content(file: StoredFile) -> Iterator[bytes]:
    with closing(opened(file)) as source:
        yield from iter(partial(source.read, PIECE_BYTES), b"")


class _Pipe(io.RawIOBase):
    """It cannot seek, which makes `zipfile` write in order."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, piece: Any) -> int:
        self._pieces.append(bytes(piece))
        return len(piece)

    def drain(self) -> Iterator[bytes]:
        if written := b"".join(self._pieces):
            self._pieces.clear()
            yield written
