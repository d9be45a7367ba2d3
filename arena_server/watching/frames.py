"""Takes a running match's frames from the client that plays it."""

from typing import Annotated, Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.csrf import csrf_exempt
from pydantic import Field, ValidationError

from arena_core.lines import MAX_FRAME_CHARACTERS
from arena_core.model import Model, first_mistake
from arena_server.api.callers import Caller
from arena_server.api.rest.endpoints import detail, endpoint
from arena_server.ladder.results import is_claimed_by
from arena_server.models import Match, Result
from arena_server.models.prepared import Prepared
from arena_server.watching.models import Frame

MAX_FRAMES = 200_000
MAX_ATTEMPTS_A_CLAIM = 100


class Batch(Model):
    claim_id: str | None = None
    attempt: Annotated[int, Field(ge=1, le=MAX_ATTEMPTS_A_CLAIM)]
    first: Annotated[int, Field(ge=0, le=MAX_FRAMES)]
    frames: Annotated[
        list[Annotated[str, Field(max_length=MAX_FRAME_CHARACTERS)]], Field(max_length=MAX_FRAMES)
    ]


@csrf_exempt
@endpoint("POST")
def add_frames(caller: Caller, pk: int) -> HttpResponseBase:
    if get_object_or_404(Match.objects.visible_to(caller.user), pk=pk).assigned_to_id != caller.user.pk:
        raise PermissionDenied("Match is not assigned to this arena client.")
    try:
        batch = Batch.model_validate_json(caller.request.body)
    except ValidationError as error:
        return detail(first_mistake(error), 400)
    with transaction.atomic():
        # Locked, so that none arrives just after the result has cleared them away.
        match = Match.objects.select_for_update().filter(pk=pk, status=Match.Status.STARTED).first()
        if not match or not is_claimed_by(match, caller.user, batch.claim_id):
            return detail("The match has ended, or is held under another claim.", 409)
        if match.is_withheld:
            return HttpResponse(status=204)
        # Each client counts its attempts from 1, and a viewer must take them for later ones.
        earlier_claims = match.lease.number - 1 if hasattr(match, "lease") else 0
        attempt = earlier_claims * MAX_ATTEMPTS_A_CLAIM + batch.attempt
        rows = (
            Frame(match_id=pk, attempt=attempt, number=number, text=text.replace("\0", ""))
            for number, text in enumerate(batch.frames, batch.first)
        )
        Frame.objects.bulk_create(rows, ignore_conflicts=True)
    return HttpResponse(status=204)


def frames_after(match: Match, attempt: int, count: int, limit: int) -> tuple[int, int, list[str]]:
    """The latest attempt, and its frames from the first that a viewer with `count` of `attempt` lacks."""
    frames = Frame.objects.filter(match=match)
    latest = frames.aggregate(latest=Max("attempt"))["latest"] or 0
    first = count if attempt == latest else 0
    rows = frames.filter(attempt=latest, number__range=(first, first + limit - 1)).order_by("number")
    texts: list[str] = []
    for number, text in rows.values_list("number", "text"):
        if number != first + len(texts):  # A frame may build on the one before.
            break
        texts.append(text)
    return latest, first, texts


def forget(result: Result, **_: Any) -> None:
    if _any_frame(match=result.match_id):
        Frame.objects.filter(match=result.match_id).delete()


@Prepared
def _any_frame(*, match: int) -> QuerySet[Frame, int]:
    return Frame.objects.filter(match=match).values_list("pk", flat=True)[:1]
