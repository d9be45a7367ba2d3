"""Finds matches, for the pages and the API alike.

Each call looks through a bounded stretch of them, latest first, so a rare one costs more pages and never a
slow one.
"""

import json
from bisect import bisect_right
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, Literal, NamedTuple

from django.db.models import Count, Min, OuterRef, Q, QuerySet, Subquery

from arena_server.models import BotVersion, Game, Map, Match, Participation, Round, Viewer
from arena_server.models.prepared import Prepared
from arena_server.reports.plans import has_any, only, row_by_row

LOOKED_THROUGH = 2500
ENDS_LOOKED_THROUGH = 50_000


@dataclass(frozen=True)
class Wanted:
    """The opponent, the outcome, the version and the tag are those of the bot's seat, if a bot is given."""

    bot: int | None = None
    opponent: int | None = None
    outcome: str | None = None
    version: int | None = None
    tag: str | None = None
    competition: int | None = None
    game: str | None = None
    map: str | None = None
    since: date | None = None
    until: date | None = None
    """Both are days of the match's end, in UTC, and are included."""
    has_started: bool = False
    stage: Literal["rounds", "final"] | None = None
    """Either leaves out trials and requested matches. The rounds include a final's."""


class Found(NamedTuple):
    numbers: list[int]
    next_before: int | None
    """None if there are no more to look through."""


def find_matches(viewer: Viewer, wanted: Wanted, before: int | None, limit: int) -> Found:
    if wanted.until:
        before = min(filter(None, (before, _first_created_from(_start_of(wanted.until, 1)))), default=None)
    number = "pk" if wanted.bot is None else "match_id"
    stretch = _matches_of(wanted.competition) if wanted.bot is None else latest_seats_of(wanted.bot)
    if before is not None:
        stretch = stretch.filter(**{f"{number}__lt": before})
    floor = next(iter(stretch.values_list(number, flat=True)[LOOKED_THROUGH - 1 : LOOKED_THROUGH]), None)
    fitting = stretch.filter(row_by_row(_fits(viewer, wanted)), **{f"{number}__gte": floor or 0})
    if wanted.bot is not None:
        fitting = fitting.distinct()  # A trial has it in every seat.
    numbers = list(fitting.values_list(number, flat=True)[: limit + 1])
    if len(numbers) > limit:
        return Found(numbers[:limit], numbers[limit - 1])
    if floor and wanted.since and not _may_have_ended_below(floor, wanted):
        floor = None
    return Found(numbers, floor)


def latest_seats_of(bot: int) -> QuerySet[Participation]:
    return Participation.objects.filter(bot__in=only(bot)).order_by("-bot_id", "-match_id")


def _matches_of(competition: int | None) -> QuerySet[Match]:
    if competition is None:
        return Match.objects.order_by("-pk")
    return Match.objects.filter(competition__in=only(competition)).order_by("-competition_id", "-pk")


def _fits(viewer: Viewer, wanted: Wanted) -> Q:
    """A condition on the stretch's rows: the bot's seats, or else matches."""
    its_number = OuterRef("pk" if wanted.bot is None else "match_id")
    seats = Participation.objects.filter(match=its_number)
    of_the_match, of_a_seat = Match.objects.shown_to(viewer) & _of_the_match(wanted), _of_a_seat(wanted)
    if wanted.bot is None:
        fits = of_the_match & has_any(seats.filter(of_a_seat)) if of_a_seat else of_the_match
    else:
        fits = of_a_seat & has_any(Match.objects.filter(of_the_match, pk=its_number))
    # The opponent first, since it rules out the most.
    return fits if wanted.opponent is None else has_any(seats.filter(bot=wanted.opponent)) & fits


def _of_the_match(wanted: Wanted) -> Q:
    conditions = {
        "competition": None if wanted.bot is None else wanted.competition,
        "game": wanted.game and Subquery(Game.objects.filter(name=wanted.game).values("pk")),
        "map": wanted.map and Subquery(Map.objects.filter(name=wanted.map).values("pk")),
        "round__isnull": False if wanted.stage else None,
    }
    given = _all_given(conditions) & _of_the_end(wanted)
    if wanted.stage == "final":
        given &= has_any(Round.objects.filter(pk=OuterRef("round"), is_final=True))
    return given & ~Q(status=Match.Status.QUEUED) if wanted.has_started else given


def _of_the_end(wanted: Wanted) -> Q:
    since, until = wanted.since and _start_of(wanted.since), wanted.until and _start_of(wanted.until, 1)
    return _all_given({"finished__gte": since, "finished__lt": until})


def _of_a_seat(wanted: Wanted) -> Q:
    given = _all_given({"outcome": wanted.outcome, "tags__icontains": wanted.tag and json.dumps(wanted.tag)})
    if wanted.version is not None:
        given &= has_any(BotVersion.objects.filter(pk=OuterRef("version"), number=wanted.version))
    return given


def _all_given(conditions: dict[str, Any]) -> Q:
    return Q(**{name: value for name, value in conditions.items() if value not in (None, "")})


def _start_of(day: date, days_on: int = 0) -> datetime:
    return datetime.combine(min(day, date(9999, 1, 1)), time(), UTC) + timedelta(days=days_on)


def _first_created_from(moment: datetime) -> int:
    """No match from this number on can have ended sooner. They are created in the order of their numbers."""
    last = Match.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
    return 1 + bisect_right(range(1, last + 1), moment, key=lambda pk: _creation_from(number=pk)[0])


@Prepared
def _creation_from(*, number: int) -> QuerySet[Match, datetime]:
    return Match.objects.filter(pk__gte=number).order_by("pk").values_list("created", flat=True)[:1]


def _may_have_ended_below(number: int, wanted: Wanted) -> bool:
    """An old match can end at any time. If too many ended on those days to look at each, one may have."""
    ended = Match.objects.filter(_of_the_end(wanted)).order_by("finished").values("pk")[:ENDS_LOOKED_THROUGH]
    seen = ended.aggregate(count=Count("*"), lowest=Min("pk", default=number))
    return bool(seen["lowest"] < number or seen["count"] == ENDS_LOOKED_THROUGH)
