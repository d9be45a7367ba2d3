from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from arena_core.bots import BotType, Isolation, Race
from arenactl.commands.options import (
    GameOption,
    JsonOption,
    Runtime,
    RuntimeOption,
    SetOption,
    parse_settings,
)

_BOT = "A zip, a folder, or the name of one of the game's example bots."
Name = Annotated[str | None, typer.Option(help="The bot's name. By default, its file's.")]
Type = Annotated[BotType | None, typer.Option(help="The bot's type. By default, from its entry point.")]
RaceOption = Annotated[
    Race, typer.Option(case_sensitive=False, help="The bot's race, in games that have races.")
]
Data = Annotated[Path | None, typer.Option(help="Bot Data to start from: a zip or a folder.")]


def play(
    bot1: Annotated[str, typer.Argument(help=_BOT)],
    bot2: Annotated[str, typer.Argument(help=_BOT)],
    game: GameOption,
    runtime: RuntimeOption = Runtime.PROCESS,
    settings: SetOption = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**53 - 1, help="By default, drawn at random.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the verdict, replay, logs and Bot Data.")
    ] = None,
    as_json: JsonOption = False,
    map_name: Annotated[
        str | None, typer.Option("--map", help="A map's file, or an installed map's name.")
    ] = None,
    isolation: Annotated[
        Isolation | None, typer.Option(help="Whether bots are confined. By default, as the game says.")
    ] = None,
    name1: Name = None,
    name2: Name = None,
    type1: Type = None,
    type2: Type = None,
    race1: RaceOption = "R",
    race2: RaceOption = "R",
    data1: Data = None,
    data2: Data = None,
) -> None:
    """Play one match between two bots."""
    from arena_games.catalog import find_game
    from arenactl.authors.entrants import Entrant
    from arenactl.authors.play import Request, play_match
    from arenactl.authors.results import announce

    found = find_game(game)
    request = Request(
        game=replace(found, spec=found.spec.but(isolation=isolation or found.spec.isolation)),
        entrants=(Entrant(bot1, name1, type1, race1, data1), Entrant(bot2, name2, type2, race2, data2)),
        settings=parse_settings(settings),
        map=map_name,
        seed=seed,
        out=out,
    )
    raise typer.Exit(announce(*play_match(request), as_json=as_json))
