"""What the player in a page asks for, and the stream."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from arena_server.authors import materials
from arena_server.files import downloads
from arena_server.live import viewers
from arena_server.models import Competition, Match
from arena_server.models.matches import listed_seats
from arena_server.reports.matches import latest_numbers, running_numbers
from arena_server.watching import news, sandbox
from arena_server.watching.favourites import queued_numbers
from arena_server.watching.frames import frames_after
from arena_server.watching.models import Frame
from arena_server.watching.notes import has_notes, notes_for
from arena_server.watching.viewers import can_be_streamed, has_viewer

FRAMES_AN_ANSWER = 500
MAX_REPLAY_BYTES = 32 * 2**20
STREAMED = 30


class _Query(forms.Form):
    attempt = forms.IntegerField(required=False, min_value=0, max_value=2**15)
    frames = forms.IntegerField(required=False, min_value=0, max_value=2**30)
    competition = forms.IntegerField(required=False, min_value=1, max_value=2**53)
    match = forms.IntegerField(required=False, min_value=1, max_value=2**53)


def _number(request: HttpRequest, name: str) -> int:
    query = _Query(request.GET)
    return int(query.cleaned_data[name] or 0) if query.is_valid() else 0


@require_safe
@xframe_options_sameorigin
@cache_control(max_age=300)
def viewer(request: HttpRequest, game: str) -> HttpResponse:
    if not has_viewer(game):
        raise Http404
    page = materials.read(game, materials.VIEWER) or sandbox.TEXT_VIEWER.read_bytes()
    return HttpResponse(page, headers=sandbox.HEADERS)


@require_safe
@never_cache
def state(request: HttpRequest, pk: int) -> JsonResponse:
    matches = Match.objects.visible_to(request.user).select_related("game", "competition")
    match = get_object_or_404(matches.prefetch_related(listed_seats()), pk=pk)
    game = match.game.name
    answer: dict[str, Any] = {
        "status": match.shown_status,
        "names": [bot.name for bot in match.bots],
        "title": match.competition.name if match.competition else game,
        "game": game,
        "viewer": reverse("viewer", args=[game]) if has_viewer(game) else None,
    }
    if match.status != Match.Status.FINISHED:
        known = _number(request, "attempt"), _number(request, "frames")
        attempt, first, frames = (0, 0, []) if match.freed else frames_after(match, *known, FRAMES_AN_ANSWER)
        socket = viewers.path_for(match, attempt, first + len(frames))
        return JsonResponse(answer | {"attempt": attempt, "first": first, "frames": frames, "socket": socket})
    replay = downloads.replay(match.result)
    is_small = replay.file and replay.file.size_bytes <= MAX_REPLAY_BYTES
    url = replay.url_at_the_arena(request) if is_small else None  # A page may fetch from nowhere else.
    path = url and url.removeprefix(request.build_absolute_uri("/").rstrip("/"))
    answer |= {"notes": reverse("match-notes", args=[pk])} if has_notes(match) else {}
    return JsonResponse(answer | {"replay": path, "outcome": news.outcome(match)})


@require_safe
@never_cache
def notes(request: HttpRequest, pk: int) -> JsonResponse:
    match = get_object_or_404(Match.objects.visible_to(request.user), pk=pk, status=Match.Status.FINISHED)
    seats = [[note.to_wire() for note in its_own] for its_own in notes_for(request.user, match)]
    return JsonResponse({"steps": match.result.game_steps, "seats": seats})


@require_safe
def stream(request: HttpRequest) -> HttpResponse:
    playlist = f"{reverse('playlist')}?competition={_number(request, 'competition') or ''}"
    only = reverse("match-state", args=[number]) if (number := _number(request, "match")) else ""
    context = {"playlist": playlist, "only": only, "name": settings.OPTIONS.name}
    return render(request, "watching/stream.html", context)


@require_safe
@never_cache
def playlist(request: HttpRequest) -> JsonResponse:
    """The states of what is worth showing: queued favourites, live matches, and then the latest replays."""
    viewer, number = request.user, _number(request, "competition")
    competition = get_object_or_404(Competition.objects.visible_to(viewer), pk=number) if number else None
    running, latest = (
        numbers(viewer, competition, STREAMED) for numbers in (running_numbers, latest_numbers)
    )
    have_frames = set(Frame.objects.filter(match__in=running, number=0).values_list("match", flat=True))
    live = [number for number in reversed(running) if number in have_frames]
    numbers = dict.fromkeys([*queued_numbers(viewer, competition), *live, *latest])
    found = Match.objects.select_related("game", "result").in_bulk(list(numbers))
    shown = [number for number in numbers if number in found and can_be_streamed(found[number])]
    return JsonResponse({"matches": [reverse("match-state", args=[number]) for number in shown]})
