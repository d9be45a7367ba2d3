"""Carries lines between the engine and the bots, and owns the clocks. It knows no rules."""

import asyncio
import json
from typing import assert_never

from pydantic import ValidationError

from arena_client.proxy.engine import LINE_BYTES, game_failure
from arena_client.proxy.launcher import Program
from arena_client.proxy.lines.conversation import Conversation
from arena_client.proxy.lines.judge import judge
from arena_client.proxy.table import MAP_FILE, Table
from arena_client.proxy.together import together
from arena_core import lines
from arena_core.model import Model, first_mistake
from arena_core.units import readable_size, seconds
from arena_core.verdict import Reason, SeatNumber, Verdict


async def referee(table: Table) -> Verdict:
    engine = await table.engine.start()
    _send(engine, _start_message(table))
    programs = await together(bot.start() for bot in table.bots.values())
    conversations = {
        bot.number: Conversation(bot, program)
        for bot, program in zip(table.bots.values(), programs, strict=True)
    }
    try:
        return await _relay(table, engine, conversations)
    finally:
        for conversation in conversations.values():
            conversation.end()


async def _relay(table: Table, engine: Program, seats: dict[SeatNumber, Conversation]) -> Verdict:
    while True:
        match message := await _receive(table, engine):
            case lines.Tell():
                seats[message.seat].tell(message.send)
            case lines.Ask():
                table.reach(max(table.step, message.step))
                replies = await asyncio.gather(
                    *(seats[asked.seat].ask(asked, is_step=message.step > 0) for asked in message.questions)
                )
                _send(engine, lines.Replies(replies=replies))
            case lines.End():
                offences = {number: seat.offence for number, seat in seats.items() if seat.offence}
                verdict = judge(message, offences, table.names, table.step)
                table.reach(message.steps)
                table.replay = message.replay.encode()
                return verdict
            case lines.Refuse():
                return Verdict.game_failed(Reason.BAD_SETTINGS, message.message)
            case _:
                assert_never(message)


def _start_message(table: Table) -> lines.Start:
    inputs, map_name = table.assignment.inputs, table.assignment.map_name
    map_path = str(table.engine.folder_inside / MAP_FILE) if inputs.map else None
    return lines.Start(
        seed=inputs.seed,
        settings={key: str(value) for key, value in inputs.game.settings.items()},
        seats=[lines.Player(name=name) for name in table.names.values()],
        map=lines.MapFile(name=map_name, path=map_path) if map_name else None,
    )


def _send(engine: Program, message: Model) -> None:
    # ASCII only: some line readers also split at U+2028, with which a bot could crash the engine.
    engine.write(json.dumps(message.to_wire()).encode() + b"\n")


async def _receive(table: Table, engine: Program) -> lines.EngineMessage:
    patience = table.assignment.inputs.game.limits.engine_timeout
    try:
        async with asyncio.timeout(seconds(patience)):
            line = await engine.stdout.readline()
        if not line:
            raise await table.engine.crash()
        return lines.ENGINE_MESSAGES.validate_json(line)
    except TimeoutError:
        message = f"The engine was silent for {patience}. Check that it flushes each line."
        raise game_failure(Reason.GAME_HUNG, message) from None
    except ValidationError as error:
        # pydantic would quote an unknown type, which may be of any length, or a bot's line passed on.
        is_unknown = error.errors()[0]["type"] == "union_tag_invalid"
        mistake = "type: give ask, tell, end or refuse" if is_unknown else first_mistake(error)
    except ValueError:
        mistake = f"a line of over {readable_size(LINE_BYTES)}"
    raise game_failure(Reason.GAME_CRASHED, f"The engine broke the protocol ({mistake}). See docs/games.md.")
