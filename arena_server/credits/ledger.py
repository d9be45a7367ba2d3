"""Reads and writes balances. Write `exclusively` or with `Lock.FUNDS`, or two may spend the same credits."""

from dataclasses import dataclass

from django.db.models import Model, QuerySet, Subquery, Sum

from arena_server.credits.models import MAX_CREDITS, Hold, Line
from arena_server.ladder.refusals import RefusedError
from arena_server.models import User
from arena_server.models.prepared import Prepared


@dataclass(frozen=True)
class Funds:
    balance: int
    held: int

    @property
    def available(self) -> int:
        return self.balance - self.held

    def __str__(self) -> str:
        held = f", and running matches hold {self.held:,} more" if self.held else ""
        return f"{self.available:,} available{held}"


def funds_of(user_id: int) -> Funds:
    [(balance, held)] = _funds(user=user_id)
    return Funds(balance or 0, held or 0)


@Prepared
def _funds(*, user: int) -> QuerySet[User, tuple[int | None, int | None]]:
    """One query, so that a result that commits meanwhile is seen whole or not at all."""
    latest = Line.objects.filter(user=user).order_by("-pk").values("balance")[:1]
    holds = Hold.objects.filter(user=user).values("user").annotate(sum=Sum("amount")).values("sum")
    return User.objects.filter(pk=user).values_list(Subquery(latest), Subquery(holds))


def post(user_id: int, kind: Line.Kind, amount: int, note: str, **about: Model | None) -> Line:
    balance = funds_of(user_id).balance + amount
    return Line.objects.create(user_id=user_id, kind=kind, amount=amount, balance=balance, note=note, **about)


def grant(user: User, amount: int, note: str = "", by: User | None = None) -> Line:
    """Below 0 it takes credits back, which is how a mistake is corrected."""
    ensure_grantable(user, amount, note)
    return post(user.pk, Line.Kind.GRANT, amount, note, granted_by=by)


def ensure_grantable(user: User, amount: int, note: str) -> None:
    if user.is_client:
        raise RefusedError(f"{user} is an arena client, which pays for nothing. Name a bot author.")
    if not 0 < abs(amount) <= MAX_CREDITS:
        raise RefusedError(f"Give from 1 to {MAX_CREDITS:,} credits at a time.")
    if len(note) > 200 or not note.isprintable():
        raise RefusedError("A note is one line of at most 200 characters. Shorten it.")
    if (funds := funds_of(user.pk)).available + amount < 0:
        raise RefusedError(f"{-amount:,} credits cannot be taken back: {user} has {funds}. Take fewer.")
