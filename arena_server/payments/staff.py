"""What `arenactl server` does with payments."""

from arena_core.errors import InputError
from arena_server.models import audit, exclusively
from arena_server.payments import providers
from arena_server.payments.models import CreditPack
from arena_server.staff.commanding import command, validate


@command()
@exclusively()
def set_pack(product_id: str, credits: int, price: str) -> CreditPack:
    """With no credits, it is no longer offered. A checkout that has begun gives what it promised."""
    pack = CreditPack(product_id=product_id, credits=credits or 1, price=price if credits else "-")
    validate(pack, is_replacing=True)
    CreditPack.objects.filter(product_id=pack.product_id).delete()
    if credits:
        pack.save()
    audit(None, f"Offer {pack}" if credits else f"Stop offering the pack {pack.product_id}")
    return pack


@command()
def sweep() -> dict[str, int]:
    if not providers.names():
        raise InputError("BadSettings", "Neither Polar nor Patreon is set up. See docs/tasks/payments.md.")
    return {name: providers.provider(name).sweep() for name in providers.names()}
