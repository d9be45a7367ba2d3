"""Reads and writes balances. Write `exclusively` or with `Lock.FUNDS`, or two may spend the same credits."""

from dataclasses import dataclass

from django.db.models import Model, QuerySet, Subquery, Sum

from arena_server.credits.models import MAX_CREDITS, Debt, Hold, Line
from arena_server.ladder.refusals import RefusedError
from arena_server.models import User
from arena_server.models.prepared import Prepared


@dataclass(frozen=True)
class Funds:
    balance: int
    held: int
    owed: int = 0

    @property
    def available(self) -> int:
        return max(self.balance - self.held - self.owed, 0)

    def __str__(self) -> str:
        held = f", and running matches hold {self.held:,} more" if self.held else ""
        owed = f", with {self.owed:,} owed for a refunded purchase" if self.owed else ""
        return f"{self.available:,} available{held}{owed}"


def funds_of(user_id: int) -> Funds:
    [figures] = _funds(user=user_id)
    return Funds(*(figure or 0 for figure in figures))


@Prepared
def _funds(*, user: int) -> QuerySet[User, tuple[int | None, int | None, int | None]]:
    """One query, so that a result that commits meanwhile is seen whole or not at all."""
    latest = Line.objects.filter(user=user).order_by("-pk").values("balance")[:1]
    holds = Hold.objects.filter(user=user).values("user").annotate(sum=Sum("amount")).values("sum")
    debt = Debt.objects.filter(user=user).values("amount")
    return User.objects.filter(pk=user).values_list(Subquery(latest), Subquery(holds), Subquery(debt))


def post(user_id: int, kind: Line.Kind, amount: int, note: str, **about: Model | None) -> Line:
    funds = funds_of(user_id)
    balance = funds.balance + amount
    line = Line.objects.create(user_id=user_id, kind=kind, amount=amount, balance=balance, note=note, **about)
    if amount > 0 and funds.owed:
        collect_debt(user_id)
    return line


def take_back_refunded(user_id: int, amount: int) -> None:
    """What is not free is owed, so no balance falls below 0, or below what matches hold."""
    Debt.objects.update_or_create(user_id=user_id, defaults={"amount": funds_of(user_id).owed + amount})
    collect_debt(user_id)


def collect_debt(user_id: int) -> None:
    funds = funds_of(user_id)
    if (amount := min(funds.owed, funds.balance - funds.held)) > 0:
        Debt.objects.filter(user=user_id).update(amount=funds.owed - amount)
        post(user_id, Line.Kind.PURCHASE_REFUND, -amount, "")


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
