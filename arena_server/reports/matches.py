"""Short lists of matches, each with its bots, competition, round and any result."""

from dataclasses import dataclass
from typing import Any

from django.db.models import F, Q, QuerySet, Sum

from arena_server.models import Bot, Competition, Match, Round, User, Viewer
from arena_server.models.matches import OUTSIDE_ROUNDS, listed_seats
from arena_server.models.prepared import Prepared
from arena_server.reports.finding import Wanted, find_matches
from arena_server.reports.plans import only

_LISTED = (
    *("kind", "status", "seat_count", "series", "assigned_to", "is_withheld"),
    *("created", "started", "freed", "finished"),
    *("competition__name", "round__number", "round__is_final"),
    *("result__type", "result__game_steps", "result__verdict"),
)
"""All that a list shows. A competition alone has forty columns, which would be parsed for every row."""


def latest_matches(viewer: Viewer, competition: Competition | None = None, limit: int = 20) -> list[Match]:
    return in_order(latest_numbers(viewer, competition, limit))


def latest_numbers(viewer: Viewer, competition: Competition | None, limit: int) -> list[int]:
    """The last to have finished come first."""
    finished = Match.objects.filter(finished__isnull=False).order_by("-finished")
    if competition:
        shown = Competition.objects.visible_to(viewer).filter(pk=competition.pk).exists()
        return [pk for _, pk in _latest_ends(limit, competitions=only(competition.pk))] if shown else []
    if not Competition.objects.hidden_from(viewer):
        return list(finished.values_list("pk", flat=True)[:limit])
    # One by one, or a busy private competition would have to be skipped match by match.
    played = Competition.objects.visible_to(viewer).exclude(last_played=None).order_by("-last_played")
    ends = list(finished.filter(competition=None).values_list("finished", "pk")[:limit])
    for pk in played.values_list("pk", flat=True)[:limit]:
        ends += _latest_ends(limit, competitions=only(pk))
    return [pk for _, pk in sorted(ends, reverse=True)[:limit]]


@Prepared
def _latest_ends(limit: int, *, competitions: list[int]) -> QuerySet[Match, tuple[Any, int]]:
    finished = Match.objects.filter(competition__in=competitions, finished__isnull=False)
    return finished.order_by("-competition_id", "-finished").values_list("finished", "pk")[:limit]


def running_matches(viewer: Viewer, competition: Competition | None = None, limit: int = 100) -> list[Match]:
    return in_order(running_numbers(viewer, competition, limit))


def running_numbers(viewer: Viewer, competition: Competition | None, limit: int) -> list[int]:
    """The longest running come first."""
    running = Match.objects.visible_to(viewer).filter(status=Match.Status.STARTED, freed=None)
    starts = sorted(running.values_list("started", "pk", "competition"))
    return [pk for _, pk, of in starts if not competition or of == competition.pk][:limit]


def queued_matches(viewer: Viewer, competition: Competition | None = None, limit: int = 50) -> list[Match]:
    """Roughly in the order of their turns: freed ones, those outside rounds, and then each round's."""
    freed = Match.objects.visible_to(viewer).filter(status=Match.Status.STARTED, freed__isnull=False)
    queued = Match.objects.visible_to(viewer).filter(status=Match.Status.QUEUED)
    # As a sum, so that no database goes by the index of all the competition's matches.
    its_own = Q(of=competition.pk) if competition else Q()
    freed, outside_rounds = (some.alias(of=F("competition") + 0).filter(its_own) for some in (freed, queued))
    parts = [
        freed.order_by("pk"),
        *(outside_rounds.filter(kind=kind).order_by("pk") for kind in OUTSIDE_ROUNDS),
        *(queued.filter(round=round).order_by("-data_users", "pk") for round in _rounds(viewer, competition)),
    ]
    numbers: list[int] = []
    for part in parts:
        numbers += part.values_list("pk", flat=True)[: limit - len(numbers)]
    return in_order(numbers)


@dataclass(frozen=True)
class Backlog:
    in_rounds: int
    """Not finished yet. Most of a long round's are not even queued."""
    requested: int
    """Queued, with the trials."""


def backlog(viewer: Viewer) -> Backlog:
    queued = Match.objects.visible_to(viewer).filter(status=Match.Status.QUEUED)
    return Backlog(
        in_rounds=_rounds(viewer, None).aggregate(left=Sum(F("size") - F("played"), default=0))["left"],
        requested=queued.filter(kind__in=OUTSIDE_ROUNDS).count(),
    )


def matches_of(bot: Bot, viewer: Viewer, *, limit: int = 20) -> list[Match]:
    """The latest of those that have started."""
    return in_order(find_matches(viewer, Wanted(bot=bot.pk, has_started=True), None, limit).numbers)


def requested_by(author: User, before: int | None, limit: int) -> list[Match]:
    """The latest first. They are few, and sorted here so that the database keeps to their own index."""
    numbers = sorted(author.requested_matches.values_list("pk", flat=True), reverse=True)
    return in_order([number for number in numbers if before is None or number < before][:limit])


def _rounds(viewer: Viewer, competition: Competition | None) -> QuerySet[Round]:
    shown = Competition.objects.visible_to(viewer).filter(ended=None)
    shown = shown.filter(pk=competition.pk) if competition else shown
    return Round.objects.filter(competition__in=shown, finished=None).defer("roster").order_by("pk")


def in_order(numbers: list[int]) -> list[Match]:
    listed = Match.objects.select_related("competition", "round", "result").only(*_LISTED)
    found = listed.prefetch_related(listed_seats()).in_bulk(numbers)
    return [found[number] for number in numbers if number in found]
