"""Rate limits, counted in the database so that they hold across replicas and restarts.

A class shares one address. So an address alone gets a generous limit, and the tight one is for an address
and an account together, which also keeps a stranger from locking anybody out.
"""

import hashlib
import math
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils import timezone

from arena_server.hosting.models import Usage
from arena_server.hosting.transfers import subscriber
from arena_server.models import Token

WINDOW = timedelta(hours=1)
ACCOUNTS_AN_ADDRESS = 30
EXPORTS_AN_HOUR = 30
EDITS_AN_HOUR = 300
MAILS_AN_HOUR = 5
CHECKOUTS_AN_HOUR = 30
_EDITS = ("wiki-new", "wiki-edit", "wiki-revert")
# These make a version of a bot with no file being sent.
_NEW_VERSIONS = ("new-agent", "my-agent", "restore-version")
# These read a competition's whole history.
_EXPORTS = ("matches-csv", "archive")
# The names of the routes at which a password, a reset link or a join code could be guessed.
_GUESSABLE = ("login", "password-change", "join-by-code")
# Each of these keeps a session, and may call a provider.
_HANDSHAKES = ("provider-login", "provider-connect")
_MAILING = ("forgot-password", "change-address")


class RateLimitMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self._get_response(request)

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        for what, whose, limit in _limits(request):
            if wait := _spend(f"{what} {whose}", limit):
                return _refusal(request, what, wait)
        return None


def _limits(request: HttpRequest) -> Iterator[tuple[str, str, int]]:
    options, address = settings.OPTIONS, subscriber(request.META.get("REMOTE_ADDR", ""))
    route = request.resolver_match.url_name if request.resolver_match else None
    if route in _EXPORTS:
        yield "exports", _account(request) or address, EXPORTS_AN_HOUR
    elif request.method not in ("POST", "PATCH"):
        return
    elif route in _GUESSABLE:
        account = (
            request.POST.get("username", "").strip().casefold() if route == "login" else _account(request)
        )
        yield "attempts", address, options.logins_an_hour * ACCOUNTS_AN_ADDRESS
        yield "attempts", f"{address} {account}", options.logins_an_hour
    elif route in _HANDSHAKES:
        yield "attempts", address, options.logins_an_hour * ACCOUNTS_AN_ADDRESS
    elif route == "buy":
        yield "checkouts", _account(request) or address, CHECKOUTS_AN_HOUR
    elif route in _MAILING:
        yield from _limits_of_mail(request, route, address)
    elif route in _EDITS:
        yield "edits", _account(request) or address, EDITS_AN_HOUR
    elif route in ("signup", "socialaccount_signup"):
        yield "sign-ups", address, options.sign_ups_an_hour
    elif route in _NEW_VERSIONS or (
        request.content_type == "multipart/form-data" and not request.path.startswith("/api/arenaclient/")
    ):
        yield "uploads", _account(request) or address, options.uploads_an_hour


def _limits_of_mail(request: HttpRequest, route: str, address: str) -> Iterator[tuple[str, str, int]]:
    """A mailbox is counted whether or not an account has it, so a refusal tells nothing."""
    if account := _account(request):
        yield "mails", account, MAILS_AN_HOUR
    yield "mails", address, MAILS_AN_HOUR * ACCOUNTS_AN_ADDRESS
    # For each route, or a stranger's confirmations would use up its owner's resets.
    yield "mails", f"{route} {request.POST.get('email', '').strip().lower()}", MAILS_AN_HOUR


def _account(request: HttpRequest) -> str:
    token = Token.with_key(request.headers.get("Authorization", "").partition(" ")[2].strip())
    user = token.user if token else getattr(request, "user", None)
    return f"user {user.pk}" if user and user.pk else ""


@transaction.atomic
def _spend(name: str, limit: int) -> timedelta | None:
    """How long to wait, if the limit has been reached."""
    now, key = timezone.now(), hashlib.sha256(name.encode(errors="replace")).hexdigest()
    Usage.objects.filter(until__lte=now).delete()
    usage, _ = Usage.objects.get_or_create(key=key, defaults={"count": 0, "until": now + WINDOW})
    has_room = Usage.objects.filter(key=key, count__lt=limit).update(count=F("count") + 1)
    return None if has_room else usage.until - now


def _refusal(request: HttpRequest, what: str, wait: timedelta) -> HttpResponse:
    seconds = math.ceil(wait.total_seconds())
    text = f"Too many {what}. Try again in {math.ceil(seconds / 60)} min."
    headers = {"Retry-After": str(seconds)}
    if request.path.startswith(("/api/", "/graphql/")):
        return JsonResponse({"detail": text}, status=429, headers=headers)
    return HttpResponse(text, "text/plain; charset=utf-8", status=429, headers=headers)
