"""A token costs a credit. A claim holds each seat's budget, and the result charges what was used of it."""

from collections.abc import Sequence

from django.db.models import QuerySet

from arena_games.catalog import builtin_games
from arena_server.credits.ledger import funds_of, post
from arena_server.credits.models import Hold, Line
from arena_server.models import Game, Lock, Match, Participation, Result, lock
from arena_server.models.prepared import Prepared, delete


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
    payers = [match.requested_by_id or seat.bot.owner_id for seat in seats]
    lock(Lock.FUNDS, *payers)
    # Whoever pays for several seats gives them the same.
    each = {payer: min(most, funds_of(payer).available // payers.count(payer)) for payer in set(payers)}
    Hold.objects.bulk_create(
        Hold(seat=seat, user_id=payer, amount=each[payer])
        for seat, payer in zip(seats, payers, strict=True)
        if each[payer]
    )


def settle(result: Result, **_: object) -> None:
    holds = _holds(match=result.match_id)
    lock(Lock.FUNDS, *(held.user_id for held in holds))
    for held in holds:
        # A reply can run past the budget, and a client can misreport. Neither overdraws the payer.
        if (cost := min(_tokens_used(result, held.seat), held.amount)) > 0:
            about = {"seat": held.seat, "bot": held.seat.bot}
            post(held.user_id, Line.Kind.MODEL_USE, -cost, "", **about)
            if held.seat.was_lost_by_platform:
                post(held.user_id, Line.Kind.MODEL_REFUND, cost, "The game or the platform failed.", **about)
    delete(Hold, [held.pk for held in holds])


@Prepared
def _holds(*, match: int) -> QuerySet[Hold]:
    return Hold.objects.filter(seat__match=match).select_related("seat__bot").order_by("seat__seat")


def _tokens_used(result: Result, seat: Participation) -> int:
    """A verdict has the figures of the client's last attempt alone, so earlier ones cost nothing."""
    verdict = result.parsed_verdict
    use = verdict.seats[seat.seat - 1].model_use if verdict and len(verdict.seats) >= seat.seat else None
    return use.total_tokens if use else 0
