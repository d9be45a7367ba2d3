"""The games that the arena is open to, each with its rules and starters."""

import re

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from arena_core.bots import BotType
from arena_games.catalog import builtin_games
from arena_server.authors import materials
from arena_server.authors.games import open_games
from arena_server.models import Game

_TITLE = re.compile(r"\s*# +(.+)")


@require_safe
def games(request: HttpRequest) -> HttpResponse:
    return render(request, "website/games.html", {"games": [_described(name) for name in open_games()]})


@require_safe
def game(request: HttpRequest, name: str) -> HttpResponse:
    is_built_in, is_open = name in builtin_games(), name in open_games()
    if not (is_built_in or is_open):
        raise Http404
    offered = materials.names(name)
    starters = [kind for kind in BotType if materials.starter_name(kind) in offered]
    context = {"game": _described(name), "starters": starters, "is_built_in": is_built_in, "is_open": is_open}
    context["is_registered"] = Game.objects.filter(name=name).exists()
    return render(request, "website/game.html", context)


@require_safe
def starter(request: HttpRequest, name: str, bot_type: str) -> HttpResponse:
    if (archive := materials.read(name, materials.starter_name(bot_type))) is None:
        raise Http404
    disposition = content_disposition_header(True, f"{name}-{bot_type}.zip")
    return HttpResponse(
        archive, headers={"Content-Type": "application/zip", "Content-Disposition": disposition}
    )


def _described(name: str) -> dict[str, str]:
    rules = "\n".join((materials.read(name, materials.RULES) or b"").decode().splitlines())
    title = _TITLE.match(rules)
    rules = rules[title.end() :].lstrip() if title else rules
    return {
        "name": name,
        "title": title[1] if title else name,
        "rules": rules,
        "summary": rules.partition("\n\n")[0],
    }
