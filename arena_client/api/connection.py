"""HTTP to an arena. It decides where the token may go, and turns each failure into one safe line."""

import hashlib
import json
import re
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from http import HTTPStatus
from typing import IO, Any, TypeVar

import httpx
from pydantic import ValidationError

from arena_client.api.errors import RefusalError, TooLargeError
from arena_client.api.replies import Envelope, Payload
from arena_client.api.values import Download
from arena_core.cancelling import cancellable
from arena_core.errors import ExplainedError, InputError, OutageError
from arena_core.model import Model, first_mistake

# The site kills a request after 45 s. Giving up sooner would let a retry overlap it.
_TIMEOUT = httpx.Timeout(60, connect=10)
_MAX_RETRY_AFTER_SECONDS = 3600
_MAX_REDIRECTS = 5
_MAX_QUOTED_CHARACTERS = 200
_URL_SECRETS = re.compile(r"\?\S+|(?<=//)[^\s/]*@")

_shared_ssl_context = cache(httpx.create_ssl_context)

Shape = TypeVar("Shape", bound=Model)


class Connection:
    def __init__(
        self,
        url: str,
        token: str,
        transport: httpx.AsyncBaseTransport | None,
        token_advice: str = "Give one of its active clients' tokens.",
    ) -> None:
        self._token_advice = token_advice
        self._base = _base_url(url)
        self._token = token.strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise InputError(
                "BadToken",
                "The token is empty, or has spaces or characters that no token has. Copy it again, alone.",
            )
        self._authorization = f"Token {self._token}"
        self.token_digest = hashlib.sha256(self._token.encode()).hexdigest()
        self._http = httpx.AsyncClient(
            transport=transport, verify=_shared_ssl_context(), timeout=_TIMEOUT, follow_redirects=False
        )
        self._has_met_arena = False

    async def aclose(self) -> None:
        await self._http.aclose()

    async def graphql(self, query: str, field: str, shape: type[Shape], **variables: Any) -> Shape | None:
        response = await self.call("POST", "graphql/", json={"query": query, "variables": variables})
        return self._answer(response, field, shape)

    async def graphql_with_zip(
        self, query: str, field: str, shape: type[Shape], input: dict[str, Any], zip: IO[bytes]
    ) -> Shape | None:
        """The file is streamed, by the multipart request convention, as the input's `botZip`."""
        operations = {"query": query, "variables": {"input": {**input, "botZip": None}}}
        form = {"operations": json.dumps(operations), "map": json.dumps({"0": ["variables.input.botZip"]})}
        files = {"0": ("bot.zip", zip, "application/zip")}
        response = await self.call("POST", "graphql/", data=form, files=files)
        if response.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            raise TooLargeError
        return self._answer(response, field, shape)

    def _answer(self, response: httpx.Response, field: str, shape: type[Shape]) -> Shape | None:
        """Most failures arrive under status 200, either beside the data or inside it."""
        envelope = self.parse(Envelope, self.json(response, HTTPStatus.OK, HTTPStatus.BAD_REQUEST))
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
        body = self.json(response, HTTPStatus.OK, HTTPStatus.NOT_FOUND)
        if not response.is_success:
            return None
        found = self.parse(shape, body)
        self._has_met_arena = True
        return found

    async def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        """With the token, which otherwise goes only where `download` allows."""
        headers = {"Authorization": self._authorization, "Accept": "application/json"}
        response = await self.send(method, self._base.join(path), headers=headers, **options)
        if response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise self.bad_token()
        return response

    async def send(self, method: str, url: httpx.URL, **options: Any) -> httpx.Response:
        with self._reaching(url):
            response = await cancellable(self._http.request(method, url, **options))
        _ensure_serving(url, response)
        return response

    @asynccontextmanager
    async def streaming(self, download: Download) -> AsyncIterator[httpx.Response]:
        """Follows redirects, but never with the token."""
        url, plain = httpx.URL(download.url), {"Accept-Encoding": "identity"}
        headers = plain | ({"Authorization": download.authorization} if download.authorization else {})
        for _ in range(_MAX_REDIRECTS + 1):
            # An OSError here is from the caller's own file, and no fault of the network.
            with self._reaching(url, passing=OSError):
                async with self._http.stream("GET", url, headers=headers) as response:
                    _ensure_serving(url, response)
                    if not response.next_request:
                        yield response
                        return
            url, headers = self.file_url(str(response.next_request.url)), plain
        raise self.unexpected("redirects without end")

    @contextmanager
    def _reaching(self, url: httpx.URL, passing: type[Exception] | tuple[()] = ()) -> Iterator[None]:
        try:
            yield
        except passing:
            raise
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
            cause = self.quote(str(error)) or type(error).__name__
            raise OutageError(
                "ArenaUnreachable",
                f"No answer from {_peer(url)} ({cause}). Check the URL, and that the arena is up.",
            ) from None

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
        return InputError("BadToken", f"The arena at {self._base} refuses the token. {self._token_advice}")

    def json(self, response: httpx.Response, *statuses: HTTPStatus) -> object:
        if response.has_redirect_location:
            raise self.unexpected(f"a redirect to {self.quote(response.headers['Location'])}")
        if response.status_code not in statuses:
            raise self.unexpected(f"status {response.status_code}")
        try:
            return response.json()
        except (ValueError, RecursionError):
            raise self.unexpected(f"a page that is not JSON (status {response.status_code})") from None


def _ensure_serving(url: httpx.URL, response: httpx.Response) -> None:
    status = response.status_code
    if response.is_server_error or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS):
        raise OutageError(
            "ArenaUnreachable",
            f"{_peer(url)} is down or busy (status {status}). Try again later.",
            _retry_after_seconds(response.headers.get("Retry-After", "")),
        )


def _peer(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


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
