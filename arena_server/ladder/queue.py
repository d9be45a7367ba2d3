"""Matches that wait for a client, and which of them may start.

Call what writes `exclusively`, or with the lock of the match's competition.
"""

import random
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.wakeups import announce_work
from arena_server.models import Bot, BotVersion, Competition, Entry, Map, Match, Participation, Round, User
from arena_server.models.prepared import Prepared

Roster = list[list[int]]
"""The ids of a round's entries, in the groups that its schedule has."""


class Lineup(NamedTuple):
    entry_ids: Sequence[int]
    shared_seed: int | None = None


class Draft(NamedTuple):
    match: Match
    seats: Sequence[Participation]


class Fixture(NamedTuple):
    """One match of a round, before it is queued."""

    entries: Sequence[Entry]
    series_id: int | None = None
    shared_seed: int | None = None


def queue_requested(
    bots: Sequence[Bot],
    maps: Sequence[Map],
    *,
    requested_by: User,
    count: int = 1,
    competition: Competition | None = None,
) -> list[Match]:
    """They play each bot's latest version, and read Bot Data without saving it."""
    if len(bots) not in (game := bots[0].game).seats.allowed:
        raise RefusedError(f"{game} takes {game.seats}, and was given {len(bots)}.")
    facts = {"kind": Match.Kind.REQUESTED, "requested_by": requested_by, "is_charged": True}
    return _insert(_draft(list(map(reading_seat, bots)), maps, competition, **facts) for _ in range(count))


def queue_for_room(seats: Sequence[Participation], settings: dict[str, str], charged: User | None) -> Match:
    """It counts as a request of `charged`."""
    facts = {"own_settings": settings, "requested_by": charged, "is_charged": charged is not None}
    return _insert([_draft(seats, (), None, kind=Match.Kind.ROOM, **facts)])[0]


def queue_trial(version: BotVersion, competition: Competition) -> Match:
    """The version plays itself, so it needs no opponent, tries every seat and has nobody else to blame."""
    seats = [reading_seat(version.bot, version) for _ in range(competition.seats)]
    return _insert([_draft(seats, list(competition.maps.all()), competition, kind=Match.Kind.TRIAL)])[0]


def queue_in_round(round: Round, fixtures: Iterable[Fixture]) -> list[Match]:
    maps = list(round.competition.maps.order_by("pk"))

    def draft(fixture: Fixture) -> Draft:
        seats, seed = list(map(_ranked_seat, fixture.entries)), fixture.shared_seed
        if seed is None:
            return _draft(seats, maps, round.competition, round=round, series_id=fixture.series_id)
        for seat in seats:
            seat.saves_data = False  # Its author could read the seed's problem in it.
            seat.version_id = seat.version_id or seat.bot.ranked_version_id
        its_map = [maps[seed % len(maps)]] if maps else []
        return _draft(seats, its_map, round.competition, round=round, seed=seed, is_withheld=True)

    return _insert(map(draft, fixtures))


def queue_again(lost: Match, seats: Sequence[Participation]) -> Match:
    """As a new match, since clients name theirs by number. A new seed would give a bot a new deal.

    But one whose secrets somebody has seen is spent.
    """
    of_match = ["kind", "map_id", "round_id", "series_id", "requested_by_id", "is_withheld", "own_settings"]
    if not any(seat.is_seen_live for seat in seats):
        of_match.append("seed")
    of_seat = ("bot", "entry_id", "version_id", "uses_data", "saves_data", "is_frozen", "seated_by_id")
    draft = _draft(
        [Participation(**{field: getattr(seat, field) for field in of_seat}) for seat in seats],
        (),
        lost.competition,
        attempt=lost.attempt + 1,
        repeats=lost,
    )
    for field in of_match:
        setattr(draft.match, field, getattr(lost, field))
    Round.objects.filter(pk=lost.round_id or 0).update(size=F("size") + 1)
    return _insert([draft])[0]


