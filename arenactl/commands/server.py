"""`arenactl server`: our arena, and the commands that fill it."""

import gc
import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from arena_core.bots import BotType
from arena_core.errors import InputError
from arenactl.commands import competitions, credits, hosting, upkeep
from arenactl.commands.arena_folder import Folder, open_arena
from arenactl.commands.services import Host, StopSeconds

app = typer.Typer()
app.add_typer(competitions.app)
app.add_typer(upkeep.app)
app.add_typer(credits.app)
app.add_typer(hosting.app)


@app.callback(invoke_without_command=True)
def server(
    context: typer.Context,
    folder: Folder = None,
    host: Host = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    stop_seconds: StopSeconds = 5,
) -> None:
    """Run an arena of your own. The subcommands fill it, whether or not it is running."""
    context.obj = folder
    if context.invoked_subcommand:
        return
    from arena_server.serving import http_server, serve
    from arenactl.logs import log_json
    from caching_server.listening import listening

    log_json()
    with listening(host, port) as listeners:
        open_arena(context, folder)
        http = http_server(stop_seconds)
        # Looking for cycles, again and again among all that is loaded, took a twentieth of each request.
        gc.freeze()
        gc.set_threshold(20_000)
        serve(http, listeners)


@app.command()
def add_user(
    context: typer.Context,
    name: str,
    client: Annotated[bool, typer.Option("--client", help="Plays matches, instead of owning bots.")] = False,
    untrusted: Annotated[bool, typer.Option("--untrusted", help="A client for public bots only.")] = False,
    staff: Annotated[
        bool, typer.Option("--staff", help="May use the admin, and read every bot and log.")
    ] = False,
    folder: Folder = None,
) -> None:
    """Add a bot author, or an arena client."""
    open_arena(context, folder)
    from arena_server import manage

    manage.add_user(name, client=client, untrusted=untrusted, staff=staff)
    print(f"Added the user {name}.")


