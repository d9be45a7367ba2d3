"""The cache without its server, for an operator whose proxies are in its own process."""

import asyncio
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from arena_core.attempt import Report
from arena_core.units import Digest
from caching_server.digests import chunks_of, save_checked
from caching_server.messages import Wanted, not_held
from caching_server.store import Store

if TYPE_CHECKING:
    from caching_server.fetcher import Fetcher
    from caching_server.origins import Origins


class DirectCache:
    """It has the methods of a CacheClient, and the folder of a server."""

    def __init__(
        self, folder: Path, capacity_bytes: int, origins: "Origins | None" = None, *, is_durable: bool = True
    ) -> None:
        self._store = Store(folder, capacity_bytes, is_durable=is_durable)
        self._origins = origins

    @cached_property
    def _fetcher(self) -> "Fetcher":
        from caching_server.fetcher import Fetcher  # Slow to load, and an author's bots have no URL.

        return Fetcher(self._store, self._origins)

    async def aclose(self) -> None:
        if "_fetcher" in vars(self):
            await self._fetcher.aclose()
        self._store.close()

    async def pin(self, owner: str, wanted: Wanted) -> Digest:
        if wanted.digest is None:
            return await self._fetcher.fetch(str(wanted.url), wanted.authorization, owner)
        self._path(wanted.digest)
        self._store.pin(owner, wanted.digest)
        return wanted.digest

    async def upload(self, owner: str, file: Path) -> Digest:
        digest = await self._store.add(chunks_of(file), file.stat().st_size)
        self._store.pin(owner, digest)
        return digest

    async def download(self, digest: Digest, destination: Path) -> None:
        await save_checked(chunks_of(self._path(digest)), digest, destination)

    async def add_report(self, owner: str, attempt: int, report: Report) -> None:
        self._store.add_report(owner, attempt, report.to_json().encode())

    async def report(self, owner: str, attempt: int) -> Report | None:
        stored = self._store.report(owner, attempt)
        return Report.model_validate_json(stored) if stored else None

    async def listen(self, on_report: Callable[[str], None]) -> None:
        await asyncio.Event().wait()  # A runtime in this process tells of each attempt's end itself.

    async def renew(self, owners: Iterable[str]) -> None:
        self._store.renew(owners)

    async def release(self, owner: str) -> None:
        self._store.release(owner)

    def _path(self, digest: Digest) -> Path:
        if path := self._store.use(digest):
            return path
        raise not_held(digest)
