"""The program in the `game` container: it starts both seats' engines, says where, and watches them."""

import asyncio
import json
import os
import signal
import sys
import threading
from contextlib import AbstractAsyncContextManager, suppress

from arena_games.starcraft.hosting import EngineLostError, Engines, RefusalError, SettingError, Start
from arena_games.starcraft.processes import real_engines

MESSAGE_CHARACTERS = 500


def main() -> None:
    line = sys.stdin.buffer.readline()
    if not line:
        sys.exit("The proxy hung up before the game began.")
    try:
        asyncio.run(_host(Start.parse(line)))
    except RefusalError as error:
        _say(type="refuse", message=" ".join(str(error).split())[:MESSAGE_CHARACTERS])
    except EngineLostError as error:
        sys.exit(str(error))
    except (asyncio.CancelledError, KeyboardInterrupt):
        pass


async def _host(start: Start) -> None:
    _cancel_when_dismissed()
    async with _engines(start) as engines:
        _say(type="ready", ports=engines.ports, mapPath=engines.map_path, isStandIn=engines.is_stand_in)
        raise EngineLostError(await engines.loss)


def _engines(start: Start) -> AbstractAsyncContextManager[Engines]:
    choice = start.settings.get("engine", "sc2")
    if choice == "sc2":
        return real_engines(start)
    if choice != "stand-in":
        raise SettingError("engine", choice, "Give sc2 or stand-in.")
    try:
        from arena_games.starcraft.stand_in.server import stand_in_engines
    except ModuleNotFoundError as error:
        raise RefusalError(
            f"The stand-in needs the Python package {error.name}, which this image lacks. "
            "Set the Game's engine.image to the operator's image."
        ) from error
    return stand_in_engines(start)


def _cancel_when_dismissed() -> None:
    """On SIGTERM or the end of standard input, unwind this task, so that no engine outlives us."""
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task

    def await_end_of_input() -> None:
        # Not sys.stdin: a daemon thread that holds its lock makes the interpreter abort on exit.
        while os.read(0, 4096):
            pass
        with suppress(RuntimeError):  # The loop has closed already.
            loop.call_soon_threadsafe(task.cancel)

    loop.add_signal_handler(signal.SIGTERM, task.cancel)
    threading.Thread(target=await_end_of_input, daemon=True).start()


def _say(**message: object) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    main()
