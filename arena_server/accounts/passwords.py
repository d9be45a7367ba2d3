"""The link that resets a password, until one is set. Staff hand it over, or it comes by mail."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from arena_core.errors import InputError
from arena_server.models import User


def reset_link(user: User, origin: str = "") -> str:
    """It starts with the arena's public address, or failing that with `origin`."""
    if user.is_client:
        raise InputError("NoPassword", f"{user} is an arena client, and cannot sign in. Give it a token.")
    if not user.is_active:
        raise InputError("NoPassword", f"{user} is not active. Have staff make them active first.")
    parts = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    return str(settings.OPTIONS.url or origin).rstrip("/") + reverse("password-reset", args=parts)


def link_lifetime() -> timedelta:
    return timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
