"""Fills the open arena with a year of history, by SQL: playing it takes hours.

    Duels     five bots of a second game, with the oldest tenth of the matches
    Ladder    nearly all bots in one division, with eight tenths
    Course    private, with the last tenth, spread among the ladder's
    Past N    closed competitions with places and no matches, for the top authors

Whatever can be filtered by has a common value and a rare one.
"""

import io
import json
import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count, islice
from typing import Any

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from arena_core.verdict import Reason, Verdict
from arena_server.models import (
    Bot,
    BotVersion,
    Competition,
    Entry,
    Game,
    Map,
    Match,
    Membership,
    Participation,
    Result,
    Round,
    Season,
    StoredFile,
    User,
)
from arena_server.reports.top_authors import MAX_COMPETITIONS
from arena_server.rules.pairings import pairings, round_size
from arena_server.staff.competitions import add_competition
from arena_server.watching.favourites import MAX_FAVOURITES
from arena_server.watching.models import Favourite
from arena_server.wiki.models import revise

from tests.support.arena import zip_of

BOTS_AN_AUTHOR = 4
DUELLISTS, STUDENTS, PAST_ENTRANTS = 5, 100, 200
ROWS_AT_ONCE = 20_000
HISTORY = timedelta(days=365)
COMMON, RARE = "common", "rare"
MATCHES_FOR_EACH_RARE = 50_000
MIN_BOTS, MIN_MATCHES = 20, 1000

Row = dict[str, Any]


def fill(bot_count: int, match_count: int) -> None:
    with connection.cursor() as cursor:  # For this connection alone. Every row's references are there.
        is_sqlite = connection.vendor == "sqlite"
        cursor.execute(
            "PRAGMA cache_size = -1000000" if is_sqlite else "SET session_replication_role = replica"
        )
    content = io.BytesIO(zip_of({"run.py": ""}))
    with StoredFile.storing(content) as file, connection.constraint_checks_disabled(), transaction.atomic():
        bots = _bots(bot_count, file)
        history = _History(file, match_count, *_competitions(bots))
        rows, models = history.rows(), (Match, Participation, Participation, Result)
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            for model, its_rows in zip(models, zip(*batch, strict=True), strict=True):
                _insert(model, its_rows)
        history.save_tallies()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Match]):
            cursor.execute(statement)
    connection.close()
    _add_the_rest(bots[DUELLISTS:], match_count)
    if not is_sqlite:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")  # As autovacuum would have done over time.


