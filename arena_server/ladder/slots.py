"""The slots that ask for matches: what each can play, and what those seen lately can between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import reduce
from operator import or_
from threading import Event
from typing import NamedTuple, Self

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from arena_core.abilities import Ability
from arena_core.bots import REMOTE_TYPES, BotType
from arena_server.ladder.queue import has_a_seat, open_to_any_client
from arena_server.models import Competition, Match, SeenSlot, Token
from arena_server.models.prepared import Prepared

REMEMBERED_FOR = timedelta(hours=1)
NOTED_EVERY = timedelta(minutes=1)
# Clients that are started together do not all arrive together.
SETTLED_AFTER = timedelta(minutes=10)


@dataclass(frozen=True)
class Slot:
    """Holds one match at a time. A token has any number, and one of them has no name."""

    token: Token
    name: str = ""
    abilities: Sequence[Ability] = (Ability(),)
    holder: str = ""
    """A client that names itself gets a lease, and must renew it."""
    hung_up: Event = field(default_factory=Event)

    def ability_in(self, game: str) -> Ability | None:
        return _ability_in(game, self.abilities)

    def plays(self, game: str, seat_count: int) -> bool:
        return (ability := self.ability_in(game)) is not None and seat_count in ability.seats


class _Reach(NamedTuple):
    """The matches that an ability covers, in a form that can be a key."""

    bot_types: frozenset[BotType]
    seat_counts: frozenset[int]

    @classmethod
    def of(cls, ability: Ability) -> Self:
        return cls(frozenset(ability.bot_types), frozenset(ability.seats))

    @property
    def condition(self) -> Q:
        lacking = set(BotType) - self.bot_types  # With none, each claim is spared a subquery.
        return Q(seat_count__in=self.seat_counts) & (
            ~has_a_seat(Q(bot__type__in=lacking)) if lacking else Q()
        )


class Fit(NamedTuple):
    """Which of one game's matches suit a slot."""

    own: _Reach
    with_models: frozenset[_Reach]
    """If it has no models, what the clients that have them can play."""

    @classmethod
    def of(cls, ability: Ability, game: str) -> Self:
        others = [] if ability.models else _abilities_in(game, _trusted())
        return cls(_Reach.of(ability), frozenset(_Reach.of(each) for each in others if each.models))

    @property
    def condition(self) -> Q:
        """A bot's calls to models are refused only if no client for it has any."""
        if not self.with_models:
            return self.own.condition
        return self.own.condition & (~has_a_seat(Q(bot__uses_models=True)) | ~_within_any(self.with_models))


def note(slot: Slot) -> None:
    """Call it with the slot's lock."""
    now, abilities = timezone.now(), [ability.to_wire() for ability in slot.abilities]
    known = _seen.first(token=slot.token.pk, name=slot.name, since=now - REMEMBERED_FOR)
    if not known or (known.abilities, known.holder) != (abilities, slot.holder):
        since = known.since if known and known.abilities == abilities else now
        facts = {"holder": slot.holder, "abilities": abilities, "since": since, "seen": now}
        SeenSlot.objects.update_or_create(token=slot.token, name=slot.name, defaults=facts)
    elif known.seen < now - NOTED_EVERY:
        note_again(slot.token, slot.name)


@Prepared
def _seen(*, token: int, name: str, since: datetime) -> QuerySet[SeenSlot]:
    return SeenSlot.objects.filter(token=token, name=name, seen__gte=since)


def note_again(token: Token, name: str) -> None:
    now = timezone.now()
    known = _seen.first(token=token.pk, name=name, since=now - REMEMBERED_FOR)
    if not known or known.seen < now - NOTED_EVERY:
        SeenSlot.objects.filter(token=token, name=name).update(seen=now)


def forget_the_gone() -> None:
    if (gone := SeenSlot.objects.filter(seen__lt=timezone.now() - REMEMBERED_FOR)).exists():
        gone.delete()


def unplayable_types(game: str) -> set[BotType]:
    """Those that none of its clients can start. Until they have settled, nothing can be said."""
    if not _settled_abilities(game):
        return set()
    return set(BotType).difference(
        REMOTE_TYPES, *(ability.bot_types for ability in _abilities_in(game, _seen_lately()))
    )


def unplayable(matches: QuerySet[Match], game: str) -> QuerySet[Match]:
    """Those of that game's whose bots no one client both can and may run."""
    if not (trusted := _settled_abilities(game)):
        return matches.none()
    left_to_any = open_to_any_client().filter(_run_by_any(_abilities_in(game, _seen_lately())))
    # It is no bot's doing that the clients know other numbers of seats. Those matches wait.
    seated = matches.filter(seat_count__in={count for ability in trusted for count in ability.seats})
    return seated.exclude(_run_by_any(trusted)).exclude(Exists(left_to_any.filter(pk=OuterRef("pk"))))


def lacks_a_trusted_client() -> bool:
    """Whether clients are asking, and none of them may play what there is."""
    if _trusted().exists() or not _seen_lately().exists():
        return False
    queued = Match.objects.filter(status=Match.Status.QUEUED)
    playing = Competition.objects.filter(status=Competition.Status.OPEN, entries__is_active=True)
    if open_to_any_client().filter(status=Match.Status.QUEUED).exists():
        return False
    return queued.exists() or playing.filter(requires_trusted_client=True).exists()


def has_another_client(match: Match) -> bool:
    """Whether one besides the client that had the match could play it."""
    holder = match.lease.holder if hasattr(match, "lease") else ""
    others = (
        _trusted().exclude(holder=holder) if holder else _trusted().exclude(token__user=match.assigned_to)
    )
    return _can_any_play(match, others)


def has_a_client(match: Match) -> bool:
    return _can_any_play(match, _trusted())


def _can_any_play(match: Match, slots: QuerySet[SeenSlot]) -> bool:
    needed, abilities = {bot.type for bot in match.bots}, _abilities_in(match.game.name, slots)
    return any(needed <= set(each.bot_types) and match.seat_count in each.seats for each in abilities)


def _run_by_any(abilities: Sequence[Ability]) -> Q:
    return _within_any(frozenset(map(_Reach.of, abilities)))


def _within_any(reaches: frozenset[_Reach]) -> Q:
    return reduce(or_, (reach.condition for reach in reaches), Q(pk__in=[]))


def _settled_abilities(game: str) -> list[Ability]:
    """None while any client is new or has changed, since one leaves out for a while what has just failed."""
    is_changing = _trusted().filter(since__gte=timezone.now() - SETTLED_AFTER).exists()
    return [] if is_changing else _abilities_in(game, _trusted())


def _seen_lately() -> QuerySet[SeenSlot]:
    return SeenSlot.objects.filter(seen__gte=timezone.now() - REMEMBERED_FOR)


def _trusted() -> QuerySet[SeenSlot]:
    """Any other can play only some matches, and could claim what it likes."""
    return _seen_lately().filter(token__user__is_trusted=True, token__user__is_active=True)


def _abilities_in(game: str, slots: QuerySet[SeenSlot]) -> list[Ability]:
    offers = slots.order_by().values_list("abilities", flat=True).distinct()
    found = (_ability_in(game, [Ability.model_validate(each) for each in offer]) for offer in offers)
    return [ability for ability in found if ability]


def _ability_in(game: str, abilities: Sequence[Ability]) -> Ability | None:
    return next((each for each in abilities if each.game in (None, game) and each.seats), None)
