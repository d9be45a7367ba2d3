from pathlib import Path
from typing import Annotated

import typer

from arena_core.errors import InputError


def broadcast(
    arena: Annotated[str, typer.Option(metavar="URL", help="Our arena, as the public sees it.")],
    to: Annotated[
        str | None,
        typer.Option(metavar="RTMP", help="Like rtmp://HOST/APP. The key goes in ARENA_STREAM_KEY."),
    ] = None,
    competition: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Show only its matches.")
    ] = None,
    match: Annotated[int | None, typer.Option(min=1, metavar="N", help="Make a video of this match.")] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", dir_okay=False, help="The MP4 for --match.")
    ] = None,
    game: Annotated[Path | None, typer.Option(help="A Game's file or folder, for its videoCommand.")] = None,
    size: Annotated[str, typer.Option(help="In pixels.")] = "1280x720",
    rate: Annotated[int, typer.Option(min=1, max=60, help="Frames a second.")] = 30,
    chromium: Annotated[str | None, typer.Option(help="Its program, unless that is on the PATH.")] = None,
    sandbox: Annotated[
        bool, typer.Option(help="Chromium's own, which root and most containers lack.")
    ] = True,
) -> None:
    """Send an arena's stream to Twitch, YouTube or any RTMP address, or make an MP4 of one match."""
    from arenactl.broadcast.destination import Destination
    from arenactl.broadcast.picture import Picture
    from arenactl.broadcast.run import Filming
    from arenactl.logs import log_json
    from arenactl.stopping import run_until_stopped

    if not arena.startswith(("http://", "https://")):
        raise InputError("BadAddress", "--arena is not an address. Write it like https://arena.example.")
    filming = Filming(arena.rstrip("/"), Picture.parse(size, rate), chromium, sandbox)
    if to and not (match or out or game):
        log_json()
        run_until_stopped(filming.broadcast(Destination.of(to), competition), status_if_stopped=0)
    elif match and out and not (to or competition):
        run_until_stopped(filming.record(match, game, out))
        print(out)
    else:
        raise InputError("BadOptions", "Give either --to, or --match with -o. See arenactl broadcast --help.")
