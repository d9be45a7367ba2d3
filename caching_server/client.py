"""Talks to a caching server, with its key or with a ticket."""

import copy
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Self

import httpx
from pydantic import ValidationError

from arena_core.attempt import Report
from arena_core.cancelling import cancellable
from arena_core.errors import ExplainedError, InputError, OutageError
from arena_core.units import Digest
from caching_server.digests import chunks_of, save_checked
from caching_server.messages import Failure, Pinned, Renewal, Uploaded, Wanted, check_size

# The server bounds a download from an origin, and stays silent until that ends.
_WHILE_FETCHING = httpx.Timeout(10, read=30 * 60)
_SLOWEST_BUCKET_BYTES_PER_SECOND = 4 * 2**20


class CacheClient:
    """Raises InputError when a wanted file is not to be had, and OutageError for all that may pass."""

    def __init__(self, url: str, credential: str) -> None:
        self._url = url
        self._credential = credential
        self._http = httpx.AsyncClient(
            base_url=url,
            timeout=httpx.Timeout(60, connect=5),
            limits=httpx.Limits(max_connections=None),
            verify=url.startswith("https"),  # Loading certificates is slow, and plain HTTP needs none.
            trust_env=False,
        )

    def showing(self, credential: str) -> Self:
        """A client on the same connections, which need not be closed."""
        other = copy.copy(self)
        other._credential = credential
        return other

    async def aclose(self) -> None:
        await self._http.aclose()

    async def pin(self, owner: str, wanted: Wanted) -> Digest:
        body = await self._call(
            "POST", f"owners/{owner}/pins", json=wanted.to_wire(), timeout=_WHILE_FETCHING
        )
        return Pinned.model_validate_json(body).digest

    async def upload(self, owner: str, file: Path) -> Digest:
        return (await self.upload_for_receipt(owner, file)).digest

    async def upload_for_receipt(self, owner: str, file: Path) -> Uploaded:
        size_bytes = file.stat().st_size
        check_size(size_bytes)  # The server's refusal would be heard only after the whole file was sent.
        body = await self._call(
            "POST",
            f"owners/{owner}/files",
            content=chunks_of(file),
            headers={"Content-Length": str(size_bytes)},
            timeout=httpx.Timeout(60, connect=5, read=60 + size_bytes / _SLOWEST_BUCKET_BYTES_PER_SECOND),
        )
        return Uploaded.model_validate_json(body)

    async def download(self, digest: Digest, destination: Path) -> None:
        async with self._request("GET", f"files/{digest}") as response:
            await save_checked(response.aiter_bytes(), digest, destination)

    async def add_report(self, owner: str, attempt: int, report: Report) -> None:
        await self._call("PUT", f"owners/{owner}/reports/{attempt}", json=report.to_wire())

    async def report(self, owner: str, attempt: int) -> Report | None:
        body = await self._call("GET", f"owners/{owner}/reports/{attempt}")
        return Report.model_validate_json(body) if body else None

    async def listen(self, on_report: Callable[[str], None]) -> None:
        async with self._request("GET", "arrivals") as response:
            async for owner in response.aiter_lines():
                if owner:
                    on_report(owner)

    async def renew(self, owners: Iterable[str]) -> None:
        await self._call("POST", "renewals", json=Renewal(owners=list(owners)).to_wire())

    async def release(self, owner: str) -> None:
        await self._call("DELETE", f"owners/{owner}")

    async def _call(self, method: str, path: str, **options: Any) -> bytes:
        async def body() -> bytes:
            async with self._request(method, path, **options) as response:
                return await response.aread()

        return await cancellable(body())

    @asynccontextmanager
    async def _request(self, method: str, path: str, **options: Any) -> AsyncIterator[httpx.Response]:
        headers = {"Authorization": f"Bearer {self._credential}", **options.pop("headers", {})}
        try:
            async with self._http.stream(method, f"/v1/{path}", headers=headers, **options) as response:
                if not response.is_success:
                    raise self._failure(response.status_code, await response.aread())
                yield response
        except httpx.HTTPError as error:
            raise self._unreachable(str(error) or type(error).__name__) from error

    def _failure(self, status: int, body: bytes) -> ExplainedError:
        try:
            failure = Failure.model_validate_json(body)
        except ValidationError:
            return self._unreachable(f"HTTP {status}")
        kind = InputError if status == httpx.codes.UNPROCESSABLE_ENTITY else OutageError
        return kind(failure.reason, failure.message)

    def _unreachable(self, cause: str) -> OutageError:
        return OutageError(
            "CacheUnreachable", f"Cannot reach the cache at {self._url} ({cause}). Check that it is running."
        )
