"""Matches: played, playing and waiting."""

from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch, prefetch_related_objects
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from arena_core.bots import BotType
from arena_core.verdict import Fault, Verdict
from arena_server.ladder.slots import lacks_a_trusted_client
from arena_server.live.tickets import role_at
from arena_server.models import Competition, Match, Participation, Round, Switches
from arena_server.reports.matches import backlog, queued_matches, running_matches
from arena_server.reports.rounds import progress_of
from arena_server.watching.favourites import favourites_of
from arena_server.watching.news import heading
from arena_server.website.logs import excerpts
from arena_server.website.match_filters import filtered_matches
from arena_server.website.paging import number
from arena_server.website.visitors import SignedIn, visible_competition

_WHOLE = ("game", "competition", "round", "result")
_FAULTS = {
    Fault.NONE: "Nobody's",
    Fault.BOTH: "Both bots'",
    Fault.GAME: "The game's",
    Fault.PLATFORM: "The platform's",
}
COMPETITIONS_IN_QUEUE = 4


def visible_match(request: HttpRequest, pk: int) -> Match:
    shown = Match.objects.visible_to(request.user).defer("round__roster")
    return get_object_or_404(shown.select_related(*_WHOLE, "map", "requested_by", "repeated_as"), pk=pk)


def own_seat(request: HttpRequest, pk: int, seat: int) -> Participation:
    """One whose log the visitor may read."""
    found = get_object_or_404(
        visible_match(request, pk).participations.select_related("bot", "log"), seat=seat
    )
    if not found.shows_log_to(request.user):
        raise Http404
    return found


@require_safe
def latest(request: HttpRequest) -> HttpResponse:
    if wanted := number(request, "number"):
        return redirect("match", wanted)
    return render(request, "website/matches.html", filtered_matches(request))


@require_safe
def of_competition(request: HttpRequest, pk: int) -> HttpResponse:
    competition = visible_competition(request, pk)
    context = {"competition": competition} | filtered_matches(request, competition=competition)
    return render(request, "website/competition_matches.html", context)


@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    viewer = request.user
    unfinished = Round.objects.filter(finished=None).values("competition")
    playing = Competition.objects.visible_to(viewer).filter(pk__in=unfinished).order_by("-pk")
    context = {
        "running": running_matches(viewer, limit=30),
        "queued": queued_matches(viewer, limit=30),
        "backlog": backlog(viewer),
        "progress": [(one, progress_of(one, viewer)) for one in playing[:COMPETITIONS_IN_QUEUE]],
        "lacks_a_trusted_client": lacks_a_trusted_client(),
        "is_paused": not Switches.current().ladder,
    }
    return render(request, "website/queue.html", context)


@require_safe
def match(request: HttpRequest, pk: int) -> HttpResponse:
    shown = visible_match(request, pk)
    result = getattr(shown, "result", None)
    verdict = result.parsed_verdict if result else None
    figures = dict(enumerate(verdict.seats if verdict else (), start=1))
    prefetch_related_objects(
        [shown], Prefetch("participations", Participation.objects.select_related("bot__owner", "version"))
    )
    seats = [
        {
            "seat": seat,
            "figures": figures.get(seat.seat),
            "shows_log": seat.shows_log_to(request.user),
            "role": None if result or seat.bot.type == BotType.REMOTE else role_at(seat, request.user),
        }
        for seat in shown.participations.all()
    ]
    context = {
        "match": shown,
        "result": result,
        "verdict": verdict,
        "heading": heading(shown) if result else None,
        "blamed": _blamed(verdict, shown) if verdict else None,
        "seats": seats,
        "shows_seed": shown.shows_seed_to(request.user),
        "is_favourite": request.user.is_authenticated
        and favourites_of(request.user).filter(match=pk).exists(),
    }
    return render(request, "website/match.html", context)


def _blamed(verdict: Verdict, match: Match) -> str:
    bots = match.bots
    return _FAULTS.get(verdict.fault) or ", ".join(bots[seat - 1].name for seat in verdict.blamed)


@require_safe
@never_cache
@login_required
def log(request: SignedIn, pk: int, seat: int) -> HttpResponse:
    own = own_seat(request, pk, seat)
    return render(
        request, "website/log.html", {"seat": own, "excerpts": excerpts(own.log) if own.log else []}
    )
