from typing import Any

from django import template
from django.conf import settings
from django.db.models import Q
from django.urls import reverse

from arena_server.communities.models import Community
from arena_server.models import Competition

register = template.Library()


@register.inclusion_tag("communities/links.html", takes_context=True)
def communities_of(context: template.RequestContext, of: Competition | str) -> dict[str, Any]:
    """Of a competition, which has its game's too, or of a game by its name."""
    if isinstance(of, str):
        which, kind, page, key = Q(game__name=of), "game", "game", of
    else:
        which, kind, page, key = (
            Q(competition=of) | Q(game=of.game_id),
            "competition",
            "standings",
            str(of.pk),
        )
    absolute = settings.OPTIONS.link if settings.OPTIONS.url else context.request.build_absolute_uri
    routes = {"page": page, "badge": f"{kind}-badge", "embed": f"{kind}-embed"}
    return {
        "communities": Community.objects.filter(which),
        "is_public": isinstance(of, str) or not of.is_private,
        "badge_path": reverse(routes["badge"], args=[key]),
        "embed_path": reverse(routes["embed"], args=[key]),
        **{name: absolute(reverse(route, args=[key])) for name, route in routes.items()},
    }
