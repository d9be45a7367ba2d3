"""Gives each seat its way to models for the length of a game, and lets an outage decide it."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, aclosing
from typing import Any

from arena_client.proxy.context import MatchContext
from arena_client.proxy.models.refusals import refusals_told
from arena_client.proxy.models.seat_models import SeatModels
from arena_client.proxy.offences import DecidedError
from arena_core.outcomes import Outcome, outcomes
from arena_core.resources.game import ModelLimits
from arena_core.verdict import ModelUse, Verdict


async def play_with_models(
    context: MatchContext, limits: ModelLimits, play: Callable[[MatchContext], Coroutine[Any, Any, Verdict]]
) -> Verdict:
    async with AsyncExitStack() as stack:
        gateway_client = None
        if gateway := context.assignment.gateway:
            from arena_client.proxy.models.gateway_client import GatewayClient  # Slow to load.

            gateway_client = await stack.enter_async_context(aclosing(GatewayClient(gateway)))
        seats = {}
        for bot in context.bots.values():
            seats[bot] = await stack.enter_async_context(aclosing(SeatModels(bot, limits)))
            await seats[bot].open(gateway_client)
        outages = {
            bot.number: models.proxy.outage_check.outage
            for bot, models in seats.items()
            if models.proxy and models.proxy.outage_check
        }

        game = asyncio.create_task(play(context))
        try:
            await asyncio.wait([game, *outages.values()], return_when=asyncio.FIRST_COMPLETED)
        finally:
            game.cancel()
            await asyncio.wait([game])
        verdict = None if game.cancelled() else _verdict_of(game)
        if verdict:  # A bot often dies of an error before we know whose fault that was.
            await asyncio.gather(*(models.proxy.finish() for models in seats.values() if models.proxy))
        for seat, outage in outages.items():
            if outage.done() and (verdict is None or outcomes(verdict)[seat - 1] is not Outcome.WIN):
                verdict = outage.result()
                break
    assert verdict is not None
    for bot, models in seats.items():
        budget = models.proxy and models.proxy.budget
        bot.model_use, bot.model_refusal = (budget.use, budget.refusal) if budget else (ModelUse(), None)
        bot.models = models.proxy.served_models if models.proxy else []
        if bot.model_refusal:
            told = refusals_told(bot.name, bot.model_use, bot.model_refusal)
            context.caveat = context.caveat if told in context.caveat else f"{context.caveat} {told}".lstrip()
    return verdict


def _verdict_of(game: asyncio.Task[Verdict]) -> Verdict:
    try:
        return game.result()
    except DecidedError as decided:
        return decided.verdict
