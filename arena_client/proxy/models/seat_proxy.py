"""Takes one seat's calls: checks the token, keeps to the budget, forwards them and meters the replies."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from http import HTTPStatus

import httpx
from aiohttp import web

from arena_client.proxy.models.budget import Budget
from arena_client.proxy.models.gateway_client import NEVER_SENT, GatewayClient
from arena_client.proxy.models.outage_check import OutageCheck
from arena_client.proxy.models.refusals import refusal_by
from arena_client.proxy.models.transcript import KeptReply, Transcript
from arena_core.verdict import MAX_MODELS, ModelUse, Refusal
from model_gateway.calls import Call, body_of, vetted
from model_gateway.refusals import RefusalError, cut_off, unfinished
from model_gateway.replies import Meter, is_stream, pieces

MAX_CALLS_AT_ONCE = 8
# How long calls get to bring their figures, once no more are taken.
DRAIN_SECONDS = 20
# A flood of bad requests slows its source, and not the loop that keeps the other seat's clock.
_REFUSAL_SECONDS = 0.02
_KEY_HEADERS = ("Authorization", "X-Api-Key", "X-Goog-Api-Key")


@dataclass
class _Outcome:
    """It starts as the worst, so a call that is cut short at any point is paid for and looked into."""

    status: int = HTTPStatus.GATEWAY_TIMEOUT
    meter: Meter | None = None
    reply: KeptReply = field(default_factory=KeptReply)

    @property
    def use(self) -> ModelUse | None:
        if self.meter:
            return self.meter.use
        return None if self.status == HTTPStatus.GATEWAY_TIMEOUT else ModelUse()


class SeatModelProxy:
    def __init__(
        self,
        token: str,
        budget: Budget,
        gateway_client: GatewayClient | None,
        log: Callable[[str], None],
        transcript: Transcript,
    ) -> None:
        """`log` takes lines for the bot's private log."""
        self.budget = budget
        self.served_models: list[str] = []
        self.outage_check = OutageCheck(gateway_client, self._let_calls_end) if gateway_client else None
        self._gateway_client = gateway_client
        self._log = log
        self._transcript = transcript
        self._token = token
        self._is_open = True
        self._requests = 0
        self._calls: set[asyncio.Task[web.StreamResponse]] = set()

    async def finish(self) -> None:
        """Take no more calls, and settle what is under way."""
        self._is_open = False
        await self._let_calls_end()
        if self.outage_check:
            await self.outage_check.finish()

    async def aclose(self) -> None:
        self._is_open = False
        await self._cut_calls()
        if self.outage_check:
            self.outage_check.cancel()

    async def answer(self, request: web.BaseRequest) -> web.StreamResponse:
        try:
            self._admit(request)
            self._requests += 1
            try:
                return await self._serve(request)
            finally:
                self._requests -= 1
        except RefusalError as refusal:
            self._log(f"Refused with {refusal.status}, {refusal.reason}: {ascii(str(refusal))[1:-1]}")
            if refusal.reason not in (
                "GameOver",
                "Unfinished",
            ):  # The one is no call, and the other was paid for.
                is_ours = refusal.reason == Refusal.NO_GATEWAY
                self.budget.count_refusal(Refusal.NO_GATEWAY if is_ours else refusal_by(refusal.status))
            await asyncio.sleep(_REFUSAL_SECONDS)
            return refusal.response()

    def _admit(self, request: web.BaseRequest) -> None:
        given = (request.headers.get(name, "").removeprefix("Bearer ") for name in _KEY_HEADERS)
        if not any(token.isascii() and secrets.compare_digest(token, self._token) for token in given):
            message = "This is not the seat's token. Let the SDK take its key from the environment."
            raise RefusalError(HTTPStatus.UNAUTHORIZED, "BadToken", message)
        if self._requests >= MAX_CALLS_AT_ONCE:
            message = f"A seat may have {MAX_CALLS_AT_ONCE} calls under way. Wait for one to end."
            raise RefusalError(HTTPStatus.TOO_MANY_REQUESTS, "RateLimited", message, 1)
        self.budget.count_request(time.monotonic())

    async def _serve(self, request: web.BaseRequest) -> web.StreamResponse:
        if self._gateway_client is None or self.outage_check is None:
            message = (
                "This match has no model gateway. See docs/tasks/gateway.md, or play on without a model."
            )
            raise RefusalError(HTTPStatus.FORBIDDEN, "NoGateway", message)
        body = await body_of(request)
        # Only the gateway knows which further fields a provider's owner allows.
        call = vetted(request.method, request.path, body, self.budget.tokens_left, allows=lambda *_: True)
        while True:
            await self.outage_check.may_call.wait()
            if not self._is_open:
                raise RefusalError(HTTPStatus.UNAUTHORIZED, "GameOver", "The token has ended with the game.")
            if self.budget.reserve(call.most_tokens):
                break
            await asyncio.wait(self._calls, return_when=asyncio.FIRST_COMPLETED)

        outcome, outage_check = _Outcome(), self.outage_check
        task = asyncio.create_task(_forward(request, call, self._gateway_client, outcome))
        self._calls.add(task)
        task.add_done_callback(lambda _: self._settle(task, call, outcome, outage_check))
        await asyncio.wait([task])
        if task.cancelled():
            cut_off(request)
            raise unfinished()
        return task.result()

    def _settle(
        self, task: asyncio.Task[web.StreamResponse], call: Call, outcome: _Outcome, outage_check: OutageCheck
    ) -> None:
        use, status = outcome.use, outcome.status
        self._calls.discard(task)
        self.budget.settle(call.most_tokens, use)
        if use and not use.calls:
            self.budget.count_refusal(refusal_by(status))
        cost = f"{use.total_tokens} tokens" if use else f"no figures, so {call.most_tokens} tokens"
        self._log(f"{call.model}: status {status}, {cost}, {self.budget.tokens_left} left")
        self._transcript.add(call, status, outcome.reply)
        if use and use.calls:
            self.served_models = [*dict.fromkeys([*self.served_models, call.model])][:MAX_MODELS]
        if status != HTTPStatus.FORBIDDEN:
            is_suspect = use is None or status >= HTTPStatus.INTERNAL_SERVER_ERROR
            outage_check.note(call, was_served=bool(use and use.calls), is_suspect=is_suspect)

    async def _let_calls_end(self) -> None:
        if self._calls:
            await asyncio.wait(self._calls, timeout=DRAIN_SECONDS)
        await self._cut_calls()

    async def _cut_calls(self) -> None:
        for task in self._calls:
            task.cancel()
        if self._calls:
            await asyncio.wait(self._calls)


