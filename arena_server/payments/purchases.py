"""From what Polar has said of an order to the ledger.

An order only goes one way: it is paid, and then more and more of it is refunded. We keep the furthest that we
have heard of, so news may come in any order, and any number of times.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil

from pydantic import BaseModel, Field, ValidationError

from arena_server.credits import ledger
from arena_server.credits.models import MAX_CREDITS, Line
from arena_server.models import User, exclusively
from arena_server.payments.models import CreditPack, Purchase


class Label(BaseModel):
    """What we write on a checkout, and Polar copies to its order. A buyer cannot change it."""

    arena_user: int = Field(ge=1, lt=2**63)
    arena_user_joined: str
    """Another arena, or this one after a restore, may have given the number to somebody else."""
    arena_credits: int = Field(ge=1, le=MAX_CREDITS)
    arena_product: str

    @classmethod
    def of(cls, buyer: User, pack: CreditPack) -> "Label":
        return cls(
            arena_user=buyer.pk,
            arena_user_joined=buyer.date_joined.isoformat(),
            arena_credits=pack.credits,
            arena_product=str(pack.product_id),
        )


@dataclass(frozen=True)
class PaidOrder:
    id: str
    product_id: str | None
    label: object
    refunded_share: Fraction


def take(order: PaidOrder) -> bool:
    """Says whether it was news. An order that this arena did not begin never is."""
    if not _changed_by(order):  # Most that a sweep finds are not, and need no lock.
        return False
    with exclusively():
        if not (purchase := _changed_by(order)):
            return False
        if purchase.pk is None:
            ledger.post(purchase.user_id, Line.Kind.PURCHASE, purchase.credits, f"Order {order.id}.")
        if (more := _refunded(order, purchase) - purchase.refunded_credits) > 0:
            ledger.take_back_refunded(purchase.user_id, more)
            purchase.refunded_credits += more
        purchase.save()
    return True


def _changed_by(order: PaidOrder) -> Purchase | None:
    if known := Purchase.objects.filter(order_id=order.id).first():
        return known if _refunded(order, known) > known.refunded_credits else None
    try:
        label = Label.model_validate(order.label)
    except ValidationError:
        return None
    buyer = User.objects.filter(pk=label.arena_user).first()
    if buyer and (buyer.date_joined.isoformat(), order.product_id) == (
        label.arena_user_joined,
        label.arena_product,
    ):
        return Purchase(order_id=order.id, user=buyer, credits=label.arena_credits)
    return None


def _refunded(order: PaidOrder, purchase: Purchase) -> int:
    return min(ceil(purchase.credits * order.refunded_share), purchase.credits)
