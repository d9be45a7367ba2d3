"""Which waiting match a slot gets. The match is then locked, and other claims pass over it."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from django.db.models import Count, Max, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from arena_server.ladder import repeats, slots
from arena_server.ladder.queue import locked_bots, open_to_any_client, without
from arena_server.ladder.rounds import unfinished_rounds
from arena_server.ladder.slots import Fit, Slot
from arena_server.models import Competition, Entry, Game, Match, Participation
from arena_server.models.matches import OUTSIDE_ROUNDS
from arena_server.models.prepared import Prepared

RECENT_MATCHES = 100
# The longest wait is looked for among so many of a round's next matches.
CANDIDATES = 32
_NEVER = datetime.min.replace(tzinfo=UTC)

Status = Competition.Status


class _Asker(NamedTuple):
    """All about a slot that shapes a query."""

    is_trusted: bool
    fits: tuple[tuple[int, Fit], ...]
    """By the id of each game that it plays."""

    def offered(self, kept: Collection[int]) -> QuerySet[Match]:
        matches = Match.objects.all() if self.is_trusted else open_to_any_client()
        suits = reduce(or_, (Q(game=game) & fit.condition for game, fit in self.fits), Q(pk__in=[]))
        return matches.filter(suits).exclude(pk__in=kept)


class Choice:
    def __init__(self, slot: Slot) -> None:
        self._slot = slot
        self._games = dict(_games())
        abilities = ((game, name, slot.ability_in(name)) for game, name in self._games.items())
        fits = tuple((game, Fit.of(ability, name)) for game, name, ability in abilities if ability)
        self._asker = _Asker(slot.token.user.is_trusted, fits)
        self._has_only_rounds = not _unusual()
        self._kept = [] if self._has_only_rounds else repeats.kept_from(slot)

    def freed(self) -> Match | None:
        """Its client's other slots leave it for a while to the one that had it, which may be playing yet."""
        slot = self._slot
        for match in () if self._has_only_rounds else _freed(self._asker):
            is_its_slot = (match.assigned_to_id, match.slot) == (slot.token.user_id, slot.name)
            is_recent = match.freed is not None and match.freed > timezone.now() - slots.REMEMBERED_FOR
            if is_its_slot or match.lease.holder != slot.holder or not is_recent:
                return match
        return None

    def outside_rounds(self) -> Match | None:
        kinds = () if self._has_only_rounds else OUTSIDE_ROUNDS
        return next(filter(None, (_oldest.first(self._asker, kind, kept=self._kept) for kind in kinds)), None)

    def competitions(self) -> list[Competition]:
        """Most underserved first. Each is due a share of the matches as large as its share of the entries."""
        games = tuple(game for game, _ in self._asker.fits)
        seated = [
            each
            for each in _playing(self._asker.is_trusted, games)
            if self._slot.plays(self._games[each.game_id], each.seats)
        ]
        sizes = Counter({each.pk: each.size or 0 for each in seated})  # type: ignore[attr-defined]
        # A bracket or a final goes on, whoever leaves.
        playable = [one for one in seated if sizes[one.pk] >= one.seats or one.frozen or one.is_bracket]
        served = Counter(_lately_served() if len(playable) > 1 else ())
        return sorted(
            playable,
            key=lambda one: served[one.pk] / (served.total() or 1) - sizes[one.pk] / (sizes.total() or 1),
        )

    def next_of(self, competition: Competition) -> Match | None:
        locked = list(locked_bots())
        for round in unfinished_rounds(competition=competition.pk):
            if match := self._next_in(round=round, kept=self._kept, locked=locked):
                match.competition = competition
                return match
        return None

    def _next_in(self, **which: object) -> Match | None:
        data_users = dict(_candidates(self._asker, **which))
        for number in _longest_rested_first(data_users):
            if match := _if_not_taken.first(number=number):
                return match
        return _any_not_taken.first(self._asker, **which) if data_users else None


