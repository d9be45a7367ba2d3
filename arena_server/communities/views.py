"""What other sites embed is what a stranger may see, whoever asks, since anybody can frame or cache it."""

from csp.decorators import csp_replace
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST, require_safe

from arena_server.communities.linking import set_link
from arena_server.ladder.calendar import catch_up
from arena_server.ladder.standings import standings_of
from arena_server.models import Competition, Game
from arena_server.website.paging import number
from arena_server.website.visitors import SignedIn, showing_refusals, visible_competition

USUAL_ROWS, MAX_ROWS = 10, 100
_PIXELS_A_LETTER, _MARGIN_PIXELS = 7, 12

cached = cache_control(public=True, max_age=60)


@require_safe
@cached
def badge(request: HttpRequest, pk: int | None = None, game: str = "") -> HttpResponse:
    competition = _shown(pk, game)
    leaders = [row.name for row in standings_of(competition) if row.rank == 1] if competition else []
    if competition and leaders:
        deed = "won by" if competition.ended else "led by"
        news = f"{deed} {leaders[0]}{f' and {len(leaders) - 1} more' if leaders[1:] else ''}"
    else:
        news = "closed" if competition and competition.ended else "no leader yet"
    label = f"{game} at {settings.OPTIONS.name}" if game else str(competition)
    left, right = (_PIXELS_A_LETTER * len(text) + _MARGIN_PIXELS for text in (label, news))
    context = {"label": label, "news": news, "left": left, "right": right}
    return HttpResponse(render_to_string("communities/badge.svg", context), "image/svg+xml")


@require_safe
@cached
@csp_replace({"frame-ancestors": ["*"]})
def embed(request: HttpRequest, pk: int | None = None, game: str = "") -> HttpResponse:
    competition, count = _shown(pk, game), min(number(request, "rows") or USUAL_ROWS, MAX_ROWS)
    context = {
        "competition": competition,
        "rows": standings_of(competition)[:count] if competition else [],
        "site": settings.OPTIONS.name,
    }
    return HttpResponse(render_to_string("communities/embed.html", context))


@require_POST
@login_required
def link(request: SignedIn, pk: int) -> HttpResponse:
    competition = visible_competition(request, pk)
    with showing_refusals(request):
        set_link(request.user, competition, request.POST.get("community", ""), request.POST.get("url", ""))
        messages.success(request, "Saved.")
    return redirect("host", pk)


def _shown(pk: int | None, game: str) -> Competition | None:
    """For a game, the competition that has played last, of those that go on if any do."""
    catch_up()
    public = Competition.objects.visible_to(AnonymousUser()).defer("rules")
    if pk is not None:
        return get_object_or_404(public, pk=pk)
    of_game = public.filter(game=get_object_or_404(Game, name=game if game.isprintable() else ""))
    return of_game.order_by(
        F("ended").desc(nulls_first=True), F("last_played").desc(nulls_last=True), "-pk"
    ).first()
