"""The gateway. It holds the keys, and each proxy keeps its own count, so it can restart or have replicas."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from http import HTTPStatus

import httpx
import structlog
from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from arena_core.cancelling import cancellable
from caching_server.metrics import metrics_route
from caching_server.serving import serving
from model_gateway import passes
from model_gateway.calls import Call, body_of, vetted
from model_gateway.dialects import DIALECTS
from model_gateway.metrics import Metrics
from model_gateway.names import Api
from model_gateway.probes import PROBE_PATH, Finding, Suspect, probe, state_shown_by
from model_gateway.providers import Provider, provider_of
from model_gateway.refusals import RefusalError, cut_off, unfinished
from model_gateway.replies import Meter, is_stream, pieces

log = structlog.get_logger()

# As long as the SDKs themselves wait.
SILENCE_SECONDS = 600
_CONNECT_SECONDS = 10


class _Routes:
    def __init__(self, providers: Sequence[Provider], key: str, client: httpx.AsyncClient) -> None:
        self.metrics = Metrics()
        self._providers = providers
        self._key = key
        self._client = client

    async def probe(self, request: web.Request) -> web.Response:
        about = self._admit(request)
        try:
            suspect = Suspect.model_validate_json(await body_of(request))
            provider = self._provider(DIALECTS[suspect.dialect].api, suspect.model)
        except (ValidationError, KeyError):
            raise RefusalError(HTTPStatus.BAD_REQUEST, "BadProbe", "Name a dialect and a model.") from None
        state = await cancellable(probe(self._client, provider, suspect))
        self.metrics.probes.labels(provider.name, state).inc()
        if state != "serving":
            log.warning("a provider fails", provider=provider.name, state=state, **about)
        return web.json_response(Finding(provider=provider.name, state=state).to_wire())

    async def generate(self, request: web.Request) -> web.StreamResponse:
        about = self._admit(request)
        name, outcome = "", "Unfinished"
        try:
            call = vetted(request.method, request.path, await body_of(request), allows=self._allows)
            provider = self._provider(call.dialect.api, call.model)
            name = provider.name
            answer, outcome = await cancellable(self._forward(request, call, provider))
            return answer
        except RefusalError as refusal:
            outcome = refusal.reason
            raise
        finally:
            self.metrics.calls.labels(name, outcome).inc()
            log.info("call", provider=name, outcome=outcome, **about)

    def _admit(self, request: web.Request) -> dict[str, object]:
        found = passes.verified(request.headers.get("Authorization", "").removeprefix("Bearer "), self._key)
        if found is None:
            message = "The pass is not valid. Check that the gateway has the operator's key."
            raise RefusalError(HTTPStatus.UNAUTHORIZED, "BadPass", message)
        return {"match": found.match, "attempt": found.attempt}

    def _provider(self, api: Api, model: str) -> Provider:
        if provider := provider_of(self._providers, api, model):
            return provider
        allowed = [name for each in self._providers if each.api == api for name in each.models]
        advice = f"Use one of: {', '.join(allowed)}." if allowed else "No provider has this API. Use another."
        raise RefusalError(HTTPStatus.FORBIDDEN, "ModelNotAllowed", f"{model} is not allowed here. {advice}")

    def _allows(self, api: Api, model: str, field: str) -> bool:
        return field in self._provider(api, model).extra_fields

    async def _forward(
        self, request: web.Request, call: Call, provider: Provider
    ) -> tuple[web.StreamResponse, str]:
        url = provider.url + call.path
        try:
            async with self._client.stream("POST", url, content=call.body, headers=provider.headers) as reply:
                if reply.is_success:
                    return await self._relay(request, call, provider, reply)
                body = b"".join([piece async for piece in pieces(reply)])
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            raise _failure("ProviderUnreachable", "cannot be reached") from None
        except httpx.HTTPError:
            raise unfinished() from None
        _refuse_unless_the_bots_own(reply, body)
        answer = web.Response(
            status=reply.status_code, body=provider.without_key(body), content_type="application/json"
        )
        return answer, "Rejected"

    async def _relay(
        self, request: web.Request, call: Call, provider: Provider, reply: httpx.Response
    ) -> tuple[web.StreamResponse, str]:
        meter = Meter(call.dialect, is_stream=is_stream(reply))
        answer = web.StreamResponse()
        answer.content_type = "text/event-stream" if is_stream(reply) else "application/json"
        try:
            with suppress(ConnectionError):
                async for piece in pieces(reply):
                    meter.read(piece)
                    await answer.prepare(request)
                    await answer.write(provider.without_key(piece))
        except httpx.HTTPError:
            if not answer.prepared:
                raise
            cut_off(request)
        if meter.use:
            self.metrics.used(provider.name, meter.use)
        return answer, "Served" if meter.use else "Unfinished"


def _failure(reason: str, deed: str) -> RefusalError:
    return RefusalError(HTTPStatus.BAD_GATEWAY, reason, f"The provider {deed}. Try again.")


def _refuse_unless_the_bots_own(reply: httpx.Response, body: bytes) -> None:
    """A provider's words about anything else may quote part of the key, or name the account."""
    state = state_shown_by(reply.status_code, body)
    if state == "keyRefused":
        raise _failure("KeyRefused", "refused the gateway's key for this call")
    if reply.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        wait = reply.headers.get("Retry-After", "")
        wait_seconds = int(wait) if wait.isdecimal() and len(wait) < 6 else 1
        message = "The provider's own rate limit is reached. Wait, and try again."
        raise RefusalError(HTTPStatus.TOO_MANY_REQUESTS, "ProviderBusy", message, wait_seconds)
    if not reply.is_client_error:
        raise _failure("ProviderFailed", f"answered with status {reply.status_code}")


@web.middleware
async def _explain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except RefusalError as refusal:
        return refusal.response()


async def _health(request: web.Request) -> web.Response:
    return web.Response(text="ok")


@asynccontextmanager
async def running_gateway(
    providers: Sequence[Provider],
    *,
    key: str,
    host: str = "127.0.0.1",
    port: int = 0,
    stop_seconds: float = 0,
) -> AsyncIterator[str]:
    """Serve until the block ends. Yields the server's URL."""
    async with AsyncExitStack() as stack:
        # With a bound on connections, bots could hold them all and so make a probe fail.
        client = httpx.AsyncClient(
            timeout=httpx.Timeout(SILENCE_SECONDS, connect=_CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=20),
        )
        routes = _Routes(providers, key, await stack.enter_async_context(aclosing(client)))
        table = [web.get("/healthz", _health), metrics_route(routes.metrics.registry)]
        table += [web.post(PROBE_PATH, routes.probe), web.post("/{path:.*}", routes.generate)]
        yield await stack.enter_async_context(
            serving(table, _explain_refusals, host=host, port=port, stop_seconds=stop_seconds)
        )
