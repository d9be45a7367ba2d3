"""Files for a browser, which has a cookie and no token. One that it may not have is not found."""

from django.http import Http404, HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.utils.cache import patch_cache_control
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from arena_server.files import downloads
from arena_server.files.sending import send
from arena_server.models import Result
from arena_server.website.pages.matches import own_seat, visible_match
from arena_server.website.visitors import visible_bot


@require_safe
def bot_zip(request: HttpRequest, pk: int) -> HttpResponseBase:
    bot = visible_bot(request, pk)
    return _attachment(request, downloads.bot_zip(bot), allowed=bot.shows_zip_to(request.user))


@require_safe
def bot_data(request: HttpRequest, pk: int) -> HttpResponseBase:
    bot = visible_bot(request, pk)
    return _attachment(request, downloads.bot_data(bot), allowed=bot.shows_data_to(request.user))


@require_safe
def version(request: HttpRequest, pk: int, number: int) -> HttpResponseBase:
    bot = visible_bot(request, pk)
    download = downloads.bot_version(get_object_or_404(bot.versions, number=number))
    return _attachment(request, download, allowed=bot.shows_logs_to(request.user))


@require_safe
def data_version(request: HttpRequest, pk: int, data_id: int) -> HttpResponseBase:
    bot = visible_bot(request, pk)
    download = downloads.data_version(get_object_or_404(bot.data_versions, pk=data_id))
    return _attachment(request, download, allowed=bot.shows_logs_to(request.user))


@require_safe
def replay(request: HttpRequest, pk: int) -> HttpResponseBase:
    return _attachment(request, downloads.replay(_result(request, pk)))


@require_safe
def client_log(request: HttpRequest, pk: int) -> HttpResponseBase:
    return _attachment(request, downloads.client_log(_result(request, pk)))


@require_safe
def bot_log(request: HttpRequest, pk: int, seat: int) -> HttpResponseBase:
    return _attachment(request, downloads.bot_log(own_seat(request, pk, seat)))


def _result(request: HttpRequest, pk: int) -> Result:
    return get_object_or_404(Result, match=visible_match(request, pk))


def _attachment(
    request: HttpRequest, download: downloads.Download, *, allowed: bool = True
) -> HttpResponseBase:
    """Never under a type that a browser would show, since a replay may well be HTML."""
    if not allowed:
        raise Http404
    response: HttpResponseBase
    # A signature is good for GET alone.
    if request.method == "GET" and (url := download.url_at_the_bucket()):
        response = HttpResponseRedirect(url)
    else:
        response = send(request, download, "application/octet-stream")
        response["Content-Disposition"] = content_disposition_header(True, download.file_name) or "attachment"
    patch_cache_control(response, private=True, no_cache=True)
    return response