def _bots(bot_count: int, file: StoredFile) -> list[Bot]:
    """Each has two versions, and has played mostly with the second."""
    chess = Game.objects.create(name="chess", replay_extension="pgn")
    poker = Game.objects.create(name="poker", replay_extension="json")
    authors = [User.objects.create(username=f"author{n}") for n in range(bot_count // BOTS_AN_AUTHOR + 2)]
    bots = []
    for number in range(DUELLISTS + bot_count):
        bot = Bot.objects.create(
            name=f"Bot{number}",
            owner=authors[number // BOTS_AN_AUTHOR],
            game=poker if number < DUELLISTS else chess,
            type="python",
            zip=file,
            data_enabled=number % 2 == 0,
        )
        for version in (1, 2):
            bot.ranked_version = BotVersion.objects.create(
                bot=bot, number=version, file=file, type="python", state="accepted"
            )
        bot.save()
        bots.append(bot)
    return bots


def _competitions(bots: list[Bot]) -> list[list[Entry]]:
    season, now = Season.objects.create(name="Season", starts=timezone.now().date()), timezone.now()

    def entries(name: str, entrants: Sequence[Bot], **fields: Any) -> list[Entry]:
        competition = Competition.objects.create(
            name=name, game=entrants[0].game, season=season, last_played=now, **fields
        )
        return Entry.objects.bulk_create(
            Entry(competition=competition, bot=bot, division=1, in_placements=False) for bot in entrants
        )

    others, chance = bots[DUELLISTS:], random.Random(1)
    ladder, duels = entries("Ladder", others), entries("Duels", bots[:DUELLISTS])
    course = entries("Course", others[:STUDENTS], is_private=True, format=Competition.Format.ROUND_ROBIN)
    for student in {entry.bot.owner for entry in course}:
        Membership.objects.create(competition=course[0].competition, user=student)
    teacher = User.objects.create(username="teacher")
    teacher.hosted.set([course[0].competition, ladder[0].competition])
    for number in range(MAX_COMPETITIONS):
        entrants = chance.sample(others, min(PAST_ENTRANTS, len(others)))
        past = entries(f"Past {number}", entrants, status=Competition.Status.CLOSED, ended=now)
        for place, entry in enumerate(past, 1):
            entry.place, entry.wins, entry.losses = place, len(past) - place, place - 1
        Entry.objects.bulk_update(past, ["place", "wins", "losses"])
    Competition.objects.exclude(ended=None).update(last_played=now - HISTORY)
    return [duels, ladder, course]


class _History:
    def __init__(
        self, file: StoredFile, match_count: int, duels: list[Entry], ladder: list[Entry], course: list[Entry]
    ) -> None:
        self._file, self._count, self._entries = file, match_count, duels + ladder + course
        self._began, self._chance = timezone.now() - HISTORY, random.Random(1)
        self._duels, self._ladder, self._course = map(self._meetings, (duels, ladder, course))
        self._client = User.objects.create(username="earlier", type="ARENA_CLIENT", is_trusted=True)
        self._first_versions = dict(BotVersion.objects.filter(number=1).values_list("bot", "pk"))
        names = (RARE, COMMON, "second", "third")
        self._maps = [Map.objects.create(name=name, file_name=name, file=file).pk for name in names]
        self._verdicts = {
            winner: Verdict.played(winner, Reason.RULES, "The game is over.") for winner in (1, 2, None)
        }
        self._verdict_texts = {winner: verdict.to_json() for winner, verdict in self._verdicts.items()}

    def rows(self) -> Iterator[tuple[Row, ...]]:
        """Each match's row, its two seats and its result."""
        for number in range(1, self._count + 1):
            meetings = (
                self._duels if number <= self._count // 10 else self._ladder if number % 9 else self._course
            )
            round, first, second = next(meetings)
            is_rare = number % MATCHES_FOR_EACH_RARE == 1
            winner = None if is_rare else self._chance.choice((1, 2))
            at = connection.ops.adapt_datetimefield_value(self._time_of(number))
            match = {
                "id": number,
                "game_id": first.bot.game_id,
                "map_id": self._maps[0 if is_rare else self._chance.randrange(1, len(self._maps))],
                "competition_id": round.competition_id,
                "round_id": round.pk,
                "assigned_to_id": self._client.pk,
                "status": "Finished",
            }
            result = {
                "match_id": number,
                "type": self._verdicts[winner].result.value,
                "winner_id": winner and (first, second)[winner - 1].bot_id,
                "verdict": self._verdict_texts[winner],
                "game_steps": 80,
                "replay_id": self._file.pk,
                "submitted_by_id": self._client.pk,
                "created": at,
            }
            yield (
                match | {"created": at, "started": at, "finished": at},
                self._seat(number, 1, first, second, winner),
                self._seat(number, 2, second, first, winner),
                result,
            )

    def save_tallies(self) -> None:
        Entry.objects.bulk_update(self._entries, ["elo", "wins", "ties", "losses", "rated_matches"])

    def _time_of(self, number: int) -> datetime:
        return self._began + HISTORY * (number / self._count)

    def _meetings(self, entries: list[Entry]) -> Iterator[tuple[Round, Entry, Entry]]:
        by_id = {entry.pk: entry for entry in entries}
        roster, competition = [list(by_id)], entries[0].competition
        size = round_size(roster)
        for number in count(1):
            round = competition.rounds.create(
                number=number, roster=roster, size=size, played=size, finished=self._began
            )
            for first, second in pairings(roster, number):
                yield round, by_id[first], by_id[second]

    def _seat(self, match: int, seat: int, entry: Entry, other: Entry, winner: int | None) -> Row:
        outcome, tally, change = (
            ("tie", "ties", 0)
            if winner is None
            else ("win", "wins", 4)
            if winner == seat
            else ("loss", "losses", -4)
        )
        setattr(entry, tally, getattr(entry, tally) + 1)
        entry.elo, entry.rated_matches = entry.elo + change, entry.rated_matches + 1
        is_early = entry.rated_matches <= 3
        return {
            "match_id": match,
            "seat": seat,
            "bot_id": entry.bot_id,
            "opponent_id": other.bot_id,
            "entry_id": entry.pk,
            "version_id": self._first_versions[entry.bot_id] if is_early else entry.bot.ranked_version_id,
            "uses_data": False,
            "saves_data": False,
            "outcome": outcome,
            "rank": 1 + (outcome == "loss"),
            "cause": "game_rules",
            "tags": json.dumps([RARE] if winner is None else [COMMON, f"build{match % 7}"]),
            "log_id": self._file.pk,
            "elo_before": entry.elo - change,
            "elo_after": entry.elo,
            "rated_number": entry.rated_matches,
        }


def _add_the_rest(bots: list[Bot], match_count: int) -> None:
    """A bracket of all the bots, an author's favourites and a wiki page."""
    add_competition("Cup", [bot.name for bot in bots], format="double-elimination", season="Season")
    numbers = range(1, match_count, match_count // MAX_FAVOURITES)[:MAX_FAVOURITES]
    Favourite.objects.bulk_create(Favourite(user=bots[0].owner, match_id=number) for number in numbers)
    for base in range(2):
        revise("guide", bots[0].owner, base=base, title="Guide", text=f"*Tip* {base}\n\n" * 200, comment="")


def _insert(model: type[Model], rows: tuple[Row, ...]) -> None:
    defaults = {
        field.column: field.get_db_prep_save(field.get_default(), connection)
        for field in model._meta.concrete_fields
        if field.column not in rows[0] and not field.primary_key
    }
    columns = [connection.ops.quote_name(column) for column in (*rows[0], *defaults)]
    target, values = f"{model._meta.db_table} ({', '.join(columns)})", tuple(defaults.values())
    whole_rows = [(*row.values(), *values) for row in rows]
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(
                f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", whole_rows
            )
            return
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in whole_rows:
                copy.write_row(row)
