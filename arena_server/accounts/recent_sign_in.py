"""Only someone who has just signed in may change the ways into an account.

Otherwise a minute at a browser that was left open would be enough to keep the account for good.
"""

import time
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

RECENT_SECONDS = 15 * 60
_KEY = "signed_in_at"


def note_the_time(request: HttpRequest, **_: Any) -> None:
    request.session[_KEY] = time.time()


def asking_to_sign_in_again(request: HttpRequest) -> HttpResponse | None:
    if time.time() - request.session.get(_KEY, 0) < RECENT_SECONDS:
        return None
    return redirect(reverse("login", query={"again": "yes", "next": reverse("my-account")}))
