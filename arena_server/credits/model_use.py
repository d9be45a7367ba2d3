"""A token costs a credit. A claim holds each seat's budget, and the result charges what was used of it."""

from collections.abc import Iterator, Sequence

from django.db.models import F, QuerySet

from arena_core.verdict import SeatVerdict
from arena_games.catalog import builtin_games
from arena_server.credits.ledger import collect_debt, funds_of, post
from arena_server.credits.models import Hold, Line, UnusedBudget
from arena_server.models import Game, Lock, Match, Participation, Result, lock
from arena_server.models.prepared import Prepared, delete

UNUSED_BUDGETS_THAT_TELL = 2
"""A trial has that many seats. One other match is too few, as its opponent could resign before any call."""
_CHOSEN = (Match.Kind.REQUESTED, Match.Kind.ROOM)


def seat_tokens(game_id: int) -> int:
    """The most that a seat of this game gets: what staff have set, or else what a built-in game allows."""
    [(name, tokens)] = _budget(game=game_id)
    if tokens is not None:
        return int(tokens)
    builtin = builtin_games().get(name)
    return builtin.spec.limits.models.tokens if builtin and builtin.spec.limits.models else 0


@Prepared
def _budget(*, game: int) -> QuerySet[Game, tuple[str, int | None]]:
    return Game.objects.filter(pk=game).values_list("name", "model_budget__tokens")


def hold(match: Match, seats: Sequence[Participation], **_: object) -> None:
    if not (most := seat_tokens(match.game_id)):
        return
    # Anybody can request a match of any bot, which must not spend its author's credits.
    seats = [seat for seat in seats if not seat.bot.is_remote]
    payers = [seat.seated_by_id or match.requested_by_id or seat.bot.owner_id for seat in seats]
    lock(Lock.FUNDS, *payers)
    holds = []
    for payer in set(payers):
        if available := funds_of(payer).available:
            paid_for = [seat for seat, each in zip(seats, payers, strict=True) if each == payer]
            shares = _shares(paid_for, available, most)
            holds += [Hold(seat=seat, user_id=payer, amount=amount) for seat, amount in shares if amount]
    Hold.objects.bulk_create(holds)


def _shares(seats: list[Participation], available: int, most: int) -> Iterator[tuple[Participation, int]]:
    """Equal ones for those that use models, and then for those that may, out of what is left."""
    users = [seat for seat in seats if seat.bot.uses_models]
    unknown = [seat for seat in seats if not seat.bot.uses_models and not _unused(version=seat.version_id)]
    for group in filter(None, (users, unknown)):
        each = min(most, available // len(group))
        # What rounding leaves would buy no call.
        available = available - each * len(group) if each == most else 0
        yield from ((seat, each) for seat in group)


@Prepared
def _unused(*, version: int) -> QuerySet[UnusedBudget]:
    return UnusedBudget.objects.filter(version=version, times__gte=UNUSED_BUDGETS_THAT_TELL)


def settle(result: Result, **_signal: object) -> None:
    holds = _holds(match=result.match_id)
    lock(Lock.FUNDS, *(held.user_id for held in holds))
    for held in holds:
        # A reply can run past the budget, and a client can misreport. Neither overdraws the payer.
        if (cost := min(_tokens_used(result, held.seat), held.amount)) > 0:
            about = {"seat": held.seat, "bot": held.seat.bot}
            post(held.user_id, Line.Kind.MODEL_USE, -cost, "", **about)
            if held.seat.was_lost_by_platform:
                post(held.user_id, Line.Kind.MODEL_REFUND, cost, "The game or the platform failed.", **about)
        elif _left_its_budget_unused(result, held.seat):
            unused, _ = UnusedBudget.objects.get_or_create(version_id=held.seat.version_id)
            UnusedBudget.objects.filter(pk=unused.pk).update(times=F("times") + 1)
    delete(Hold, [held.pk for held in holds])
    for payer in {held.user_id for held in holds}:
        collect_debt(payer)


@Prepared
def _holds(*, match: int) -> QuerySet[Hold]:
    return Hold.objects.filter(seat__match=match).select_related("seat__bot").order_by("seat__seat")


def _tokens_used(result: Result, seat: Participation) -> int:
    """A verdict has the figures of the client's last attempt alone, so earlier ones cost nothing."""
    figures = _figures_of(result, seat)
    return figures.model_use.total_tokens if figures and figures.model_use else 0


def _left_its_budget_unused(result: Result, seat: Participation) -> bool:
    """Whoever requests a match can choose an opponent that ends it before any call, so those show nothing."""
    if seat.bot.uses_models or not seat.version_id or result.match.kind in _CHOSEN:
        return False
    verdict, figures = result.parsed_verdict, _figures_of(result, seat)
    return bool(verdict and verdict.is_whole_game and figures and figures.model_use is not None)


def _figures_of(result: Result, seat: Participation) -> SeatVerdict | None:
    verdict = result.parsed_verdict
    return verdict.seats[seat.seat - 1] if verdict and len(verdict.seats) >= seat.seat else None