def _longest_rested_first(data_users: dict[int, int]) -> list[int]:
    """Of those matches, by the bot in each that has played last."""
    latest = dict(_last_starts(matches=list(data_users)))
    return sorted(data_users, key=lambda pk: (-data_users[pk], latest.get(pk) or _NEVER, pk))


def open_for_claims(games: Sequence[int], *, is_trusted: bool) -> QuerySet[Competition]:
    playing = Competition.objects.filter(
        status__in=(Status.OPEN, Status.PAUSED, Status.CLOSING), game__in=games
    )
    return playing if is_trusted else playing.filter(requires_trusted_client=False)


@Prepared
def _games() -> QuerySet[Game, tuple[int, str]]:
    return Game.objects.order_by("pk").values_list("pk", "name")


@Prepared
def _unusual() -> QuerySet[Match, int]:
    """Mostly nothing waits but the first attempts of rounds, and this then spares a claim four queries."""
    is_queued = Q(status=Match.Status.QUEUED) & (Q(round=None) | Q(attempt__gt=1))
    unfinished = Match.objects.filter(status__in=(Match.Status.QUEUED, Match.Status.STARTED))
    return unfinished.filter(is_queued | Q(freed__isnull=False)).values_list("pk", flat=True)[:1]


@Prepared
def _freed(asker: _Asker) -> QuerySet[Match]:
    freed = asker.offered(()).filter(status=Match.Status.STARTED, freed__isnull=False)
    return freed.exclude(competition__status=Status.FROZEN).select_related("lease").order_by("pk")


@Prepared
def _oldest(asker: _Asker, kind: str, *, kept: list[int]) -> QuerySet[Match]:
    return _first_not_taken(asker.offered(kept).filter(kind=kind).order_by("pk"))


@Prepared
def _playing(is_trusted: bool, games: tuple[int, ...]) -> QuerySet[Competition]:
    active = Entry.objects.filter(competition=OuterRef("pk"), is_active=True).values("competition")
    size = Subquery(active.annotate(count=Count("pk")).values("count"))
    return open_for_claims(games, is_trusted=is_trusted).defer("rules").annotate(size=size).order_by("pk")


@Prepared
def _lately_served() -> QuerySet[Match, int]:
    latest = Match.objects.filter(kind=Match.Kind.COMPETITION, started__isnull=False).order_by("-started")
    return latest.values_list("competition", flat=True)[:RECENT_MATCHES]


def _free(asker: _Asker, *, round: int, kept: list[int], locked: list[int]) -> QuerySet[Match]:
    """Matches that lock bots are the hardest to fit in, so they go first."""
    queued = asker.offered(kept).filter(status=Match.Status.QUEUED, round=round)
    return without(queued, locked).order_by("-data_users", "pk")


@Prepared
def _candidates(asker: _Asker, **which: Any) -> QuerySet[Match, tuple[int, int]]:
    return _free(asker, **which).values_list("pk", "data_users")[:CANDIDATES]


@Prepared
def _any_not_taken(asker: _Asker, **which: Any) -> QuerySet[Match]:
    return _first_not_taken(_free(asker, **which))


@Prepared
def _last_starts(*, matches: list[int]) -> QuerySet[Participation, tuple[int, datetime | None]]:
    seats = Participation.objects.filter(match__in=matches).order_by()
    return seats.values_list("match").annotate(Max("bot__last_started"))


@Prepared
def _if_not_taken(*, number: int) -> QuerySet[Match]:
    return _first_not_taken(Match.objects.filter(pk=number))


def _first_not_taken(matches: QuerySet[Match]) -> QuerySet[Match]:
    # PostgreSQL checks the status again of a row that another claim has just started.
    queued = matches.filter(status=Match.Status.QUEUED).select_related("lease", "map__file")
    return queued.select_for_update(skip_locked=True, of=["self"])[:1]
