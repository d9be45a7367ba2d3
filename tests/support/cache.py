"""A real cache, and an origin for it to fetch from, both on loopback."""

import asyncio
import hashlib
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from aiohttp import web

from caching_server.client import CacheClient
from caching_server.messages import Wanted
from caching_server.server import running_cache
from caching_server.tickets import Ticket

KEY = "the-key-of-the-test-cache"


def digest_of(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def ticket(*, owner="match", attempt=1, inputs=(), lifetime=timedelta(hours=1), key=KEY, **more):
    expires_at = datetime.now(UTC) + lifetime
    return Ticket(owner=owner, attempt=attempt, inputs=list(inputs), expires_at=expires_at, **more).signed(
        key
    )


class Cache:
    """Keeps its port and its folder when it is stopped and started again."""

    def __init__(self, scratch, capacity_bytes, legacy=None, *, origins=None, bucket=None):
        scratch.mkdir(exist_ok=True)
        self.folder = scratch / "cache"
        self.capacity_bytes = capacity_bytes
        self.legacy = legacy
        self.origins = origins
        self.bucket = bucket
        self.url = "http://127.0.0.1:0"
        self._scratch = scratch
        self._running = AsyncExitStack()

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def start(self):
        port = urlsplit(self.url).port
        server = running_cache(
            self.folder,
            capacity_bytes=self.capacity_bytes,
            key=KEY,
            port=port,
            origins=self.origins,
            bucket=self.bucket,
            legacy=self.legacy,
        )
        self.url = await self._running.enter_async_context(server)
        self.client = self.client_with(KEY)

    async def stop(self):
        await self._running.aclose()

    def client_with(self, credential):
        client = CacheClient(self.url, credential)
        self._running.push_async_callback(client.aclose)
        return client

    async def fetch(self, url, owner="match", authorization=None):
        return await self.client.pin(owner, Wanted(url=url, authorization=authorization))

    async def put(self, content, owner="match", client=None):
        (self._scratch / "upload").write_bytes(content)
        return await (client or self.client).upload(owner, self._scratch / "upload")

    async def get(self, digest, client=None):
        await (client or self.client).download(digest, self._scratch / "download")
        return (self._scratch / "download").read_bytes()


class Origin:
    """Serves `files` as a file store does. It refuses the signature or token `expired`."""

    def __init__(self):
        self.url = None
        self.files = {}
        self.on_disk = {}
        self.etag = lambda content: f'"{hashlib.md5(content).hexdigest()}"'
        self.redirects = {}
        self.failure = None
        self.cuts_short = False
        self.gate = asyncio.Event()
        self.gate.set()
        self.requests = []
        self.statuses = []
        self.download_gate = asyncio.Event()
        """Holds up only the requests for a whole file."""
        self.download_gate.set()
        self.body_gate = asyncio.Event()
        """Holds up an answer that has been chosen."""
        self.body_gate.set()

    async def answer(self, request):
        self.requests.append(request)
        await self.gate.wait()
        if "Range" not in request.headers:
            await self.download_gate.wait()
        response = self._response(request)
        response.set_cookie("session", "of-an-earlier-caller")
        self.statuses.append(response.status)
        await self.body_gate.wait()
        if not self.cuts_short or response.status == 206:
            return response
        stream = web.StreamResponse(headers={**response.headers, "Content-Length": str(len(response.body))})
        await stream.prepare(request)
        await stream.write(response.body[:-1])
        request.transport.close()
        return stream

    def _response(self, request):
        name = request.match_info["name"]
        if self.failure:
            return web.Response(status=self.failure)
        if "expired" in (request.query.get("X-Amz-Signature"), request.headers.get("Authorization")):
            return web.Response(status=403)
        if name in self.redirects:
            return web.Response(status=302, headers={"Location": self.redirects[name]})
        if name in self.on_disk:
            return web.FileResponse(self.on_disk[name])
        if name not in self.files:
            return web.Response(status=404)
        etag = self.etag(self.files[name])
        if etag and request.headers.get("If-None-Match") == etag:
            return web.Response(status=304)
        headers = {"ETag": etag} if etag else {}
        if request.headers.get("Range") == "bytes=0-0":
            first = self.files[name][:1]
            return (
                web.Response(status=206, body=first, headers=headers) if first else web.Response(status=416)
            )
        return web.Response(body=self.files[name], headers=headers)


@asynccontextmanager
async def running_origin():
    origin = Origin()
    app = web.Application()
    app.router.add_get("/{name}", origin.answer)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    origin.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield origin
    finally:
        origin.gate.set()
        origin.download_gate.set()
        origin.body_gate.set()
        await runner.cleanup()
