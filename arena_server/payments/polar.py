"""Calls Polar, through its SDK. That is an extra, so only an arena that sells imports this."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction

from django.conf import settings
from django.urls import reverse
from polar import PolarError, deserialize, webhooks
from polar.v2026_10 import Polar
from polar.v2026_10.outputs import Order

from arena_core.errors import OutageError
from arena_server.models import User
from arena_server.payments import purchases
from arena_server.payments.models import CreditPack
from arena_server.payments.webhooks import ForgedError, UnreadableError

_PAID = ("paid", "partially_refunded", "refunded")
_EVENTS = frozenset(("order.created", "order.paid", "order.refunded", "order.updated"))
_PAGE = 100


def begin_checkout(buyer: User, pack: CreditPack) -> str:
    """Gives the page on which to pay."""
    with _client() as polar:
        return polar.checkouts.create(
            products=[str(pack.product_id)],
            metadata=purchases.Label.of(buyer, pack).model_dump(),
            success_url=settings.OPTIONS.link(reverse("bought")),
            return_url=settings.OPTIONS.link(reverse("my-credits")),
        ).url


def receive(body: bytes, headers: Mapping[str, str]) -> None:
    secret = settings.OPTIONS.secret("polar_webhook_secret")
    try:
        # Only orders: the SDK takes seconds to build its reader of every event.
        order = webhooks.validate_event(
            body, dict(headers), secret, _EVENTS, lambda event: deserialize(event["data"], Order)
        )
    except webhooks.PolarWebhookVerificationError as error:
        raise ForgedError from error
    except webhooks.PolarWebhookUnknownTypeError:
        return
    except webhooks.PolarWebhookError as error:
        raise UnreadableError from error
    _take(order)


def sweep() -> int:
    """Every order, since one of any age can be refunded. Gives how many were news."""
    with _client() as polar:
        # No webhook tells of a chargeback.
        lost = {dispute.order_id for dispute in polar.disputes.iter_list(status="lost", limit=_PAGE)}
        orders = polar.orders.iter_list(sorting=["created_at"], limit=_PAGE)
        return sum(_take(order, is_charged_back=order.id in lost) for order in orders)


def _take(order: Order, *, is_charged_back: bool = False) -> bool:
    if order.status not in _PAID:
        return False
    is_undone = is_charged_back or order.status == "refunded"
    share = Fraction(1) if is_undone else Fraction(order.refunded_amount, max(order.net_amount, 1))
    return purchases.take(purchases.PaidOrder(order.id, order.product_id, order.metadata, share))


@contextmanager
def _client() -> Iterator[Polar]:
    options = settings.OPTIONS
    token = options.secret("polar_token")
    try:
        with Polar(
            token, environment="sandbox" if options.polar_sandbox else "production", timeout=10
        ) as polar:
            yield polar
    except PolarError as error:
        cause = getattr(error, "status_code", type(error).__name__)  # Its text may quote a customer.
        advice = "If that lasts, check ARENA_SERVER_POLAR_TOKEN, its scopes, and the packs' products."
        raise OutageError("PolarFailed", f"A call to Polar failed ({cause}). {advice}") from None