def open_to(client: User) -> QuerySet[Match]:
    return Match.objects.all() if client.is_trusted else open_to_any_client()


def open_to_any_client() -> QuerySet[Match]:
    private = ~Q(bot__zip_is_public=True, bot__data_is_public=True)
    return Match.objects.filter(~has_a_seat(private), requires_trusted_client=False)


def has_a_seat(which: Q) -> Q:
    """A condition on matches, from one on participations."""
    return Q(Exists(Participation.objects.filter(which, match=OuterRef("pk"))))


def locked_bots() -> set[int]:
    """The ids of the bots whose Bot Data a running match will replace."""
    return set(_locked())


@Prepared
def _locked() -> QuerySet[Participation, int]:
    running = Match.objects.filter(status=Match.Status.STARTED, data_users__gt=0).values("pk")
    saving = Participation.objects.filter(match__in=running, saves_data=True)
    return saving.order_by().values_list("bot", flat=True)


def without(matches: QuerySet[Match], bots: Collection[int]) -> QuerySet[Match]:
    return matches.filter(~has_a_seat(Q(bot__in=bots))) if bots else matches


def seats_to_change(match: Match) -> list[Participation]:
    """In order, with their entries and bots. No other transaction changes those bots until this one ends."""
    seats = sorted(_seats_by_bot(match=match.pk), key=lambda seat: seat.seat)
    for seat in seats:
        seat.match = match
    return seats


@Prepared
def _seats_by_bot(*, match: int) -> QuerySet[Participation]:
    seats = Participation.objects.filter(match=match).select_related("bot", "entry").defer("bot__biography")
    return seats.order_by("bot_id").select_for_update(of=["bot"], no_key=True)


def has_fixed_data(bot: Bot) -> bool:
    """Its author may not change it while it is locked, nor before a repeat whose deal they may have seen."""
    repeats = Match.objects.filter(status=Match.Status.QUEUED, attempt__gt=1, round__isnull=False)
    awaits_repeat = bot.participations.filter(match__in=repeats.values("pk"), saves_data=True).exists()
    return awaits_repeat or bot.pk in locked_bots()


def reading_seat(bot: Bot, version: BotVersion | None = None) -> Participation:
    return Participation(bot=bot, version=version, uses_data=bot.data_enabled, saves_data=False)


def _ranked_seat(entry: Entry) -> Participation:
    """Whether it uses and saves Bot Data is fixed now. Frozen data is never saved, so no order matters."""
    seat = Participation(bot=entry.bot, entry=entry, version_id=entry.frozen_version_id)
    seat.is_frozen = entry.frozen_version_id is not None
    seat.uses_data = entry.frozen_data_id is not None if seat.is_frozen else entry.bot.data_enabled
    seat.saves_data = seat.uses_data and not seat.is_frozen
    return seat


def _draft(
    seats: Sequence[Participation], maps: Sequence[Map], competition: Competition | None, **facts: Any
) -> Draft:
    for number, seat in enumerate(seats, 1):
        seat.seat, seat.opponent_id = number, seats[number % 2].bot_id if len(seats) == 2 else None
    match = Match(
        game_id=seats[0].bot.game_id,
        seat_count=len(seats),
        map=random.choice(maps) if maps else None,
        competition=competition,
        requires_trusted_client=competition is not None and competition.requires_trusted_client,
        data_users=sum(seat.saves_data for seat in seats),
        **facts,
    )
    return Draft(match, seats)


def _insert(drafts: Iterable[Draft]) -> list[Match]:
    drafts = list(drafts)
    matches = Match.objects.bulk_create([draft.match for draft in drafts], batch_size=1000)
    for match, seats in drafts:
        for seat in seats:
            seat.match = match
    Participation.objects.bulk_create([seat for draft in drafts for seat in draft.seats], batch_size=1000)
    if matches:
        announce_work()
    return matches
