"""The caching server's routes, and who may call each."""

import asyncio
import hmac
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from arena_core.attempt import Report
from arena_core.errors import ExplainedError, InputError
from arena_core.model import first_mistake
from caching_server import tickets
from caching_server.fetcher import Fetcher
from caching_server.legacy import LegacyPort, LegacyRoutes
from caching_server.messages import Failure, Pinned, Renewal, Wanted
from caching_server.store import Store

CHUNK_BYTES = 2**20
REPORT_WAIT_SECONDS = 25


class _Routes:
    def __init__(self, store: Store, fetcher: Fetcher, key: str) -> None:
        self._store = store
        self._fetcher = fetcher
        self._key = key
        self._awaited_reports: WeakValueDictionary[tuple[str, int], asyncio.Event] = WeakValueDictionary()

    def table(self) -> list[web.RouteDef]:
        report = r"/v1/owners/{owner}/reports/{attempt:\d{1,9}}"
        return [
            web.get("/v1/files/{digest:sha256:[0-9a-f]{64}}", self.download),
            web.post("/v1/owners/{owner}/files", self.upload),
            web.post("/v1/owners/{owner}/pins", self.pin),
            web.put(report, self.add_report),
            web.get(report, self.report),
            web.delete("/v1/owners/{owner}", self.release),
            web.post("/v1/renewals", self.renew),
        ]

    async def download(self, request: web.Request) -> web.FileResponse:
        digest = request.match_info["digest"]
        ticket = self._ticket(request)
        self._admit(request, by_ticket=ticket is not None and digest in ticket.inputs)
        if path := self._store.use(digest):
            return web.FileResponse(path)
        raise _not_held(digest)

    async def upload(self, request: web.Request) -> web.Response:
        owner = request.match_info["owner"]
        ticket = self._ticket(request)
        self._admit(request, by_ticket=ticket is not None and ticket.owner == owner)
        digest = await self._store.add(request.content.iter_chunked(CHUNK_BYTES), request.content_length or 0)
        self._store.pin(owner, digest)
        return web.json_response(Pinned(digest=digest).to_wire())

    async def pin(self, request: web.Request) -> web.Response:
        self._admit(request)
        owner = request.match_info["owner"]
        wanted = Wanted.model_validate_json(await request.read())
        if wanted.digest is None:
            digest = await self._fetcher.fetch(str(wanted.url), wanted.authorization, owner)
        elif self._store.use(digest := wanted.digest):
            self._store.pin(owner, digest)
        else:
            raise _not_held(digest)
        return web.json_response(Pinned(digest=digest).to_wire())

    async def add_report(self, request: web.Request) -> web.Response:
        attempt = _attempt(request)
        ticket = self._ticket(request)
        self._admit(request, by_ticket=ticket is not None and (ticket.owner, ticket.attempt) == attempt)
        report = await request.read()
        Report.model_validate_json(report)
        self._store.add_report(*attempt, report)
        if arrival := self._awaited_reports.get(attempt):
            arrival.set()
        return web.Response(status=204)

    async def report(self, request: web.Request) -> web.Response:
        self._admit(request)
        attempt = _attempt(request)
        if "wait" in request.query and self._store.report(*attempt) is None:
            arrival = self._awaited_reports.setdefault(attempt, asyncio.Event())
            with suppress(TimeoutError):
                await asyncio.wait_for(arrival.wait(), REPORT_WAIT_SECONDS)
        if report := self._store.report(*attempt):
            return web.json_response(body=report)
        return web.Response(status=204)

    async def release(self, request: web.Request) -> web.Response:
        self._admit(request)
        self._store.release(request.match_info["owner"])
        return web.Response(status=204)

    async def renew(self, request: web.Request) -> web.Response:
        self._admit(request)
        self._store.renew(Renewal.model_validate_json(await request.read()).owners)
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


def _credential(request: web.Request) -> str:
    credential = request.headers.get("Authorization", "").removeprefix("Bearer ")
    return credential if credential.isascii() else ""


def _attempt(request: web.Request) -> tuple[str, int]:
    return request.match_info["owner"], int(request.match_info["attempt"])


def _not_held(digest: str) -> InputError:
    return InputError("DownloadFailed", f"The cache does not hold {digest}. Give the file by URL.")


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


async def listen(runner: web.AppRunner, host: str, port: int, port_setting: str = "--port") -> None:
    try:
        await web.TCPSite(runner, host or None, port).start()
    except (OSError, UnicodeError) as error:
        message = f"Cannot listen on {host}:{port} ({error}). Choose another --host or {port_setting}."
        raise InputError("CannotListen", message) from error


async def _health(request: web.Request) -> web.Response:
    return web.Response(text="ok")


async def _runner(stack: AsyncExitStack, routes: list[web.RouteDef]) -> web.AppRunner:
    app = web.Application(middlewares=[_explain_errors])
    app.add_routes([web.get("/healthz", _health), *routes])
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=2)
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    return runner


@asynccontextmanager
async def running_cache(
    folder: Path,
    *,
    capacity_bytes: int,
    key: str,
    host: str = "127.0.0.1",
    port: int = 0,
    legacy: LegacyPort | None = None,
) -> AsyncIterator[str]:
    """Serve until the block ends. Yields the server's URL."""
    async with AsyncExitStack() as stack:
        store = stack.enter_context(closing(Store(folder, capacity_bytes)))
        fetcher = await stack.enter_async_context(aclosing(Fetcher(store)))
        runner = await _runner(stack, _Routes(store, fetcher, key).table())
        await listen(runner, host, port)
        if legacy:
            # A fetcher of its own, so that these callers never share a download that carries a token.
            guarded = await stack.enter_async_context(aclosing(Fetcher(store, only=legacy.origins)))
            legacy_runner = await _runner(stack, LegacyRoutes(store, guarded).table())
            await listen(legacy_runner, host, legacy.port, "ARENA_CACHE_LEGACY_PORT")
        yield f"http://{host or 'localhost'}:{runner.addresses[0][1]}"
