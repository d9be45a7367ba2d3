"""Signing in through GitHub, Discord or an OpenID Connect provider, and connecting those to an account."""

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from arena_server.accounts.recent_sign_in import asking_to_sign_in_again
from arena_server.accounts.services import Provider
from arena_server.models import User, exclusively
from arena_server.website.visitors import SignedIn, leaving_for, within_the_site


def connections_of(user: User) -> list[tuple[Provider, SocialAccount | None]]:
    """For the account's page."""
    accounts = SocialAccount.objects.filter(user=user).order_by("pk")
    return [
        (provider, account)
        for provider in settings.OPTIONS.providers.values()
        for account in [one for one in accounts if one.provider == provider.key] or [None]
    ]


@require_POST
def sign_in(request: HttpRequest, slug: str) -> HttpResponse:
    onward = within_the_site(request.POST.get("next", ""))
    return _leave_for(request, _configured(slug), onward, connects=False)


@require_POST
@login_required
def connect(request: SignedIn, slug: str) -> HttpResponse:
    provider, back = _configured(slug), reverse("my-account")
    return asking_to_sign_in_again(request) or _leave_for(request, provider, back, connects=True)


@require_GET
@never_cache
def callback(request: HttpRequest, slug: str) -> HttpResponse:
    provider = _configured(slug)
    from arena_server.accounts import handshake  # Only an arena with a provider pays for it.

    return handshake.finish(request, provider)


def signup(request: HttpRequest) -> HttpResponse:
    if not settings.OPTIONS.providers:
        raise Http404
    from arena_server.website.pages.provider_signup import choose_a_name  # As above.

    response: HttpResponse = choose_a_name(request)
    return response


@require_POST
@login_required
def disconnect(request: SignedIn, slug: str) -> HttpResponse:
    provider = _configured(slug)
    if again := asking_to_sign_in_again(request):
        return again
    with exclusively():
        others = [one for other, one in connections_of(request.user) if one and other != provider]
        if others or request.user.has_usable_password():
            SocialAccount.objects.filter(user=request.user, provider=provider.key).delete()
            messages.success(request, f"{provider.name} no longer signs you in.")
        else:
            messages.error(request, f"{provider.name} is your only way to sign in. Set a password first.")
    return redirect("my-account")


def _configured(slug: str) -> Provider:
    provider: Provider | None = settings.OPTIONS.providers.get(slug)
    if not provider:
        raise Http404
    return provider


def _leave_for(request: HttpRequest, provider: Provider, onward: str, *, connects: bool) -> HttpResponse:
    from arena_server.accounts import handshake  # As above.

    if not (url := handshake.begin(request, provider, onward, connects=connects)):
        return redirect("my-account" if connects else reverse("login", query={"next": onward}))
    return leaving_for(request, provider.name, url)
