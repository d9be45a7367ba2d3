"""Carries lines between the engine and the players. It knows no rules."""

import asyncio
from collections.abc import Mapping
from typing import assert_never

from arena_client.proxy.context import MatchContext
from arena_client.proxy.lines import remote_player
from arena_client.proxy.lines.bot_player import BotPlayer
from arena_client.proxy.lines.judge import Departure, judge, out_of_time
from arena_client.proxy.lines.player import AbsentPlayer, Player
from arena_client.proxy.lines.remote_player import NEVER_CAME, RemotePlayer
from arena_client.proxy.offences import DecidedError, forfeit
from arena_client.proxy.together import together
from arena_core import lines
from arena_core.seats import SeatNumber
from arena_core.thinking import ThinkingTime
from arena_core.units import seconds
from arena_core.verdict import Fault, Reason, Verdict


async def referee(context: MatchContext) -> Verdict:
    await _wait_for_remote_seats(context)
    await context.engine.start(context.start_message)
    time_to_think = ThinkingTime.of_each(len(context.feeds), context.limits)
    seated = await together(_player_for(seat, context, time_to_think) for seat in context.feeds)
    players = dict(zip(context.feeds, seated, strict=True))
    gone: dict[SeatNumber, Departure] = {}
    try:
        async with asyncio.timeout(seconds(context.limits.match_timeout)):
            return await _relay(context, players, gone)
    except TimeoutError:
        # The engine has been too slow or too long. Another attempt would be as well.
        return out_of_time(context.out_of_time, gone, context.names)
    finally:
        for player in players.values():
            player.end()


async def _wait_for_remote_seats(context: MatchContext) -> None:
    feeds = [context.feeds[seat] for seat in context.remote_logs]
    deadline = context.channel.now() + remote_player.JOIN_SECONDS
    for feed in feeds:
        await context.channel.wait(feed, lambda: feed.is_attended, deadline)  # noqa: B023
    absent = {feed.number: NEVER_CAME for feed in feeds if not feed.is_attended}
    if absent and len(context.feeds) - len(absent) < 2:
        raise DecidedError(forfeit(absent, context.names, None))


async def _player_for(seat: SeatNumber, context: MatchContext, time_to_think: ThinkingTime) -> Player:
    feed = context.feeds[seat]
    if seat in context.remote_logs:
        if not feed.is_attended:
            return AbsentPlayer(NEVER_CAME)
        return RemotePlayer(feed, context.channel, context.remote_logs[seat], time_to_think)
    bot = context.bots[seat]
    if bot.absence is None:
        with bot.left_out_if_at_fault():
            return BotPlayer(bot, await bot.start(environment=time_to_think.environment), feed, time_to_think)
    assert bot.absence is not None
    return AbsentPlayer(bot.absence)


async def _relay(
    context: MatchContext, players: Mapping[SeatNumber, Player], gone: dict[SeatNumber, Departure]
) -> Verdict:
    while True:
        for seat, player in players.items():
            if player.offence and seat not in gone:
                gone[seat] = Departure(player.offence, context.step)
        match message := await context.engine.receive(lines.ENGINE_MESSAGES, context.limits.engine_timeout):
            case lines.Tell():
                players[message.seat].tell(message.send, message.prompt)
            case lines.Ask():
                context.reach(max(context.step, message.step))
                if message.frame is not None:
                    context.channel.show(message.frame)
                context.engine.send(lines.Replies(replies=await _replies_to(message, players)))
            case lines.End():
                verdict = judge(message, gone, context.names, context.step)
                context.reach(message.steps)
                context.replay = message.replay.encode()
                # After a fault all end, since only their endings show whether one crowded out another.
                if message.keep is not None and verdict.fault is Fault.NONE:
                    context.keep_alive(set(message.keep) - gone.keys())
                return verdict
            case lines.Refuse():
                return Verdict.game_failed(Reason.BAD_SETTINGS, message.message)
            case _:
                assert_never(message)


async def _replies_to(ask: lines.Ask, players: Mapping[SeatNumber, Player]) -> list[lines.Reply]:
    asking = [players[asked.seat].ask(asked, is_step=ask.step > 0) for asked in ask.questions]
    # Most games ask one seat at a time, which needs no task.
    if len(asking) == 1:
        return [await asking[0]]
    tasks = [asyncio.create_task(each) for each in asking]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:  # A lost channel ends the game while others still think.
            task.cancel()
