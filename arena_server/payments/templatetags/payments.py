from typing import Any

from django import template

from arena_server.payments import providers
from arena_server.payments.models import CreditPack

register = template.Library()


@register.inclusion_tag("payments/packs.html")
def credit_packs() -> dict[str, Any]:
    return {"packs": CreditPack.objects.all() if "polar" in providers.names() else ()}
