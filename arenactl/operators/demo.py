"""`arenactl demo`."""

import asyncio
import json
import math
import shlex
from collections.abc import Iterator
from contextlib import AsyncExitStack, aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from arena_client.api.client import ArenaApi
from arena_core.resources.arena import Polling
from arena_core.units import byte_count
from arena_core.verdict import Verdict
from arena_games.catalog import find_game
from arena_operator.local.operator import local_operator
from arena_operator.slot import Slot
from arena_server.embedded import running_arena
from arena_server.standing import Standing
from arenactl.authors.where import Where
from arenactl.exit_status import ExitStatus
from arenactl.operators.run import local_arena
from arenactl.progress_display import showing_progress
from arenactl.runtimes import local_runtime
from arenactl.settings import read_settings
from arenactl.standings import standings_table

GAME = "chess"
LADDER = "Demo"
CLIENTS = ("client-1", "client-2")


async def run_demo(matches: int | None, *, exit_when_done: bool, as_json: bool) -> ExitStatus:
    game = find_game(GAME)
    matches = matches or math.comb(len(game.example_bots), 2)
    async with AsyncExitStack() as stack:
        progress = stack.enter_context(showing_progress())
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="arena-demo-")))
        url = stack.enter_context(running_arena(folder / "arena"))
        tokens = await asyncio.to_thread(_set_up_ladder)
        apis = {
            name: await stack.enter_async_context(aclosing(ArenaApi(url, tokens[name]))) for name in CLIENTS
        }
        runtime = await stack.enter_async_context(
            local_runtime(game, Where(), say=progress.say, on_step=progress.step_reached)
        )
        operator = await stack.enter_async_context(
            local_operator(
                folder / "operator",
                game,
                runtime.make,
                cache_bytes=byte_count(read_settings().cache_size),
                listener=progress.match_changed,
                providers=runtime.providers,
            )
        )
        arena = local_arena(
            url, game, {}, Polling(min_interval="100ms", max_interval="1s"), folder / "operator"
        )
        slots = [operator.add_slot(name, arena, api, progress.slot_changed) for name, api in apis.items()]
        progress.say(f"The arena is at {url}. Playing {matches} {GAME} matches on {len(slots)} slots.")

        verdicts: list[Verdict] = []
        turns = iter(range(matches))
        await asyncio.gather(*(_take_turns(slot, turns, verdicts) for slot in slots))
        standings = await asyncio.to_thread(_standings)
        progress.hide()
        _print(verdicts, standings, as_json=as_json)
        if not exit_when_done:
            progress.show()
            request = f"arenactl server add-match Greedy Searcher --dir {shlex.quote(str(folder / 'arena'))}"
            progress.say(f"The ladder plays on until Ctrl-C. Watch it at {url}")
            progress.say(f"To request a match: {request}")
            progress.say(f"To play one of them yourself: {url}/play/ or `arenactl play me Searcher`")
            await asyncio.gather(*(slot.serve() for slot in slots))
    return ExitStatus.OUR_FAULT if any(verdict.fault.is_ours for verdict in verdicts) else ExitStatus.DONE


async def _take_turns(slot: Slot, turns: Iterator[int], verdicts: list[Verdict]) -> None:
    for _ in turns:
        match = await slot.play_one()
        if match and match.status.verdict:
            verdicts.append(match.status.verdict)


def _set_up_ladder() -> dict[str, str]:
    from arena_server import manage  # Django's models load only once an arena is open.
    from arena_server.staff.competitions import add_competition

    # One round at a time, so that the first standings are those of a whole round.
    add_competition(LADDER, manage.add_examples(GAME), unfinished_round_limit=1)
    for name in CLIENTS:
        manage.add_user(name, client=True)
    return {name: manage.add_token(name) for name in CLIENTS}


def _standings() -> list[Standing]:
    from arena_server import manage

    return manage.standings(LADDER)


def _print(verdicts: list[Verdict], standings: list[Standing], *, as_json: bool) -> None:
    if as_json:
        document = {
            "verdicts": [verdict.to_wire() for verdict in verdicts],
            "standings": [row.to_wire() for row in standings],
        }
        print(json.dumps(document, indent=2), flush=True)
    else:
        Console().print(standings_table(standings))
