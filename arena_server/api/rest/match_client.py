"""/api/arenaclient/v2/: the match client's calls, as the site had them before GraphQL."""

from contextlib import ExitStack
from typing import Any

import structlog
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404

from arena_server.api.callers import Caller
from arena_server.api.rest.endpoints import detail, endpoint, json_response
from arena_server.api.rest.forms import ResultForm, StatusForm
from arena_server.api.rest.replies import Json, claim_json
from arena_server.api.result_types import ending_of
from arena_server.files import downloads
from arena_server.files.sending import send
from arena_server.ladder import results
from arena_server.ladder.backlog import backlog
from arena_server.ladder.claims import claim
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.slots import Slot
from arena_server.models import Match, Participation, Result, StoredFile, User
from arena_server.models.files import release

MAX_GAMES = 100

log = structlog.get_logger()


@endpoint("POST")
def next_match(caller: Caller, whole_map: bool) -> Json | HttpResponse:
    _admit(caller)
    try:
        match = claim(Slot(caller.token)) if caller.user.is_client else None
    except RefusedError as refusal:
        return detail(str(refusal), 200)
    if not match:
        return detail("No game available for client.", 200)
    return claim_json(match, caller, whole_map=whole_map)


@endpoint("GET")
def waiting_matches(caller: Caller) -> Json:
    _admit(caller)
    games = caller.request.GET.get("games", "").split(",")[:MAX_GAMES]
    return {"matches": backlog(caller.user, [game for game in games if game.isprintable() and game])}


@endpoint("GET")
def bot_zip(caller: Caller, match: int, seat: int) -> HttpResponseBase:
    found = _seat(caller, match, seat)
    if not found.bot.shows_zip_to(caller.user):
        raise PermissionDenied("You cannot download that bot zip.")
    is_playing = found.match.is_being_played_by(caller.user)
    zip = downloads.seat_zip(found) if is_playing else downloads.bot_zip(found.bot)
    return send(caller.request, zip, "application/zip")


@endpoint("GET")
def bot_data(caller: Caller, match: int, seat: int) -> HttpResponseBase:
    found = _seat(caller, match, seat)
    if not found.bot.shows_data_to(caller.user):
        raise PermissionDenied("You cannot download that bot data.")
    is_playing = found.match.is_being_played_by(caller.user)
    data = downloads.seat_data(found) if is_playing else downloads.bot_data(found.bot)
    return send(caller.request, data, "application/zip")


@endpoint("POST")
def set_status(caller: Caller) -> Json | HttpResponse:
    _admit(caller)
    form = StatusForm.of(caller.request)
    if mistakes := form.mistakes():
        return json_response(mistakes, 400)
    log.info("client status", client=caller.user.username, status=form.cleaned_data["status"])
    return form.cleaned_data


@endpoint("POST")
def submit_result(caller: Caller) -> Json | HttpResponse:
    _admit(caller)
    form = ResultForm.of(caller.request)
    if mistakes := form.mistakes():
        return json_response(mistakes, 400)
    match = Match.objects.visible_to(caller.user).filter(pk=form.cleaned_data["match"]).first()
    if match and match.status == Match.Status.QUEUED:
        return _not_being_played(match)
    if not match or match.assigned_to != caller.user:
        raise ValidationError({"match": results.NOT_ASSIGNED})
    try:
        return {"result_id": _record(match, caller.user, form).pk}
    except results.AlreadyFinishedError:
        return _not_being_played(match)
    except RefusedError as refusal:
        raise ValidationError({"non_field_errors": str(refusal)}) from None


def _record(match: Match, client: User, form: ResultForm) -> Result:
    given: dict[str, Any] = form.cleaned_data
    with ExitStack() as storing:
        # Before the transaction, so that a large file does not hold up every claim.
        files = {
            field: storing.enter_context(StoredFile.storing(upload.file))
            for field, upload in given.items()
            if upload and field in form.files
        }

        def seat(bot: str) -> results.SeatSubmission:
            return results.SeatSubmission(
                avg_step_seconds=given[f"{bot}_avg_step_time"],
                tags=given[f"{bot}_tags"],
                log=files.get(f"{bot}_log"),
                data=files.get(f"{bot}_data"),
            )

        submission = results.Submission(
            ending=ending_of(given["type"]),
            game_steps=given["game_steps"],
            client=client,
            replay=files.get("replay_file"),
            client_log=files.get("arenaclient_log"),
            seats=(seat("bot1"), seat("bot2")),
            verdict=given["verdict"],
            claim_id=given["claim_id"],
        )
        result = results.record(match, submission)
        release(*files.values())  # Bot Data that its seat does not save.
    return result


def _not_being_played(match: Match) -> HttpResponse:
    """A 500 is odd for a refusal, but it is what clients of the site know."""
    return detail(f"Unable to log result: Bot {match.bots[0].name} is not currently in this match!", 500)


def _seat(caller: Caller, match: int, seat: int) -> Participation:
    _admit(caller)
    seats = Participation.objects.visible_to(caller.user).select_related("match", "bot__zip", "bot__data")
    return get_object_or_404(seats, match__pk=match, seat=seat)


def _admit(caller: Caller) -> None:
    if not (caller.user.is_client or caller.user.is_staff):
        raise PermissionDenied("You do not have permission to perform this action.")
