"""`arenactl server`: the commands that look after a running arena."""

from typing import Annotated

import typer

from arenactl.commands.arena_folder import Folder, open_arena

app = typer.Typer()

Number = Annotated[int, typer.Argument(min=1, max=2**53)]


@app.command()
def status(context: typer.Context, folder: Folder = None) -> None:
    """Print each competition, whom its rounds wait for, the running matches and the latest alerts."""
    open_arena(context, folder)
    from arena_server.staff import describing

    print(*describing.status(), sep="\n")


@app.command()
def set_user(
    context: typer.Context,
    name: str,
    tier: Annotated[str | None, typer.Option(help="free, bronze, silver, gold, platinum or diamond.")] = None,
    extra_requests: Annotated[int | None, typer.Option(help="Requested matches beyond the tier's.")] = None,
    extra_entries: Annotated[int | None, typer.Option(help="Active entries beyond the tier's.")] = None,
    trusted: Annotated[bool | None, typer.Option(help="Whether a client may have private bots.")] = None,
    active: Annotated[bool | None, typer.Option(help="Whether their password and tokens work.")] = None,
    host: Annotated[bool | None, typer.Option(help="Whether they may create competitions.")] = None,
    folder: Folder = None,
) -> None:
    """Change a user's quotas or standing."""
    open_arena(context, folder)
    from arena_server.staff import upkeep

    quotas = {"tier": tier, "extra_requests": extra_requests, "extra_entries": extra_entries}
    upkeep.set_user(name, is_trusted=trusted, is_active=active, may_host=host, **quotas)
    print(f"Changed the user {name}.")


@app.command()
def set_community(
    context: typer.Context,
    name: str,
    url: Annotated[str, typer.Argument(help="Without one, the link is removed.")] = "",
    game: Annotated[str | None, typer.Option(help="The game that links to it.")] = None,
    competition: Annotated[str | None, typer.Option(help="Or the competition.")] = None,
    folder: Folder = None,
) -> None:
    """Link a game or a competition to a forum or a chat."""
    open_arena(context, folder)
    from arena_server.communities.linking import set_link_by_names

    set_link_by_names(game, competition, name, url)
    print(f"{game or competition} {'links' if url else 'no longer links'} to {name}.")


@app.command()
def switch(
    context: typer.Context,
    ladder: Annotated[bool | None, typer.Option(help="Whether claims are answered.")] = None,
    uploads: Annotated[bool | None, typer.Option(help="Whether authors may send files.")] = None,
    reissue: Annotated[bool | None, typer.Option(help="Whether a slot gets its match again.")] = None,
    folder: Folder = None,
) -> None:
    """Turn parts of the arena off or on, and print how they stand."""
    open_arena(context, folder)
    from arena_server.staff import upkeep

    now = upkeep.set_switches(ladder=ladder, uploads=uploads, reissue=reissue)
    for name in ("ladder", "uploads", "reissue"):
        print(f"{name}: {'on' if getattr(now, name) else 'off'}")


@app.command()
def cancel_match(context: typer.Context, number: Number, folder: Folder = None) -> None:
    """End a queued or running match with no winner. It is not played again."""
    open_arena(context, folder)
    from arena_server.staff import upkeep

    _, *others = upkeep.cancel_match(number)
    print(f"Cancelled match {number}.", *others, sep="\n")


@app.command()
def replay_match(context: typer.Context, number: Number, folder: Folder = None) -> None:
    """Have a competition's match played again, with the same seed, in place of its result."""
    open_arena(context, folder)
    from arena_server.staff import upkeep

    print(*upkeep.replay_match(number), sep="\n")


@app.command()
def audit(
    context: typer.Context,
    count: Annotated[int, typer.Option(min=1, max=100_000, help="How many records.")] = 50,
    folder: Folder = None,
) -> None:
    """Print what staff and hosts have done, the latest first."""
    open_arena(context, folder)
    from arena_server.staff import upkeep

    print(*upkeep.audit_log(count), sep="\n")


@app.command()
def versions(context: typer.Context, bot: str, folder: Folder = None) -> None:
    """Print a bot's versions with their trials, and the Bot Data that is kept."""
    open_arena(context, folder)
    from arena_server.staff import describing

    print(*describing.versions(bot), sep="\n")


@app.command()
def restore_version(context: typer.Context, bot: str, number: Number, folder: Folder = None) -> None:
    """Make that version the bot's latest and ranked one, with no trial."""
    open_arena(context, folder)
    from arena_server.staff import upkeep

    print(f"{bot} now plays that zip, as version {upkeep.restore_version(bot, number).number}.")


@app.command()
def restore_data(context: typer.Context, bot: str, number: Number, folder: Folder = None) -> None:
    """Give a bot earlier Bot Data again."""
    open_arena(context, folder)
    from arena_server.staff import upkeep

    upkeep.restore_data(bot, number)
    print(f"Restored {bot}'s Bot Data {number}.")


@app.command()
def clean_up(
    context: typer.Context,
    days: Annotated[int, typer.Option(min=0, max=36_500, help="Keep the files of so many days.")],
    folder: Folder = None,
) -> None:
    """Delete old matches' replays and logs. Their results and ratings stay."""
    open_arena(context, folder)
    from arena_server.staff import upkeep

    print(f"Deleted {upkeep.clean_up(days)} files.")
