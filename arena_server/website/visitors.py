"""Who is asking, what they can see, and how they hear of a refusal."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from arena_server.authors.refusals import ForbiddenError
from arena_server.ladder.calendar import catch_up
from arena_server.ladder.refusals import RefusedError
from arena_server.models import Bot, Competition, User


class SignedIn(HttpRequest):
    """The type of a request that has passed `login_required`."""

    user: User


def visible_bot(request: HttpRequest, pk: int) -> Bot:
    return get_object_or_404(Bot.objects.visible_to(request.user).select_related("owner", "game"), pk=pk)


def visible_competition(request: HttpRequest, pk: int) -> Competition:
    catch_up()
    shown = Competition.objects.visible_to(request.user)
    return get_object_or_404(shown.select_related("game", "season", "stakes"), pk=pk)


def bots_run_by(author: User) -> QuerySet[Bot]:
    return (
        Bot.objects.without_people().filter(Q(owner=author) | Q(pk__in=author.team_bot_ids)).order_by("name")
    )


def within_the_site(onward: str) -> str:
    """Where to go after signing in or up."""
    is_ours = onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)
    return onward if is_ours else reverse("my-bots")


def leaving_for(request: HttpRequest, name: str, url: str) -> HttpResponse:
    """By a page that moves on at once.

    A browser holds a form's redirects to our `form-action`, and nobody can list where a provider's lead.
    """
    response = render(request, "website/provider_leave.html", {"name": name, "url": url})
    response["Refresh"] = f"0; url={url}"
    return response


@contextmanager
def showing_refusals(where: HttpRequest | BaseForm) -> Iterator[None]:
    """A refusal ends the block, and appears in the form or on the next page."""
    try:
        yield
    except ForbiddenError as refusal:
        raise PermissionDenied(str(refusal)) from refusal
    except RefusedError as refusal:
        if isinstance(where, BaseForm):
            where.add_error(None, str(refusal))
        else:
            messages.error(where, str(refusal))
