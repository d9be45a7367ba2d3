"""A seat's page, and its ticket."""

from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from arena_core.bots import REMOTE_TYPES
from arena_server.api.callers import Caller
from arena_server.api.refusing import authors_endpoint
from arena_server.api.rest.replies import Json
from arena_server.ladder.refusals import RefusedError
from arena_server.live import tickets
from arena_server.models import Match, Participation, User
from arena_server.website.visitors import SignedIn


@require_safe
@never_cache
@login_required
def seat_page(request: SignedIn, pk: int, seat: int) -> HttpResponse:
    own = _seat(request.user, pk, seat)
    if not (role := tickets.role_at(own, request.user)):
        raise Http404
    if own.match.status == Match.Status.FINISHED:
        return redirect("match", pk)
    return render(request, "live/seat.html", {"seat": own, "match": own.match, "role": role})


@require_POST
@login_required
def ticket_for_a_page(request: SignedIn, pk: int, seat: int) -> JsonResponse:
    try:
        return JsonResponse({"ticket": tickets.issue(_seat(request.user, pk, seat), request.user)})
    except RefusedError as refusal:
        return JsonResponse({"detail": str(refusal)}, status=409)


@authors_endpoint("POST")
def ticket(caller: Caller, pk: int, seat: int) -> Json:
    return {"ticket": tickets.issue(_seat(caller.user, pk, seat), caller.user)}


@authors_endpoint("GET")
def seats_in_play(caller: Caller) -> Json:
    return {
        "seats": [
            {"match": own.match_id, "seat": own.seat, "bot": own.bot.name} for own in waiting_for(caller.user)
        ]
    }


def waiting_for(user: User) -> list[Participation]:
    """Their remote seats in the matches that have started."""
    started = Match.objects.filter(status=Match.Status.STARTED).values("pk")
    own = Q(bot__owner=user) | Q(bot__in=user.team_bot_ids)
    seats = Participation.objects.filter(own, match__in=started, bot__type__in=REMOTE_TYPES)
    return list(seats.select_related("bot", "match__game"))


def _seat(user: User, pk: int, seat: int) -> Participation:
    return get_object_or_404(
        Participation.objects.visible_to(user).select_related("match", "bot"), match=pk, seat=seat
    )
