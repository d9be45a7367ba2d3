"""allauth's providers, set up from our options, and the rules for whom they let in.

It is imported at the first sign-in through a provider, since it brings an HTTP client and cryptography.

A provider tells us an id and suggests a name. We ask it for no mail address, so none can match an account.
"""

from typing import Any, NoReturn

import structlog
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthError, AuthProcess
from allauth.socialaccount.providers.discord.provider import DiscordProvider
from allauth.socialaccount.providers.github.provider import GitHubProvider
from allauth.socialaccount.providers.oauth2.provider import OAuth2Provider
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.patreon.provider import PatreonProvider
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from arena_server.accounts.services import Provider

log = structlog.get_logger()

_KINDS = {
    "github": (GitHubProvider, []),
    "discord": (DiscordProvider, ["identify"]),
    "oidc": (OpenIDConnectProvider, ["openid", "profile"]),
    "patreon": (PatreonProvider, ["identity"]),
}
# allauth lets these through when a provider is away, or answers with something else than it should.
_BAD_ANSWERS = (OSError, ValueError, KeyError)


def begin(request: HttpRequest, provider: Provider, onward: str, *, connects: bool) -> str | None:
    """The provider's page for this visitor. Without one, a message says why."""
    process = AuthProcess.CONNECT if connects else AuthProcess.LOGIN
    try:
        return str(_allauths(request, provider).redirect(request, process, onward)["Location"])
    except _BAD_ANSWERS as error:
        messages.error(request, _failure(provider.name, error))
        return None


def finish(request: HttpRequest, provider: Provider) -> HttpResponse:
    callback = OAuth2CallbackView.adapter_view(_allauths(request, provider).get_oauth2_adapter(request))
    try:
        response: HttpResponse = callback(request)
    except _BAD_ANSWERS as error:
        return _back_with(request, _failure(provider.name, error))
    return response


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def get_provider(self, request: HttpRequest, provider: str, client_id: str | None = None) -> Any:
        for ours in settings.OPTIONS.providers.values():
            if provider in (ours.key, _KINDS[ours.slug][0].id) and client_id in (None, ours.client_id):
                return _allauths(request, ours)
        raise ValueError(f"{provider} is no longer configured")

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        # We have no more use for these, and a sign-up would keep them in its session.
        sociallogin.token = None
        sociallogin.state.pop("id_token", None)
        name, connects = sociallogin.provider.name, sociallogin.state["process"] == AuthProcess.CONNECT
        if not sociallogin.is_existing:
            return
        if connects and sociallogin.user != request.user:
            _refuse(request, f"That {name} account signs in another user. Disconnect it there first.")
        if not sociallogin.user.may_sign_in:
            _refuse(request, "That account may not sign in. Ask staff.")

    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        if not settings.OPTIONS.sign_up:
            advice = f"Ask staff for an account, and connect {sociallogin.provider.name} on its page."
            _refuse(request, f"Sign-up is closed. {advice}")
        return True

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("my-account")

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: str, exception: Exception | None, **_: Any
    ) -> NoReturn:
        if exception:
            _refuse(request, _failure(provider.name, exception))
        how = "was cancelled" if error == AuthError.CANCELLED else "has expired, or was refused"
        _refuse(request, f"Signing in with {provider.name} {how}. You can try again.")


def _allauths(request: HttpRequest, provider: Provider) -> OAuth2Provider:
    kind, scope = _KINDS[provider.slug]
    callback = settings.OPTIONS.link(reverse("provider-callback", args=[provider.slug]))

    class Configured(kind):  # type: ignore[valid-type,misc]
        def get_oauth2_adapter(self, request: HttpRequest) -> Any:
            adapter = super().get_oauth2_adapter(request)
            adapter.get_callback_url = lambda *_: callback  # Not from the Host header.
            return adapter

        def extract_common_fields(self, data: Any) -> dict[str, str]:
            name = str(super().extract_common_fields(data).get("username") or "")
            return {"username": "".join(filter(str.isprintable, name))[:150]}

        def extract_extra_data(self, data: Any) -> dict[str, str]:
            return self.extract_common_fields(data)

        def extract_email_addresses(self, data: Any) -> list[Any]:
            return []

    app = SocialApp(
        provider=kind.id,
        provider_id=provider.key,
        name=provider.name,
        client_id=provider.client_id,
        secret=provider.secret,
        settings={"scope": scope, "server_url": provider.issuer, "oauth_pkce_enabled": bool(provider.issuer)},
    )
    return Configured(request, app)


def _failure(name: str, error: Exception) -> str:
    # An error's text may quote a provider's whole answer.
    log.warning("provider failed", provider=name, cause=type(error).__name__)
    return f"{name} did not confirm who you are. Try again, and if it lasts, have staff check its settings."


def _back_with(request: HttpRequest, message: str) -> HttpResponse:
    messages.error(request, message)
    return redirect("my-account" if request.user.is_authenticated else "login")


def _refuse(request: HttpRequest, message: str) -> NoReturn:
    raise ImmediateHttpResponse(_back_with(request, message))
