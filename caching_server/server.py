"""The caching server's routes, and who may call each."""

import asyncio
import hmac
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from arena_core.attempt import Report
from arena_core.errors import ExplainedError, InputError, OutageError
from arena_core.model import first_mistake
from caching_server import tickets
from caching_server.digests import CHUNK_BYTES
from caching_server.fetcher import Fetcher
from caching_server.legacy import LegacyPort, LegacyRoutes
from caching_server.messages import CHANNEL_PATH, Failure, Pinned, Renewal, Uploaded, Wanted, not_held
from caching_server.metrics import Metrics, metrics_route
from caching_server.origins import Origins
from caching_server.pin_stores import BucketPinStore, DiskPinStore, PinStore
from caching_server.relay import relay_channel
from caching_server.serving import STOPPING, serving
from caching_server.store import Store

if TYPE_CHECKING:
    from caching_server.bucket import Bucket

REPORT_WAIT_SECONDS = 25
REPORT_POLL_SECONDS = 1
MAX_UNHEARD_REPORTS = 10_000


class _Routes:
    def __init__(self, store: Store, pin_store: PinStore, key: str) -> None:
        self._store = store
        self._pin_store = pin_store
        self._key = key
        self._awaited_reports: WeakValueDictionary[tuple[str, int], asyncio.Event] = WeakValueDictionary()
        self._listeners: set[asyncio.Queue[str]] = set()

    def table(self) -> list[web.RouteDef]:
        report = r"/v1/owners/{owner}/reports/{attempt:\d{1,9}}"
        return [
            web.get("/v1/files/{digest:sha256:[0-9a-f]{64}}", self.download),
            web.post("/v1/owners/{owner}/files", self.upload),
            web.post("/v1/owners/{owner}/pins", self.pin),
            web.put(report, self.add_report),
            web.get(report, self.report),
            web.get(CHANNEL_PATH, self.channel),
            web.get("/v1/arrivals", self.arrivals),
            web.delete("/v1/owners/{owner}", self.release),
            web.post("/v1/renewals", self.renew),
        ]

    async def download(self, request: web.Request) -> web.StreamResponse:
        digest = request.match_info["digest"]
        ticket = self._ticket(request)
        self._admit(request, by_ticket=ticket is not None and digest in ticket.inputs)
        if path := self._store.use(digest):
            return web.FileResponse(path)
        if chunks := await self._pin_store.read(digest):
            return await _relay(request, chunks)
        raise not_held(digest)

    async def upload(self, request: web.Request) -> web.Response:
        owner = request.match_info["owner"]
        ticket = self._ticket(request)
        self._admit(request, by_ticket=ticket is not None and ticket.owner == owner)
        digest = await self._store.add(request.content.iter_chunked(CHUNK_BYTES), request.content_length or 0)
        await self._pin_store.pin(owner, digest)
        if ticket and ticket.attempt is None:
            uploaded = Uploaded(digest=digest, receipt=tickets.receipt_for(digest, self._key))
            return web.json_response(uploaded.to_wire())
        return web.json_response(Pinned(digest=digest).to_wire())

    async def pin(self, request: web.Request) -> web.Response:
        self._admit(request)
        owner = request.match_info["owner"]
        wanted = Wanted.model_validate_json(await request.read())
        if wanted.digest is None:
            digest = await self._pin_store.fetch(owner, str(wanted.url), wanted.authorization)
        elif not await self._pin_store.pin(owner, digest := wanted.digest):
            raise not_held(digest)
        return web.json_response(Pinned(digest=digest).to_wire())

    async def add_report(self, request: web.Request) -> web.Response:
        attempt = _attempt(request)
        ticket = self._ticket(request)
        self._admit(request, by_ticket=ticket is not None and (ticket.owner, ticket.attempt) == attempt)
        report = await request.read()
        Report.model_validate_json(report)
        await self._pin_store.add_report(*attempt, report)
        if arrival := self._awaited_reports.pop(attempt, None):
            arrival.set()
        for listener in self._listeners:
            _tell(listener, attempt[0])
        return web.Response(status=204)

    async def arrivals(self, request: web.Request) -> web.StreamResponse:
        """A line with the owner of each report that this replica stores, and blank ones to show life."""
        self._admit(request)
        self._listeners.add(owners := asyncio.Queue[str](MAX_UNHEARD_REPORTS))
        response = web.StreamResponse()
        stopped = asyncio.create_task(request.app[STOPPING].wait())
        stopped.add_done_callback(lambda _: _tell(owners, ""))
        try:
            await response.prepare(request)
            while not stopped.done():
                owner = ""
                with suppress(TimeoutError):
                    async with asyncio.timeout(REPORT_WAIT_SECONDS):
                        owner = await owners.get()
                await response.write(f"{owner}\n".encode())
        except ConnectionError:
            pass
        finally:
            stopped.cancel()
            self._listeners.remove(owners)
        return response

    async def report(self, request: web.Request) -> web.Response:
        self._admit(request)
        attempt = _attempt(request)
        deadline = time.monotonic() + (REPORT_WAIT_SECONDS if "wait" in request.query else 0)
        while not (report := await self._pin_store.report(*attempt)):
            if (left_seconds := deadline - time.monotonic()) <= 0 or request.app[STOPPING].is_set():
                return web.Response(status=204)
            # A report that comes through another replica sets no event here.
            arrival = self._awaited_reports.setdefault(attempt, asyncio.Event())
            with suppress(TimeoutError):
                await asyncio.wait_for(arrival.wait(), min(left_seconds, REPORT_POLL_SECONDS))
        return web.json_response(body=report)

    async def channel(self, request: web.Request) -> web.StreamResponse:
        if not ((ticket := self._ticket(request)) and ticket.channel):
            raise web.HTTPForbidden
        return await relay_channel(request, ticket.channel)

    async def release(self, request: web.Request) -> web.Response:
        owner, ticket = request.match_info["owner"], self._ticket(request)
        self._admit(request, by_ticket=ticket is not None and (ticket.owner, ticket.attempt) == (owner, None))
        await self._pin_store.release(owner)
        return web.Response(status=204)

    async def renew(self, request: web.Request) -> web.Response:
        self._admit(request)
        await self._pin_store.renew(Renewal.model_validate_json(await request.read()).owners)
        return web.Response(status=204)

    def _ticket(self, request: web.Request) -> tickets.Ticket | None:
        return tickets.verified(_credential(request), self._key)

    def _admit(self, request: web.Request, *, by_ticket: bool = False) -> None:
        if not by_ticket and not hmac.compare_digest(_credential(request).encode(), self._key.encode()):
            failure = Failure(
                reason="CacheKeyRefused",
                message="The cache refused this key or ticket. If its key has changed, restart the operator.",
            )
            raise web.HTTPForbidden(text=failure.to_json(), content_type="application/json")


