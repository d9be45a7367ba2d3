"""Finds out whether a seat's failed calls are the platform's fault. Only the gateway's probes can say."""

import asyncio
from collections.abc import Awaitable, Callable

from arena_client.proxy.models.gateway_client import GatewayClient
from arena_core.verdict import Reason, Verdict
from model_gateway.calls import Call
from model_gateway.names import Api
from model_gateway.probes import Finding, Suspect

PAUSES_SECONDS = (0.5, 1.5)

_Model = tuple[str, str]
"""A dialect's name, and a model's."""


class OutageCheck:
    def __init__(self, gateway_client: GatewayClient, let_calls_end: Callable[[], Awaitable[None]]) -> None:
        self.outage: asyncio.Future[Verdict] = asyncio.get_running_loop().create_future()
        self.may_call = asyncio.Event()
        self.may_call.set()
        self._gateway_client = gateway_client
        self._let_calls_end = let_calls_end
        self._first: tuple[Api, str] | None = None
        self._served: set[_Model] = set()
        self._suspects: set[_Model] = set()
        self._task: asyncio.Task[None] | None = None

    def note(self, call: Call, *, was_served: bool, is_suspect: bool) -> None:
        model, asked = (call.dialect.name, call.model), (call.dialect.api, call.model)
        self._first = self._first or asked
        if was_served:
            self._served.add(model)
        # Only what it has relied on, or a losing bot could go looking for a provider that is down.
        if is_suspect and (asked == self._first or model in self._served):
            self._suspects.add(model)
            if self._task is None or self._task.done():
                self._task = asyncio.create_task(self._inquire())

    async def finish(self) -> None:
        if self._task:
            await self._task

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    async def _inquire(self) -> None:
        while self._suspects and not self.outage.done():
            dialect, model = found = self._suspects.pop()
            suspect = Suspect(dialect=dialect, model=model, has_served=found in self._served)
            if await self._fault(suspect) and (verdict := await self._fault_at_rest(suspect)):
                self.outage.set_result(verdict)

    async def _fault_at_rest(self, suspect: Suspect) -> Verdict | None:
        """The seat's own calls may be what a small server is choking on, so they wait meanwhile."""
        self.may_call.clear()
        try:
            await self._let_calls_end()
            for pause_seconds in PAUSES_SECONDS:
                await asyncio.sleep(pause_seconds)
                if (verdict := await self._fault(suspect)) is None:
                    break
            return verdict
        finally:
            self.may_call.set()

    async def _fault(self, suspect: Suspect) -> Verdict | None:
        match await self._gateway_client.probe(suspect):
            case None:
                message = "The model gateway does not serve. Check that it runs, and has the operator's key."
                return Verdict.platform_failed(Reason.MODEL_OUTAGE, message)
            case Finding(state="down", provider=name):
                message = f"The model provider {name} does not serve. Check its status, and the way to it."
                return Verdict.platform_failed(Reason.MODEL_OUTAGE, message)
            case Finding(state="keyRefused", provider=name):
                message = (
                    f"The model provider {name} refuses the gateway's key. Check the key and its account."
                )
                return Verdict.platform_failed(Reason.MODEL_KEY_REFUSED, message)
        return None
