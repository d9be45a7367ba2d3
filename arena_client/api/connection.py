"""HTTP to an arena. It decides where the token may go, and turns each failure into one safe line."""

import re
import time
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from http import HTTPStatus
from typing import Any, TypeVar

import httpx
from pydantic import ValidationError

from arena_client.api.errors import RefusalError
from arena_client.api.replies import Envelope, Payload
from arena_client.api.values import Download
from arena_core.errors import ExplainedError, InputError, OutageError
from arena_core.model import Model, first_mistake

# The site kills a request after 45 s. Giving up sooner would let a retry overlap it.
_TIMEOUT = httpx.Timeout(60, connect=10)
_MAX_RETRY_AFTER_SECONDS = 3600
_MAX_QUOTED_CHARACTERS = 200
_URL_SECRETS = re.compile(r"\?\S+|(?<=//)[^\s/]*@")

_shared_ssl_context = cache(httpx.create_ssl_context)

Shape = TypeVar("Shape", bound=Model)


class Connection:
    def __init__(self, url: str, token: str, transport: httpx.AsyncBaseTransport | None) -> None:
        self._base = _base_url(url)
        self._token = token.strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise InputError(
                "BadToken",
                "The token is empty, or has spaces or characters that no token has. Copy it again, alone.",
            )
        self._authorization = f"Token {self._token}"
        self._http = httpx.AsyncClient(
            transport=transport, verify=_shared_ssl_context(), timeout=_TIMEOUT, follow_redirects=False
        )
        self._has_met_arena = False

    async def aclose(self) -> None:
        await self._http.aclose()

    async def graphql(self, query: str, field: str, shape: type[Shape], **variables: Any) -> Shape | None:
        """Most failures arrive under status 200, either beside the data or inside it."""
        response = await self.call("POST", "graphql/", json={"query": query, "variables": variables})
        envelope = self.parse(Envelope, self._json(response, HTTPStatus.OK, HTTPStatus.BAD_REQUEST))
        if refusals := envelope.take_refusals():
            words = self.quote("; ".join(refusal.message for refusal in refusals))
            raise RefusalError(words, is_final=response.is_client_error)
        if field not in (envelope.data or {}):
            raise self.unexpected(f"JSON without {field}")
        self._has_met_arena = True
        if not envelope.data or (answer := envelope.data[field]) is None:
            return None
        if errors := self.parse(Payload, answer).errors:
            words = "; ".join(f"{error.field}: {' '.join(error.messages)}" for error in errors)
            raise RefusalError(self.quote(words), is_final=True)
        return self.parse(shape, answer)

    async def get(self, path: str, shape: type[Shape], **query: str | int) -> Shape | None:
        """None where the arena itself says that there is no such thing."""
        response = await self.call("GET", path, params=query)
        body = self._json(response, HTTPStatus.OK, HTTPStatus.NOT_FOUND)
        return self.parse(shape, body) if response.is_success else None

    async def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        """The only request that carries the token."""
        headers = {"Authorization": self._authorization, "Accept": "application/json"}
        response = await self.send(method, self._base.join(path), headers=headers, **options)
        if response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise self.bad_token()
        return response

    async def send(self, method: str, url: httpx.URL, **options: Any) -> httpx.Response:
        peer = f"{url.scheme}://{url.netloc.decode()}"
        try:
            response = await self._http.request(method, url, **options)
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
            cause = self.quote(str(error)) or type(error).__name__
            raise OutageError(
                "ArenaUnreachable",
                f"No answer from {peer} ({cause}). Check the URL, and that the arena is up.",
            ) from None
        if response.is_server_error or response.status_code in (
            HTTPStatus.REQUEST_TIMEOUT,
            HTTPStatus.TOO_MANY_REQUESTS,
        ):
            raise OutageError(
                "ArenaUnreachable",
                f"{peer} is down or busy (status {response.status_code}). Try again later.",
                _retry_after_seconds(response.headers.get("Retry-After", "")),
            )
        return response

    def file_url(self, given: str) -> httpx.URL:
        try:
            url = self._base.join(given)
        except (httpx.InvalidURL, ValueError):
            raise self.unexpected("a file's URL that cannot be read") from None
        if not _is_web_address(url):
            raise self.unexpected("a file's URL that is not http or https")
        return url

    def download(self, given: str | None) -> Download | None:
        """A file store refuses a signed URL that comes with a token, and must never see ours."""
        if not given:
            return None
        url, base = self.file_url(given), self._base
        is_api = (
            (url.scheme, url.host, url.port) == (base.scheme, base.host, base.port)
            and url.path.startswith(f"{base.path}api/")
            and ".." not in url.path.split("/")
        )
        return Download(str(url), self._authorization if is_api else None)

    def parse(self, shape: type[Shape], value: object) -> Shape:
        try:
            return shape.model_validate(value)
        except ValidationError as error:
            raise self.unexpected(f"JSON that does not fit ({self.quote(first_mistake(error))})") from None

    def quote(self, text: str) -> str:
        """Another party's words on one short line, without our token or a URL's signature."""
        safe = _URL_SECRETS.sub("", text.replace(self._token, "<token>"))[:_MAX_QUOTED_CHARACTERS]
        return " ".join("".join(c if c.isprintable() else " " for c in safe).split())

    def unexpected(self, what: str) -> ExplainedError:
        """From an address that has served an arena before, this is a proxy's hiccup and not a wrong URL."""
        if self._has_met_arena:
            return OutageError(
                "UnexpectedReply",
                f"The arena at {self._base} answered with {what}. If this lasts, ask its staff.",
            )
        return InputError(
            "NotAnArena",
            f"{self._base} is not an arena: it answered with {what}. Give the arena's own base URL.",
        )

    def bad_token(self) -> InputError:
        return InputError(
            "BadToken",
            f"The arena at {self._base} refuses the token. Give one of its active clients' tokens.",
        )

    def _json(self, response: httpx.Response, *statuses: HTTPStatus) -> object:
        if response.has_redirect_location:
            raise self.unexpected(f"a redirect to {self.quote(response.headers['Location'])}")
        if response.status_code not in statuses:
            raise self.unexpected(f"status {response.status_code}")
        try:
            return response.json()
        except (ValueError, RecursionError):
            raise self.unexpected(f"a page that is not JSON (status {response.status_code})") from None


def _base_url(text: str) -> httpx.URL:
    # The text is not repeated: it may be a token in the wrong place, or hold a password.
    mistake = InputError(
        "BadUrl",
        "The arena's URL is not valid. Give http:// or https:// and a host, with no password or query.",
    )
    try:
        url = httpx.URL(text.strip().rstrip("/") + "/")
        if not _is_web_address(url) or url.userinfo or url.query or url.fragment:
            raise mistake
    except (httpx.InvalidURL, ValueError):
        raise mistake from None
    return url


def _is_web_address(url: httpx.URL) -> bool:
    return url.scheme in ("http", "https") and bool(url.host) and 0 <= (url.port or 0) < 2**16


def _retry_after_seconds(header: str) -> float:
    try:
        date = parsedate_tz(header)
        seconds = mktime_tz(date) - time.time() if date else int(header)
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), _MAX_RETRY_AFTER_SECONDS)