def _tell(listener: asyncio.Queue[str], owner: str) -> None:
    with suppress(asyncio.QueueFull):
        listener.put_nowait(owner)


async def _relay(request: web.Request, chunks: AsyncIterator[bytes]) -> web.StreamResponse:
    response = web.StreamResponse()
    await response.prepare(request)
    try:
        async for chunk in chunks:
            await response.write(chunk)
    except OutageError as error:
        # It is too late for a status, and a clean end would pass for the whole file.
        structlog.get_logger().warning("download broke off", cause=str(error))
        if request.transport:
            request.transport.abort()
    return response


def _credential(request: web.Request) -> str:
    credential = request.headers.get("Authorization", "").removeprefix("Bearer ")
    return credential if credential.isascii() else ""


def _attempt(request: web.Request) -> tuple[str, int]:
    path = request.match_info
    return path["owner"], int(path["attempt"])


@web.middleware
async def _explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as error:
        return web.json_response(
            Failure(reason="BadRequest", message=first_mistake(error)).to_wire(), status=400
        )
    except ExplainedError as error:
        failure = Failure(reason=error.reason, message=str(error))
        return web.json_response(failure.to_wire(), status=422 if isinstance(error, InputError) else 503)


async def _health(request: web.Request) -> web.Response:
    return web.Response(text="ok")


@asynccontextmanager
async def running_cache(
    folder: Path,
    *,
    capacity_bytes: int,
    key: str,
    host: str = "127.0.0.1",
    port: int = 0,
    origins: Origins | None = None,
    bucket: "Bucket | None" = None,
    legacy: LegacyPort | None = None,
    stop_seconds: float = 0,
) -> AsyncIterator[str]:
    """Serve until the block ends. Yields the server's URL."""
    async with AsyncExitStack() as stack:
        store = stack.enter_context(closing(Store(folder, capacity_bytes)))
        metrics = Metrics(store)
        fetcher = await stack.enter_async_context(aclosing(Fetcher(store, origins, metrics)))
        pin_store: PinStore = DiskPinStore(store, fetcher)
        if bucket:
            pin_store = await stack.enter_async_context(BucketPinStore(store, fetcher, bucket).running())
        serve = partial(serving, host=host, stop_seconds=stop_seconds)
        health = web.get("/healthz", _health)
        routes = [health, *_Routes(store, pin_store, key).table(), metrics_route(metrics.registry)]
        url = await stack.enter_async_context(serve(routes, _explain_errors, port=port))
        if legacy:
            guarded = await stack.enter_async_context(aclosing(legacy.fetcher(store)))
            routes = [health, *LegacyRoutes(store, guarded).table()]
            await stack.enter_async_context(
                serve(routes, _explain_errors, port=legacy.port, port_setting="ARENA_CACHE_LEGACY_PORT")
            )
        yield url
