"""Who is asking."""

from dataclasses import dataclass, field
from threading import Event

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from arena_server.models import Token, User


@dataclass(frozen=True)
class Caller:
    request: HttpRequest
    token: Token
    hung_up: Event = field(default_factory=Event)

    @property
    def user(self) -> User:
        return self.token.user


def authenticate(request: HttpRequest) -> Caller:
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "token":
        raise PermissionDenied("Authentication credentials were not provided.")
    token = Token.with_key(key.strip())
    if not token:
        raise PermissionDenied("Invalid token.")
    if not token.user.is_active:
        raise PermissionDenied("User inactive or deleted.")
    return Caller(request, token, getattr(request, "hung_up", None) or Event())