@app.command()
def add_token(
    context: typer.Context,
    user: str,
    name: Annotated[str, typer.Option(help="What it is for, which `tokens` shows.")] = "",
    folder: Folder = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    open_arena(context, folder)
    from arena_server import manage

    print(manage.add_token(user, name))


@app.command()
def tokens(
    context: typer.Context,
    user: Annotated[str | None, typer.Argument(help="By default, everybody's.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list of rows.")] = False,
    folder: Folder = None,
) -> None:
    """List tokens, oldest first, with the matches that each holds. Their keys are not kept."""
    open_arena(context, folder)
    from arena_server.staff.tokens import list_tokens
    from arenactl.terminal import printable

    rows = list_tokens(user)
    if as_json:
        print(json.dumps([row.to_wire() for row in rows], indent=2))
    else:
        print("\n".join(printable(str(row)) for row in rows) or "There are no tokens.")


@app.command()
def revoke_token(
    context: typer.Context,
    token: Annotated[str, typer.Argument(help="Its number in `tokens`, or - for its key on standard input.")],
    folder: Folder = None,
) -> None:
    """End a token at once. Another token of its user can still deliver the matches that it held."""
    open_arena(context, folder)
    from arena_server.staff.tokens import revoke_by_key, revoke_by_number
    from arenactl.terminal import printable

    if token == "-":
        revoked = revoke_by_key(sys.stdin.buffer.read().decode("utf-8-sig", "replace").strip())
    else:
        revoked = revoke_by_number(token)
    print(printable(f"Revoked {revoked}"))


@app.command()
def add_bot(
    context: typer.Context,
    bot: Annotated[Path, typer.Argument(help="A zip, a folder, or - for a zip on standard input.")],
    owner: Annotated[str, typer.Option(help="The user who wrote it.")],
    name: Annotated[str | None, typer.Option(help="By default, that of the zip or folder.")] = None,
    bot_type: Annotated[
        BotType | None, typer.Option("--type", case_sensitive=False, help="By default, its entry point's.")
    ] = None,
    race: Annotated[str | None, typer.Option(help="T, Z, P or R. By default R.")] = None,
    game: Annotated[str | None, typer.Option(help="A built-in game or a folder. By default chess.")] = None,
    save_data: Annotated[bool | None, typer.Option(help="Keep its Bot Data between matches.")] = None,
    data: Annotated[Path | None, typer.Option(help="A zip of Bot Data. Implies --save-data.")] = None,
    public: Annotated[bool | None, typer.Option(help="Let every user download its zip and data.")] = None,
    folder: Folder = None,
) -> None:
    """Add a bot, or replace the zip of one that its owner already has."""
    with tempfile.TemporaryDirectory() as scratch:
        if bot == Path("-"):
            bot = Path(scratch, "stdin.zip")
            with bot.open("wb") as copy:  # Before any refusal, or `kubectl exec` may never end.
                shutil.copyfileobj(sys.stdin.buffer, copy)
            if not name:
                raise InputError(
                    "BadBotName", "A zip on standard input has no name. Give it one with --name."
                )
        open_arena(context, folder)
        from arena_server import manage

        stored = manage.add_bot(
            bot,
            owner=owner,
            name=name,
            bot_type=bot_type,
            race=race,
            game=game,
            save_data=save_data,
            data=data,
            public=public,
        )
    print(f"Stored {stored.name} as bot {stored.pk}, of type {stored.type}.")


@app.command()
def add_game(
    context: typer.Context,
    game: Annotated[str, typer.Argument(metavar="DIR", help="A game's folder, or a built-in game.")],
    folder: Folder = None,
) -> None:
    """Open the arena to a game, with its rules, viewer and starters, or replace those."""
    open_arena(context, folder)
    from arena_server.staff.games import add_game

    name, materials = add_game(game)
    print(f"Added the game {name}, with {', '.join(materials) or 'no rules, viewer or starter'}.")


@app.command()
def add_examples(
    context: typer.Context,
    game: Annotated[str, typer.Option(help="A built-in game or a folder.")] = "chess",
    folder: Folder = None,
) -> None:
    """Add a game's example bots, under an author named examples."""
    open_arena(context, folder)
    from arena_server import manage

    print(f"Added {', '.join(manage.add_examples(game))}.")


@app.command()
def add_map(context: typer.Context, file: Path, folder: Folder = None) -> None:
    """Add a map, named after its file, or replace the one of that name."""
    open_arena(context, folder)
    from arena_server import manage

    print(f"Stored the map {manage.add_map(file).name}.")


@app.command()
def add_match(
    context: typer.Context,
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help="One for each seat.")],
    count: Annotated[int, typer.Option(min=1, max=10_000, help="How many matches.")] = 1,
    map_name: Annotated[str | None, typer.Option("--map", help="The map to play on.")] = None,
    folder: Folder = None,
) -> None:
    """Request matches. They go ahead of competitions, and never save Bot Data."""
    open_arena(context, folder)
    from arena_server import manage

    for number in manage.add_match(*bots, count=count, map_name=map_name):
        print(f"Queued match {number}.")


@app.command()
def add_round_robin(
    context: typer.Context,
    name: str,
    bots: list[str],
    rounds: Annotated[int, typer.Option(min=0, max=1_000_000, help="0 plays for ever.")] = 1,
    maps: Annotated[list[str] | None, typer.Option("--map", help="A map to draw from. Repeatable.")] = None,
    folder: Folder = None,
) -> None:
    """Start a competition in which every bot meets every other once a round."""
    open_arena(context, folder)
    from arena_server import manage

    manage.add_round_robin(name, bots, rounds=rounds or None, maps=maps or ())
    print(f"Added the round robin {name}.")


@app.command()
def standings(
    context: typer.Context,
    name: str,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list of rows.")] = False,
    folder: Folder = None,
) -> None:
    """Print a competition's standings, best first."""
    open_arena(context, folder)
    import rich

    from arena_server import manage
    from arenactl.standings import standings_table

    rows = manage.standings(name)
    if as_json:
        print(json.dumps([row.to_wire() for row in rows], indent=2))
    else:
        rich.print(standings_table(rows))
