"""One program's port and token for models. What serves them is slow to load, and most bots never call."""

import asyncio
import secrets
import socket
from collections.abc import Callable
from contextlib import AsyncExitStack, aclosing, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from arena_client.proxy.logs import CappedLog
from arena_core.resources.game import ModelLimits
from model_gateway.providers import SDKS

if TYPE_CHECKING:
    from arena_client.proxy.models.gateway_client import GatewayClient
    from arena_client.proxy.models.seat_proxy import SeatModelProxy


class ModelAccess:
    """A seat with no tokens has one too, or its SDK would fail for want of a key and not with a refusal."""

    def __init__(self, limits: ModelLimits, log_named: Callable[[str], CappedLog]) -> None:
        self.proxy: SeatModelProxy | None = None
        self._limits, self._log_named = limits, log_named
        self._token = f"seat-{secrets.token_urlsafe(24)}"
        self._stack = AsyncExitStack()
        self._port = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.port: int = self._port.getsockname()[1]
        self._waiting: asyncio.Task[None] | None = None

    async def open(self, gateway_client: "GatewayClient | None") -> None:
        """With no gateway every call is refused, so nothing is loaded until one comes."""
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

    @property
    def environment(self) -> dict[str, str]:
        variables = dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
        variables["MODEL_TOKENS"] = str(self._limits.tokens)
        for sdk in SDKS.values():
            variables[sdk.key_variable] = self._token
            variables[sdk.url_variable] = f"http://127.0.0.1:{self.port}{sdk.url_ending}"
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
            Budget(self._limits.tokens, self._limits.requests_per_minute),
            gateway_client,
            lambda line: self._log_named("models.log").line(line),
            Transcript(lambda line: self._log_named("prompts.log").line(line)),
        )
        await self._stack.enter_async_context(serving(self._port, self.proxy.answer))
        await self._stack.enter_async_context(aclosing(self.proxy))
