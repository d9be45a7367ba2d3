"""The way to an arena."""

from collections.abc import Callable
from contextlib import aclosing

from arena_client.api.author import AuthorApi
from arena_core.errors import InputError
from arenactl.settings import read_settings

Connect = Callable[[], aclosing[AuthorApi]]


def connect(url: str) -> aclosing[AuthorApi]:
    return aclosing(AuthorApi(url, own_token()))


def own_token() -> str:
    if (token := read_settings().token) is None:
        raise InputError("NoToken", "There is no token. Set ARENA_TOKEN to your API token on that arena.")
    return token.get_secret_value()


def unknown(kind: str, reference: str) -> InputError:
    return InputError(
        f"Unknown{kind.title()}",
        f"The arena has no {kind} {reference[:60]!r}. Check its spelling and case, or give its number.",
    )
