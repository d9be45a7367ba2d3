"""One seat's port and token for models. What serves them is slow to load, and most bots never call."""

import asyncio
import secrets
import socket
from contextlib import AsyncExitStack, aclosing, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from arena_client.proxy.bot import Bot
from arena_core.resources.game import ModelLimits
from model_gateway.providers import SDKS

if TYPE_CHECKING:
    from arena_client.proxy.models.gateway_client import GatewayClient
    from arena_client.proxy.models.seat_proxy import SeatModelProxy


class SeatModels:
    """A seat with no tokens has one too, or its SDK would fail for want of a key and not with a refusal."""

    def __init__(self, bot: Bot, limits: ModelLimits) -> None:
        self.proxy: SeatModelProxy | None = None
        self._bot = bot
        own_tokens = bot.seat.model_tokens
        self._tokens = limits.tokens if own_tokens is None else min(own_tokens, limits.tokens)
        self._requests_per_minute = limits.requests_per_minute
        self._token = f"seat-{secrets.token_urlsafe(24)}"
        self._stack = AsyncExitStack()
        self._port = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._waiting: asyncio.Task[None] | None = None

    async def open(self, gateway_client: "GatewayClient | None") -> None:
        """With no gateway every call is refused, so nothing is loaded until one comes."""
        self._bot.model_port = port = self._port.getsockname()[1]
        self._bot.model_environment = self._environment(port)
        self._bot.launcher.has_gateway = gateway_client is not None
        if gateway_client:
            await self._serve(gateway_client)
        else:
            self._waiting = asyncio.create_task(self._serve_once_called())

    async def aclose(self) -> None:
        async with self._stack:
            if self._waiting:
                self._waiting.cancel()
                await asyncio.wait([self._waiting])
                with suppress(asyncio.CancelledError):
                    self._waiting.result()

    def _environment(self, port: int) -> dict[str, str]:
        variables = {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "MODEL_TOKENS": str(self._tokens)}
        for sdk in SDKS.values():
            variables[sdk.key_variable] = self._token
            variables[sdk.url_variable] = f"http://127.0.0.1:{port}{sdk.url_ending}"
        return variables

    async def _serve_once_called(self) -> None:
        loop, called = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(self._port.fileno(), called.set)
        try:
            await called.wait()
        finally:
            loop.remove_reader(self._port.fileno())
        # In a thread, since this loop keeps the other seat's clock.
        await asyncio.to_thread(import_module, "arena_client.proxy.models.seat_proxy")
        await self._serve(None)

    async def _serve(self, gateway_client: "GatewayClient | None") -> None:
        from arena_client.proxy.models.budget import Budget
        from arena_client.proxy.models.port import serving
        from arena_client.proxy.models.seat_proxy import SeatModelProxy
        from arena_client.proxy.models.transcript import Transcript

        self.proxy = SeatModelProxy(
            self._token,
            Budget(self._tokens, self._requests_per_minute),
            gateway_client,
            lambda line: self._bot.log("models.log").line(line),
            Transcript(lambda line: self._bot.log("prompts.log").line(line)),
        )
        await self._stack.enter_async_context(serving(self._port, self.proxy.answer))
        await self._stack.enter_async_context(aclosing(self.proxy))
