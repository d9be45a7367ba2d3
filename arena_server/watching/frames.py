"""A running match's frames. They come over its channel, or from a released client by a route of their own."""

from functools import partial
from typing import Annotated, Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.csrf import csrf_exempt
from pydantic import Field, ValidationError

from arena_core.channel import MAX_ATTEMPTS_A_CLAIM, Frames
from arena_core.model import first_mistake
from arena_server.api.callers import Caller
from arena_server.api.rest.endpoints import detail, endpoint
from arena_server.live import bus, topics
from arena_server.models import Match, Result
from arena_server.models.prepared import Prepared
from arena_server.watching.models import Frame


class Batch(Frames):
    claim_id: str | None = None
    attempt: Annotated[int, Field(ge=1, le=MAX_ATTEMPTS_A_CLAIM)]


@csrf_exempt
@endpoint("POST")
def add_frames(caller: Caller, pk: int) -> HttpResponseBase:
    if get_object_or_404(Match.objects.visible_to(caller.user), pk=pk).assigned_to_id != caller.user.pk:
        raise PermissionDenied("Match is not assigned to this arena client.")
    try:
        batch = Batch.model_validate_json(caller.request.body)
    except ValidationError as error:
        return detail(first_mistake(error), 400)
    if not store(pk, batch.claim_id, batch.attempt, batch, client=caller.user.pk):
        return detail("The match has ended, or is held under another claim.", 409)
    return HttpResponse(status=204)


@transaction.atomic
def store(number: int, claim_id: str | None, attempt: int, batch: Frames, client: int | None = None) -> bool:
    """False if the claim has ended. A client that names none is known by its id."""
    # Locked, so that none arrives just after the result has cleared them away.
    match = _started.first(number=number)
    if not match or claim_id not in (None, match.claim_id) or client not in (None, match.assigned_to_id):
        return False
    if not match.is_withheld:
        rows = (
            Frame(match_id=number, attempt=_overall(match, attempt), number=at, text=text.replace("\0", ""))
            for at, text in enumerate(batch.frames, batch.first)
        )
        Frame.objects.bulk_create(rows, ignore_conflicts=True)
        transaction.on_commit(partial(bus.announce, topics.of_match(number)))
    return True


def count_stored(match: Match, attempt: int) -> int:
    return Frame.objects.filter(match=match, attempt=_overall(match, attempt)).count()


@Prepared
def _started(*, number: int) -> QuerySet[Match]:
    started = Match.objects.filter(pk=number, status=Match.Status.STARTED).select_related("lease")
    return started.select_for_update(of=["self"])


def _overall(match: Match, attempt: int) -> int:
    """Each client counts its attempts from 1, and a viewer must take them for later ones."""
    earlier_claims = match.lease.number - 1 if hasattr(match, "lease") else 0
    return earlier_claims * MAX_ATTEMPTS_A_CLAIM + attempt


def frames_after(match: Match, attempt: int, count: int, limit: int) -> tuple[int, int, list[str]]:
    """The latest attempt, and its frames from the first that a viewer with `count` of `attempt` lacks."""
    latest = _latest_attempt.first(match=match.pk) or 0
    first = count if attempt == latest else 0
    texts: list[str] = []
    for number, text in _stretch(match=match.pk, attempt=latest, first=first, end=first + limit):
        if number != first + len(texts):  # A frame may build on the one before.
            break
        texts.append(text)
    return latest, first, texts


@Prepared
def _latest_attempt(*, match: int) -> QuerySet[Frame, int]:
    return Frame.objects.filter(match=match).order_by("-attempt").values_list("attempt", flat=True)[:1]


@Prepared
def _stretch(*, match: int, attempt: int, first: int, end: int) -> QuerySet[Frame, tuple[int, str]]:
    frames = Frame.objects.filter(match=match, attempt=attempt, number__gte=first, number__lt=end)
    return frames.order_by("number").values_list("number", "text")


def forget(result: Result, **_: Any) -> None:
    if _latest_attempt(match=result.match_id):
        Frame.objects.filter(match=result.match_id).delete()
        transaction.on_commit(partial(bus.announce, topics.of_match(result.match_id)))
