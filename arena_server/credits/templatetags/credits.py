from typing import Any

from django import template

from arena_server.credits.forecast import forecast
from arena_server.credits.models import Line, Stakes
from arena_server.credits.prizes import prize_by_place
from arena_server.models import Bot, Competition

MAX_WINNERS_SHOWN = 100

register = template.Library()


@register.filter
def figure(amount: int, sign: str = "") -> str:
    return f"{amount:{sign},}".replace("-", "\N{MINUS SIGN}")


@register.inclusion_tag("credits/stakes.html")
def stakes_of(competition: Competition) -> dict[str, Any]:
    stakes: Stakes | None = getattr(competition, "stakes", None)
    if not stakes:
        return {}
    offered = prize_by_place(stakes.prize_pool, stakes.shares, range(1, len(stakes.shares) + 1))
    paid = Line.objects.filter(competition=competition, kind=Line.Kind.PRIZE).select_related("bot")
    return {
        "stakes": stakes,
        "offered": [(place, prize) for place, prize in offered.items() if prize],
        "paid": paid.order_by("pk")[:MAX_WINNERS_SHOWN],
    }


@register.inclusion_tag("credits/forecast.html")
def likely_cost(bot: Bot, competition: Competition) -> dict[str, Any]:
    return {"cost": forecast(bot, competition)}
