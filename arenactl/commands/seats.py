from collections.abc import Awaitable, Callable
from contextlib import aclosing
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from arena_core.errors import InputError
from arenactl.commands.options import OptionalGameOption, SetOption, parse_settings
from arenactl.commands.upload import ArenaOption

if TYPE_CHECKING:
    from arena_client.seats.rooms import RoomsApi

T = TypeVar("T")


def connect(
    bot: Annotated[str, typer.Argument(help="A folder, a zip, a program, or an example bot's name.")],
    arena: ArenaOption,
    game: OptionalGameOption = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help="A bot of the arena's, for each other seat.")
    ] = None,
    seat: Annotated[int, typer.Option(min=1, help="Its seat in the room that is opened.")] = 1,
    settings: SetOption = None,
    room: Annotated[str | None, typer.Option(metavar="LINK", help="Join this room, and open none.")] = None,
    competition: Annotated[
        str | None, typer.Option(metavar="NAME", help="Enter it there, and play each match that it is given.")
    ] = None,
    matches: Annotated[int | None, typer.Option(min=1, help="Stop after so many of those.")] = None,
    name: Annotated[str | None, typer.Option(help="Its name at the arena. By default NAME-remote.")] = None,
    command: Annotated[str | None, typer.Option(help="Start it with this, such as under a debugger.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write a line of JSON for each match.")] = False,
) -> None:
    """Play a bot on this machine, unconfined, against an arena's bots or people."""
    from arena_operator.scratch import scratch_folder
    from arenactl.authors.seats import connect

    changes = {key: str(value) for key, value in parse_settings(settings).items()}
    plan = connect.Plan(
        bot, game, name, command, against or [], seat, changes, room, competition, matches, as_json
    )
    with scratch_folder() as scratch:
        raise typer.Exit(_at(arena, lambda api: connect.connect(api, plan, scratch)))


def mcp(arena: ArenaOption) -> None:
    """Let an assistant play in an arena's rooms, as an MCP server on standard input and output."""
    if not find_spec("mcp"):
        raise InputError("NoMcp", "This needs the MCP SDK. Install this project with its extra `mcp`.")
    from arenactl.authors.seats.assistant import serve

    _at(arena, serve)


def _at(arena: str, work: "Callable[[RoomsApi], Awaitable[T]]") -> T:
    from arena_client.seats.rooms import RoomsApi
    from arenactl.authors.exchange.access import own_token
    from arenactl.stopping import run_until_stopped

    async def run() -> T:
        async with aclosing(RoomsApi(arena, own_token())) as api:
            return await work(api)

    return run_until_stopped(run())