async def _forward(
    request: web.BaseRequest, call: Call, gateway_client: GatewayClient, outcome: _Outcome
) -> web.StreamResponse:
    try:
        async with aclosing(await gateway_client.post(request.path, call.body)) as reply:
            outcome.status = reply.status_code
            if reply.is_success:
                outcome.meter = Meter(call.dialect, is_stream=is_stream(reply))
                return await _relay(request, call, reply, outcome.meter, outcome.reply)
            if reply.status_code != HTTPStatus.UNAUTHORIZED:  # That one is about our pass.
                names = ("Content-Type", "Retry-After", "X-Should-Retry")
                headers = {name: reply.headers[name] for name in names if name in reply.headers}
                outcome.reply.add(await reply.aread())
                return web.Response(status=reply.status_code, body=reply.content, headers=headers)
    except NEVER_SENT:
        pass
    except httpx.HTTPError:
        return unfinished().response()
    outcome.status = HTTPStatus.BAD_GATEWAY
    return RefusalError(outcome.status, "GatewayFailed", "The gateway does not serve. Try again.").response()


async def _relay(
    request: web.BaseRequest, call: Call, reply: httpx.Response, meter: Meter, kept: KeptReply
) -> web.StreamResponse:
    answer = web.StreamResponse(headers={"Content-Type": reply.headers.get("Content-Type", "")})
    try:
        async for piece in pieces(reply):
            message = meter.read(piece)
            kept.add(piece)
            # We asked for this chunk. A bot that did not would trip over its empty choices.
            if is_stream(reply) and message.get("choices") == [] and not call.wants_usage:
                continue
            with suppress(ConnectionError):  # If the bot has hung up, we still read on to the figures.
                await answer.prepare(request)
                await answer.write(piece)
            await asyncio.sleep(0)  # Buffered events never yield, and the other seat's clock may be running.
    except httpx.HTTPError:
        if not answer.prepared:
            raise
        cut_off(request)
    return answer
