"""Gives the seats and the engine their ways to models during a game, and lets an outage decide it."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, aclosing
from typing import Any

from arena_client.proxy.bot import Bot
from arena_client.proxy.context import MatchContext
from arena_client.proxy.models.access import ModelAccess
from arena_client.proxy.models.refusals import refusals_told
from arena_client.proxy.offences import DecidedError
from arena_core.outcomes import Outcome, outcomes
from arena_core.resources.game import ModelLimits
from arena_core.verdict import ModelUse, Verdict

_ENGINE = 0
"""In place of a seat's number."""


async def play_with_models(
    context: MatchContext, play: Callable[[MatchContext], Coroutine[Any, Any, Verdict]]
) -> Verdict:
    async with AsyncExitStack() as stack:
        callers = await _open_access(context, stack)
        outages = {
            number: access.proxy.outage_check.outage
            for number, access in callers.items()
            if access.proxy and access.proxy.outage_check
        }
        game = asyncio.create_task(play(context))
        try:
            await asyncio.wait([game, *outages.values()], return_when=asyncio.FIRST_COMPLETED)
        finally:
            game.cancel()
            await asyncio.wait([game])
        verdict = None if game.cancelled() else _verdict_of(game)
        if verdict:  # A bot often dies of an error before we know whose fault that was.
            await asyncio.gather(*(access.proxy.finish() for access in callers.values() if access.proxy))
        for number, outage in outages.items():
            if outage.done() and not _has_won(number, verdict):
                verdict = outage.result()
                break
    assert verdict is not None
    if engines := callers.pop(_ENGINE, None):
        context.engine.model_use = engines.proxy.budget.use if engines.proxy else ModelUse()
    for number, access in callers.items():
        _note_use(context.bots[number], access, context)
    return verdict


async def _open_access(context: MatchContext, stack: AsyncExitStack) -> dict[int, ModelAccess]:
    gateway_client = None
    if gateway := context.assignment.gateway:
        from arena_client.proxy.models.gateway_client import GatewayClient  # Slow to load.

        gateway_client = await stack.enter_async_context(aclosing(GatewayClient(gateway)))

    async def opened(access: ModelAccess) -> ModelAccess:
        await stack.enter_async_context(aclosing(access))
        await access.open(gateway_client)
        return access

    callers, engine = {}, context.engine
    if (limits := context.limits.engine_models) and limits.tokens:
        callers[_ENGINE] = await opened(ModelAccess(limits, lambda _: engine.log))
        engine.environment = callers[_ENGINE].environment
    if (limits := context.limits.models) and limits.tokens:
        for number, bot in context.bots.items():
            callers[number] = access = await opened(ModelAccess(_lowered_for(bot, limits), bot.log))
            bot.model_port, bot.model_environment = access.port, access.environment
            bot.launcher.has_gateway = gateway_client is not None
    return callers


def _lowered_for(bot: Bot, limits: ModelLimits) -> ModelLimits:
    own_tokens = bot.seat.model_tokens
    return limits if own_tokens is None else limits.but(tokens=min(own_tokens, limits.tokens))


def _has_won(number: int, verdict: Verdict | None) -> bool:
    return verdict is not None and number != _ENGINE and outcomes(verdict)[number - 1] is Outcome.WIN


def _note_use(bot: Bot, access: ModelAccess, context: MatchContext) -> None:
    budget = access.proxy and access.proxy.budget
    bot.model_use, bot.model_refusal = (budget.use, budget.refusal) if budget else (ModelUse(), None)
    bot.models = access.proxy.served_models if access.proxy else []
    if bot.model_refusal:
        told = refusals_told(bot.name, bot.model_use, bot.model_refusal)
        context.caveat = context.caveat if told in context.caveat else f"{context.caveat} {told}".lstrip()


def _verdict_of(game: asyncio.Task[Verdict]) -> Verdict:
    try:
        return game.result()
    except DecidedError as decided:
        return decided.verdict
